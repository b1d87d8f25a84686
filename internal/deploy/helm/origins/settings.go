// Package origins finds the values behind a text that a chart has printed, by rendering again with markers in their place.
package origins

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Values are those of one release.
type Values struct {
	// Layers start with the chart's defaults.
	Layers   helm.Layers
	Settings []*Setting
	// keys are those of the mappings, which a template prints as it ranges over one.
	keys []*Setting
	// defaults counts the layers that the chart brings itself.
	defaults int
}

// Setting is a scalar of some values, or a key.
type Setting struct {
	*document.Node
	// Layer is the index of its layer.
	Layer int
	// Keys lead to it. An item of a list has its index in brackets.
	Keys  []string
	IsKey bool

	marker string
	folded string
}

// IsIndex reports whether one of a setting's keys stands for an item of a list.
func IsIndex(key string) bool { return strings.HasPrefix(key, "[") }

// ReadValues takes a release that the build installs.
func ReadValues(b *deploy.Build, release *deploy.Release) *Values {
	v := &Values{}
	v.Layers, _ = helm.ReadLayers(b.Repository(), release) // with an error, nothing is rendered
	if release.Chart != "" {
		own := defaults(b, release.Chart, nil)
		v.Layers, v.defaults = append(own, v.Layers...), len(own)
	}
	for i, layer := range v.Layers {
		EachScalar(layer.Tree(), func(n *document.Node, keys []string) { v.addSetting(n, i, keys) })
		walk(layer.Tree(), nil, func(n *document.Node, keys []string) { v.addKeys(n, i, keys) })
	}
	return v
}

func (v *Values) addSetting(n *document.Node, layer int, keys []string) {
	s := &Setting{Node: n, Layer: layer, Keys: keys, folded: strings.ToLower(n.Printed()), marker: fmt.Sprintf("zq%dqz", len(v.Settings))}
	if n.Type == document.Number {
		// Helm prints a larger one with an exponent.
		s.marker = strconv.Itoa(870_000 + len(v.Settings))
	}
	v.Settings = append(v.Settings, s)
}

func (v *Values) addKeys(mapping *document.Node, layer int, keys []string) {
	for key := range mapping.Pairs() {
		// With the marker at its end, a key keeps its place in the order of a range.
		v.keys = append(v.keys, &Setting{
			Node: key, Layer: layer, Keys: append(slices.Clip(keys), key.Value), IsKey: true,
			marker: key.Value + keyMarker, folded: strings.ToLower(key.Value),
		})
	}
}

// EachScalar passes over keys, and what has no text.
func EachScalar(root *document.Node, visit func(n *document.Node, keys []string)) {
	walk(root, nil, func(n *document.Node, keys []string) {
		if n.Is(document.Scalar) && !n.IsAbsent() && n.Value != "" {
			visit(n, keys)
		}
	})
}

func walk(n *document.Node, keys []string, visit func(n *document.Node, keys []string)) {
	visit(n, keys)
	for key, child := range n.Pairs() {
		walk(child, append(slices.Clip(keys), key.Value), visit)
	}
	for i, item := range n.Items() {
		walk(item, append(slices.Clip(keys), "["+strconv.Itoa(i)+"]"), visit)
	}
}

const keyMarker = "-0zqz"

// defaults are those of the subcharts that stand unpacked in a chart, and then its own.
func defaults(b *deploy.Build, dir string, under []string) (layers helm.Layers) {
	for _, in := range b.Inputs {
		subchart := path.Dir(in.Path)
		if path.Base(in.Path) == helm.MetadataFile && path.Dir(subchart) == path.Join(dir, helm.SubchartsFolder) {
			layers = append(layers, defaults(b, subchart, append(slices.Clip(under), path.Base(subchart)))...)
		}
	}
	for _, root := range defaultsFile(b.Repository(), dir).Roots {
		if under != nil {
			root = document.NewMapping(root).WithAt(under, root)
		}
		layers = append(layers, helm.Layer{Root: root})
	}
	return layers
}

// defaultsFile has no lines in an archive.
func defaultsFile(r *deploy.Repository, dir string) *deploy.Stream {
	if helm.IsChart(r, dir) {
		return r.Stream(path.Join(dir, helm.DefaultsFile))
	}
	archive, err := helm.ReadFolder(r, dir)
	if err != nil {
		return &deploy.Stream{Broken: true}
	}
	return deploy.ParseStream(archive.Files[helm.DefaultsFile], document.Split, func(text.Span) (string, text.Span) { return dir, text.Span{} })
}

// marked are the layers with markers in the place of some settings.
func (v *Values) marked(settings []*Setting) (layers []deploy.Values) {
	markers := map[*document.Node]*document.Node{}
	for _, s := range settings {
		markers[s.Node] = document.NewPlain(s.marker, s.Node)
	}
	for _, layer := range v.Layers {
		root := layer.Root.MapScalars(func(n *document.Node) *document.Node {
			return cmp.Or(markers[n], n)
		})
		layers = append(layers, deploy.Values{Inline: root, Set: layer.Set})
	}
	// Helm brings a renamed key back from the chart's own defaults, unless a null deletes it.
	for _, s := range settings {
		if s.IsKey && s.Layer < v.defaults && !slices.ContainsFunc(s.Keys, IsIndex) {
			layers = append(layers, deploy.Values{Inline: document.NewMapping(s.Node).WithAt(s.Keys, document.NewPlain("null", s.Node))})
		}
	}
	return layers
}

// withSiblings has all keys of the same mapping, in each layer. One render then serves all that a range over it prints.
func (v *Values) withSiblings(key *Setting) []*Setting {
	above := func(s *Setting) []string { return s.Keys[:len(s.Keys)-1] }
	return slices.DeleteFunc(slices.Clone(v.keys), func(other *Setting) bool { return !slices.Equal(above(other), above(key)) })
}

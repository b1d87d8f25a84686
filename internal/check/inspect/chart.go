package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// The values behind a printed text are found by rendering again with markers in their place.
// Many are marked at once, and a batch is halved where it changes more than the text.

// maxBatches bounds that for one value. Past it, a chain ends at the template. It also bounds the renders that are kept.
const maxBatches = 64

// chart is one release that a build renders.
type chart struct {
	*session
	build   *deploy.Build
	release *deploy.Release
	// layers start with the chart's defaults. batches has their scalars by type, since booleans mostly decide what is printed.
	layers   helm.Layers
	settings []*setting
	batches  map[document.Type][]*setting
	renders  map[batch][]*deploy.Object
}

// setting is a scalar of some values.
type setting struct {
	*document.Node
	// index is its place among all settings, and layer that of its layer.
	index, layer int
	// keys lead to it. An item of a list has its index in brackets.
	keys   []string
	marker string
	folded string
}

// batch is a stretch of the settings of one type.
type batch struct {
	first *setting
	count int
}

// position is where a rendering has a node: an object, and then the index of a child at each level.
type position struct {
	object int
	path   []int
	node   *document.Node
}

// chartsOf lists the build's own release, or those that its kustomizations list.
func (s *session) chartsOf(b *deploy.Build) (charts []*chart) {
	releases := []*deploy.Build{b}
	if b.Release == nil {
		releases = deploy.Once(s.Repository, "kustomized", func() []*deploy.Build {
			return slices.DeleteFunc(slices.Clone(s.Repository.Builds), func(other *deploy.Build) bool { return !isKustomized(other) })
		})
	}
	for _, other := range releases {
		if (other == b || b.Reads(other.Release.At.Path)) && s.Renders(other.Release) {
			charts = append(charts, &chart{session: s, build: other, release: other.Release})
		}
	}
	return charts
}

// isKustomized reports whether a build is a release whose objects a kustomization takes in.
func isKustomized(b *deploy.Build) bool {
	return b.Release != nil && b.Release.Chart != "" && b.Declaration == nil && value.IsKustomization(path.Base(b.Release.At.Path))
}

// printerOf finds the release that has printed a node, if one has.
func (u *unit) printerOf(n *document.Node) (*chart, position) {
	for _, c := range u.charts {
		for i, o := range u.unit(c.build).objects() {
			if n.Origin == nil || o.Root.Origin.Doc.Source != n.Origin.Doc.Source {
				continue
			}
			if at, found := locate(o.Root, n.Span, nil); found {
				at.object = i
				return c, at
			}
		}
	}
	return nil, position{}
}

func locate(n *document.Node, span text.Span, steps []int) (position, bool) {
	if n.Kind == document.Scalar && n.Span == span {
		return position{path: slices.Clone(steps), node: n}, true
	}
	for i, child := range n.Children {
		if at, found := locate(child, span, append(steps, i)); found {
			return at, true
		}
	}
	return position{}, false
}

// addValues adds the settings that a template has printed, and reports whether they, or the template's own text, explain all of it.
func (u *unit) addValues(t *trace, c *chart, at position, isEncoded, isLiteral bool) bool {
	source := u.file(t.links[0].at.Path).source
	start := min(t.links[0].at.Span.Start, len(source))
	if isLiteral && !strings.Contains(source[start:text.LineEnd(source, start)], "{{") {
		return true
	}
	// The template's own place says nothing of what an action prints.
	t.isPublic = true
	printed, _ := decoded(at.node, isEncoded)
	rest := printed
	for _, found := range c.behind(at, isEncoded) {
		t.takeIn(c.trace(found))
		rest = strings.Replace(rest, found.Value, "", 1)
	}
	return !strings.ContainsFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("-./:", r) })
}

// trace also has what the setting replaces in the layers below.
func (c *chart) trace(s *setting) trace {
	u, key := c.unit(c.build), c.keyOf(s)
	t := u.traceGiven(s.Node, key)
	for _, below := range slices.Backward(c.layers[:s.layer]) {
		old := below.Tree().At(s.keys...)
		// A release may name the chart's own values.yaml, which replaces nothing.
		if old.Is(document.Scalar) && deploy.At(old) != deploy.At(s.Node) {
			t = t.over(u.traceGiven(old, key))
		}
	}
	return t
}

// keyOf ends at a key whose entries may be secrets themselves.
func (c *chart) keyOf(s *setting) string {
	var key string
	for i, name := range s.keys {
		switch {
		case isIndex(name):
			key += c.shownName(name)
		case !c.ShowSecrets && (!names.IsKey(name) || (i > 0 && names.ListsSecrets(s.keys[i-1]))):
			key += "." + hiddenName
		default:
			key += "." + c.shownName(name)
		}
	}
	return strings.TrimPrefix(key, ".")
}

func isIndex(key string) bool { return strings.HasPrefix(key, "[") }

// load reads the layers on first use.
func (c *chart) load() {
	if c.batches != nil {
		return
	}
	c.batches, c.renders = map[document.Type][]*setting{}, map[batch][]*deploy.Object{}
	c.layers, _ = helm.ReadLayers(c.Repository, c.release) // with an error, nothing is rendered
	if c.release.Chart != "" {
		c.layers = append(c.defaults(c.release.Chart, nil), c.layers...)
	}
	for i, layer := range c.layers {
		eachScalar(layer.Tree(), nil, func(n *document.Node, keys []string) {
			s := &setting{Node: n, index: len(c.settings), layer: i, keys: slices.Clone(keys), folded: strings.ToLower(n.Printed())}
			s.marker = fmt.Sprintf("zq%dqz", s.index)
			if n.Type == document.Number {
				// Helm prints a larger one with an exponent.
				s.marker = strconv.Itoa(870_000 + s.index)
			}
			c.settings, c.batches[n.Type] = append(c.settings, s), append(c.batches[n.Type], s)
		})
	}
}

// defaults are those of the subcharts that stand unpacked in a chart, and then its own.
func (c *chart) defaults(dir string, under []string) (layers helm.Layers) {
	for _, in := range c.build.Inputs {
		if subchart := path.Dir(in.Path); path.Base(in.Path) == helm.MetadataFile && path.Dir(subchart) == path.Join(dir, helm.SubchartsFolder) {
			layers = append(layers, c.defaults(subchart, append(slices.Clip(under), path.Base(subchart)))...)
		}
	}
	for _, root := range c.defaultsFile(dir).Roots {
		if under != nil {
			root = document.NewMapping(root).WithAt(under, root)
		}
		layers = append(layers, helm.Layer{Root: root})
	}
	return layers
}

// defaultsFile has no lines in an archive.
func (c *chart) defaultsFile(dir string) *deploy.Stream {
	if helm.IsChart(c.Repository, dir) {
		return c.Repository.Stream(path.Join(dir, helm.DefaultsFile))
	}
	archive, err := helm.ReadFolder(c.Repository, dir)
	if err != nil {
		return &deploy.Stream{Broken: true}
	}
	return deploy.ParseStream(archive.Files[helm.DefaultsFile], document.Split, func(text.Span) (string, text.Span) { return dir, text.Span{} })
}

// eachScalar passes over keys, and what has no text.
func eachScalar(n *document.Node, keys []string, visit func(n *document.Node, keys []string)) {
	if n.Is(document.Scalar) && !n.IsAbsent() && n.Value != "" {
		visit(n, keys)
	}
	for key, child := range n.Pairs() {
		eachScalar(child, append(keys, key.Value), visit)
	}
	for i, item := range n.Items() {
		eachScalar(item, append(keys, "["+strconv.Itoa(i)+"]"), visit)
	}
}

// behind lists the settings that are printed at a position. All sessions share the answer, since many units may read one ConfigMap.
func (c *chart) behind(at position, isEncoded bool) (found []*setting) {
	c.load()
	key := printedAt{c.build, fmt.Sprint(at.object, at.path, isEncoded)}
	for _, i := range c.printed.Get(key, func() []int { return c.search(at, isEncoded) }) {
		found = append(found, c.settings[i])
	}
	return found
}

type printedAt struct {
	build    *deploy.Build
	position string
}

// search gives the indexes of those settings.
func (c *chart) search(at position, isEncoded bool) (found []int) {
	printed, _ := decoded(at.node, isEncoded)
	folded, tries := strings.ToLower(printed), maxBatches
	mayBeIn := func(s *setting) bool {
		isTemplate := strings.Contains(s.Value, "{{")
		return strings.Contains(folded, s.folded) || isTemplate || (at.node.Templated && helm.IsUnknown(s.Node)) || at.node.Value == s.Value
	}
	var try func([]*setting)
	try = func(settings []*setting) {
		if tries == 0 || !slices.ContainsFunc(settings, mayBeIn) {
			return
		}
		tries--
		marked := c.marked(settings, at)
		if marked != nil && marked.Value == at.node.Value {
			return
		}
		before := len(found)
		if marked != nil {
			content, _ := decoded(marked, isEncoded)
			content = strings.ToLower(content + " " + marked.Value)
			for _, s := range settings {
				if mayBeIn(s) && strings.Contains(content, s.marker) {
					found = append(found, s.index)
				}
			}
		}
		switch half := len(settings) / 2; {
		case len(found) > before:
		case half > 0:
			try(settings[half:])
			try(settings[:half])
		case marked != nil || c.isNamedAt(settings[0], at):
			found = append(found, settings[0].index)
		}
	}
	for _, kind := range []document.Type{document.String, document.Number, document.Boolean} {
		try(c.batches[kind])
	}
	return found
}

// isNamedAt reports whether an action spells a setting's key and prints just its text.
// That is all there is to go by where a marker takes the action away, as in a condition around it.
func (c *chart) isNamedAt(s *setting, at position) bool {
	action := deploy.At(at.node)
	source := c.file(action.Path).source
	isSpelt := action.Span.End <= len(source) && strings.Contains(action.Span.Of(source), ".Values."+strings.Join(s.keys, "."))
	return isSpelt && s.Value == at.node.Value
}

// marked is what stands at a position with markers for some settings. It is nil if the rendering has another shape there.
func (c *chart) marked(settings []*setting, at position) *document.Node {
	key := batch{settings[0], len(settings)}
	objects, isKnown := c.renders[key]
	if !isKnown {
		if len(c.renders) == maxBatches {
			clear(c.renders)
		}
		objects = c.render(settings)
		c.renders[key] = objects
	}
	originals := c.unit(c.build).objects()
	original := originals[at.object].Root
	sameTemplate := func(all []*deploy.Object) []*deploy.Object {
		return slices.DeleteFunc(slices.Clone(all), func(o *deploy.Object) bool {
			return o.Kind() != originals[at.object].Kind() || deploy.At(o.Root).Path != deploy.At(original).Path
		})
	}
	peers, markedPeers := sameTemplate(originals), sameTemplate(objects)
	if len(peers) != len(markedPeers) {
		return nil
	}
	n := markedPeers[slices.Index(peers, originals[at.object])].Root
	for _, i := range at.path {
		switch {
		case original.Kind == document.Mapping && i > 0:
			n = n.Get(original.Children[i-1].Value)
		case len(n.Items()) == len(original.Children):
			n = n.Children[i]
		default:
			return nil
		}
		original = original.Children[i]
	}
	return n
}

func (c *chart) render(settings []*setting) []*deploy.Object {
	markers := map[*document.Node]*document.Node{}
	for _, s := range settings {
		markers[s.Node] = document.NewPlain(s.marker, s.Node)
	}
	release := *c.release
	release.Values = nil
	for _, layer := range c.layers {
		root := layer.Root.MapScalars(func(n *document.Node) *document.Node { return cmp.Or(markers[n], n) })
		release.Values = append(release.Values, deploy.Values{Inline: root, Set: layer.Set})
	}
	return helm.Render(c.Repository, release).Objects
}

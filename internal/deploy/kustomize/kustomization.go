package kustomize

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// entry is a path in a kustomization, as it is written.
type entry struct {
	name string
	span text.Span
	// use is nil for a resource or a component.
	use         *value.Use
	isComponent bool
	// isKeyed says that it is KEY=PATH.
	isKeyed bool
}

// kustomization is what one file says. It does not depend on where the file stands.
type kustomization struct {
	deploy.Placement
	entries []entry
	// plugins are the items of generators: paths, or objects.
	plugins []entry
}

func parseKustomization(source string) *kustomization {
	k := &kustomization{}
	for root, offset := range roots(source) {
		k.Namespace = root.Get("namespace").Text()
		k.Opaque = len(root.Get("replacements").Items()) > 0 || len(root.Get("transformers").Items()) > 0
		if affixes := root.Get("namePrefix").Text() + "*" + root.Get("nameSuffix").Text(); affixes != "*" {
			k.Affixes = affixes + "/"
		}
		r := reader{k, offset}
		r.addPaths(slices.Concat(root.Get("resources").Items(), root.Get("bases").Items()), entry{})
		r.addPaths(root.Get("components").Items(), entry{isComponent: true})
		for _, generator := range root.Get("secretGenerator").Items() {
			r.addGenerator("Secret", generator)
		}
		for _, generator := range root.Get("configMapGenerator").Items() {
			r.addGenerator("ConfigMap", generator)
		}
		r.addPatches(root)
		for _, plugin := range root.Get("generators").Items() {
			k.plugins = append(k.plugins, entry{name: plugin.Text(), span: plugin.Span.Shift(offset)})
		}
	}
	return k
}

// parsePlugins reads the generators that a kustomization lists. It follows the builtin ones, and KSOPS.
func parsePlugins(source string) *kustomization {
	k := &kustomization{}
	for plugin, offset := range roots(source) {
		r := reader{k, offset}
		kind := strings.TrimSuffix(plugin.Get("kind").Text(), "Generator")
		if plugin.Get("apiVersion").Text() == "builtin" && (kind == "Secret" || kind == "ConfigMap") {
			r.addGenerator(kind, plugin)
		}
		if kind == "ksops" {
			r.addPaths(plugin.Get("files").Items(), entry{})
		}
		k.Opaque = k.Opaque || kind != "ksops" || plugin.Get("secretFrom") != nil
	}
	return k
}

// roots yields the mappings of a stream that parse, each with the offset of its document. Checking the file reports the others.
func roots(stream string) iter.Seq2[*document.Node, int] {
	return func(yield func(*document.Node, int) bool) {
		for _, part := range document.Split(stream) {
			doc, err := document.Parse(part.Of(stream), document.YAML)
			if err == nil && slices.ContainsFunc(doc.Roots, func(n *document.Node) bool { return n.Kind == document.Mapping && !yield(n, part.Start) }) {
				return
			}
		}
	}
}

// reader adds the entries of one document.
type reader struct {
	*kustomization
	offset int
}

func (r reader) add(n *document.Node, e entry) {
	if e.name != "" && !strings.Contains(e.name, "\n") {
		e.span = n.Span.Shift(r.offset)
		r.entries = append(r.entries, e)
	}
}

func (r reader) addPaths(items []*document.Node, like entry) {
	for _, item := range items {
		like.name = item.Text()
		r.add(item, like)
	}
}

func (r reader) addPatches(root *document.Node) {
	for _, patch := range slices.Concat(root.Get("patches").Items(), root.Get("patchesJson6902").Items(), root.Get("patchesStrategicMerge").Items()) {
		use := &value.Use{As: value.Patch, Object: value.Target(patch.Get("target"))}
		r.addPaths([]*document.Node{cmp.Or(patch.Get("path"), patch)}, entry{use: use})
	}
}

func (r reader) addGenerator(kind string, generator *document.Node) {
	object := value.Generated(kind, generator)
	for _, item := range generator.Get("files").Items() {
		key, name, isKeyed := strings.Cut(item.Text(), "=")
		if !isKeyed {
			key, name = path.Base(key), key
		}
		if key != "" {
			r.add(item, entry{name: name, use: &value.Use{As: value.Entry, Object: object, Key: key}, isKeyed: isKeyed})
		}
	}
	// env is the older spelling of envs.
	for _, item := range slices.Concat(generator.Get("envs").Items(), []*document.Node{generator.Get("env")}) {
		r.add(item, entry{name: item.Text(), use: &value.Use{As: value.EnvFile, Object: object}, isKeyed: strings.Contains(item.Text(), "=")})
	}
}

package argo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// planKustomization takes the key that asks for kustomize, and the path.
func (s *source) planKustomization(key, at *document.Node) {
	for _, name := range value.KustomizationNames {
		s.read = append(s.read, path.Join(s.dir, name))
	}
	if !s.graph.Has(s.dir) {
		s.lacks(value.KustomizationNames[0], key, at)
		return
	}
	overrides := s.spec.Get("kustomize")
	if isZero(overrides) {
		s.steps = append(s.steps, s.graph.Step(placeOf(at, s.at), s.dir, nil))
		return
	}
	overrides = s.known(overrides)
	edit := func(kustomization *document.Node) *document.Node { return edited(kustomization, overrides) }
	s.steps = append(s.steps, s.graph.Step(placeOf(at, s.at), s.dir, edit))
	if !s.isSure(s.spec) {
		s.steps = append(s.steps, excuseOverrides)
	}
}

// lacks adds the fault of a folder without the file that its tool starts from.
func (s *source) lacks(file string, key, at *document.Node) {
	s.fail(s.spec, deploy.Fault{
		At: placeOf(at, s.at), Via: []deploy.Place{placeOf(key, s.at)},
		Problem: "the source has " + key.Value + ", but " + s.dir + " has no " + file,
		Remedy:  "correct the path, or remove " + key.Value,
	})
}

// excuseOverrides is for a source whose overrides may be meant for other files than these.
func excuseOverrides(b *deploy.Build) {
	b.Then(func(out *deploy.Output) {
		out.Faults = slices.DeleteFunc(slices.Clone(out.Faults), func(fault deploy.Fault) bool { return !b.Reads(fault.At.Path) })
		out.Selectors = slices.DeleteFunc(slices.Clone(out.Selectors), func(selector deploy.Selector) bool { return !b.Reads(selector.At.Path) })
	})
}

// known is the overrides with their variables put in, and without the entries that cannot be applied here.
func (s *source) known(overrides *document.Node) *document.Node {
	expanded := []string{"images", "commonLabels"}
	if overrides.Get("commonAnnotationsEnvsubst").IsTrue() {
		expanded = append(expanded, "commonAnnotations")
	}
	for _, field := range expanded {
		if n := overrides.Get(field); n != nil {
			overrides = overrides.With(field, n.MapScalars(func(scalar *document.Node) *document.Node { return s.expand(scalar, scalar.Value) }))
		}
	}
	if components := overrides.Get("components"); components != nil {
		isOptional := overrides.Get("ignoreMissingComponents").IsTrue()
		isAbsent := func(component *document.Node) bool { return !s.hasComponent(component, isOptional) }
		overrides = overrides.With("components", document.NewSequence(components, slices.DeleteFunc(slices.Clone(components.Items()), isAbsent)...))
	}
	if !isUnknown(overrides) {
		return overrides
	}
	s.skip("some of its settings for kustomize are filled in later")
	for key, field := range overrides.Pairs() {
		if isUnknown(field) {
			s.out.Opaque = s.out.Opaque || key.Value == "patches"
			overrides = overrides.With(key.Value, nil)
		}
	}
	return overrides
}

func (s *source) hasComponent(component *document.Node, isOptional bool) bool {
	name, ok := s.pathText(component, component.Text(), isOptional)
	if !ok || !isOptional {
		return ok
	}
	_, ok = s.find(lookup{what: "folder", name: repo.Join(s.dir, name), at: component, kind: repo.Folder, source: s.spec, isOptional: true})
	return ok
}

// edited is a kustomization after the commands of kustomize edit that Argo CD runs.
func edited(k, overrides *document.Node) *document.Node {
	for _, field := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if n := overrides.Get(field); n.Text() != "" {
			k = k.With(field, n)
		}
	}
	for _, image := range overrides.Get("images").Items() {
		k = withNamed(k, "images", imageEntry(image, k.Get("images")))
	}
	for _, replicas := range overrides.Get("replicas").Items() {
		if count := replicas.Get("count"); count != nil {
			k = withNamed(k, "replicas", document.NewMapping(replicas).With("name", replicas.Get("name")).With("count", document.NewPlain(count.Value, count)))
		}
	}
	k = withLabels(k, overrides)
	if annotations := overrides.Get("commonAnnotations"); annotations.Is(document.Mapping) {
		k = k.With("commonAnnotations", merged(k.Get("commonAnnotations"), annotations))
	}
	// The API server has dropped what an Application's patches do not take.
	patches := kustomize.Decoded(document.NewMapping(nil).With("patches", overrides.Get("patches")))
	k = withItems(k, "patches", patches.Get("patches").Items()...)
	for _, component := range overrides.Get("components").Items() {
		if !slices.Contains(k.Get("components").Texts(), component.Text()) {
			k = withItems(k, "components", component)
		}
	}
	return k
}

func withItems(k *document.Node, field string, items ...*document.Node) *document.Node {
	if len(items) == 0 {
		return k
	}
	return k.With(field, document.NewSequence(items[0], slices.Concat(k.Get(field).Items(), items)...))
}

// withNamed puts an entry in the place of those with its name. kustomize edit sorts the list.
func withNamed(k *document.Node, field string, entry *document.Node) *document.Node {
	name := func(n *document.Node) string { return n.Get("name").Text() }
	items := slices.DeleteFunc(slices.Clone(k.Get(field).Items()), func(n *document.Node) bool { return name(n) == name(entry) })
	items = append(items, entry)
	slices.SortStableFunc(items, func(a, b *document.Node) int { return strings.Compare(name(a), name(b)) })
	return k.With(field, document.NewSequence(entry, items...))
}

// imageEntry reads [OLD=]NAME[:TAG][@DIGEST], in which a star keeps that part of the earlier entry.
func imageEntry(image, earlier *document.Node) *document.Node {
	old, reference, isRenamed := strings.Cut(image.Text(), "=")
	if !isRenamed {
		reference = old
	}
	name, digest, _ := strings.Cut(reference, "@")
	tag := ""
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, tag = name[:colon], name[colon+1:]
	}
	if !isRenamed {
		old, name = name, ""
	}
	var kept *document.Node
	if i := slices.IndexFunc(earlier.Items(), func(n *document.Node) bool { return n.Get("name").Text() == old }); i >= 0 {
		kept = earlier.Items()[i]
	}
	entry := document.NewMapping(image)
	for _, part := range [][2]string{{"name", old}, {"newName", name}, {"newTag", tag}, {"digest", digest}} {
		switch field, text := part[0], part[1]; text {
		case "":
		case "*":
			entry = entry.With(field, kept.Get(field))
		default:
			entry = entry.With(field, document.NewString(text, image))
		}
	}
	return entry
}

func withLabels(k, overrides *document.Node) *document.Node {
	labels := overrides.Get("commonLabels")
	switch {
	case !labels.Is(document.Mapping):
		return k
	case !overrides.Get("labelWithoutSelector").IsTrue():
		return k.With("commonLabels", merged(k.Get("commonLabels"), labels))
	}
	inTemplates := cmp.Or(overrides.Get("labelIncludeTemplates"), document.NewPlain("false", labels))
	return withItems(k, "labels", document.NewMapping(labels).With("pairs", labels).With("includeTemplates", inTemplates))
}

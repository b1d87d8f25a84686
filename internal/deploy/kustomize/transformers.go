package kustomize

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// transform runs the builtin transformers in kustomize's order.
func (a *accumulation) transform(n *node) {
	k := n.root
	a.applyPatches(n, "patchesStrategicMerge")
	a.applyPatches(n, "patches")
	a.setNamespace(k.Get("namespace"))
	a.addAffix(k.Get("namePrefix"), "namePrefix")
	a.addAffix(k.Get("nameSuffix"), "nameSuffix")
	for _, labels := range items(k, "labels") {
		a.setEntries(labels.Get("pairs"), a.labelFields(labels))
	}
	if labels := k.Get("commonLabels"); labels != nil {
		a.setEntries(labels, a.config.fieldsOf("commonLabels", "templateLabels"))
	}
	if annotations := k.Get("commonAnnotations"); annotations != nil {
		a.setEntries(annotations, a.config.fieldsOf("commonAnnotations"))
	}
	a.applyPatches(n, "patchesJson6902")
	for _, replicas := range items(k, "replicas") {
		a.setReplicas(replicas)
	}
	for _, image := range items(k, "images", "imageTags") {
		a.setImage(image)
	}
	for _, replacement := range items(k, "replacements") {
		a.applyReplacements(n, replacement)
	}
	if items(k, "transformers") != nil {
		for i := range a.resources {
			a.resources[i].mayBeRenamed = true
		}
	}
}

// asString is a scalar of a kustomization. A deployer that writes the file anew may have turned 1.10 into a string.
func asString(n *document.Node) *document.Node {
	if n.Type == document.String {
		return n
	}
	return n.Rewritten(n.Value, document.String)
}

// setTo is the change to one value. A field that has it already stays as it is.
func setTo(content *document.Node) func(*document.Node) *document.Node {
	return func(old *document.Node) *document.Node {
		if old != nil && old.Value == content.Value && old.Type == content.Type {
			return old
		}
		return content.Replacing(old)
	}
}

func (a *accumulation) setNamespace(namespace *document.Node) {
	if namespace.IsAbsent() || namespace.Value == "" {
		return
	}
	set := update{"set the namespace", scalars, setTo(asString(namespace))}
	setInSubjects := update{set.purpose, lists, func(subjects *document.Node) *document.Node { return withDefaultAccountsIn(subjects, set.change) }}
	specs := slices.DeleteFunc(a.config.fieldsOf("namespace"), func(spec fieldSpec) bool { return spec.path == "metadata/namespace" })
	for i := range a.resources {
		r := &a.resources[i]
		if r.fromHelm {
			continue
		}
		r.remember()
		if r.id.namespace != noNamespace {
			a.update(r, []fieldSpec{{path: "metadata/namespace", creates: true}}, set)
		}
		if r.id.kind == "RoleBinding" || r.id.kind == "ClusterRoleBinding" {
			a.update(r, []fieldSpec{{path: "subjects"}}, setInSubjects)
		}
		a.update(r, specs, set)
	}
}

func withDefaultAccountsIn(subjects *document.Node, set func(*document.Node) *document.Node) *document.Node {
	return subjects.MapChildren(func(_ int, subject *document.Node) *document.Node {
		if subject.Get("name").Text() != "default" {
			return subject
		}
		return subject.With("namespace", set(subject.Get("namespace")))
	})
}

// unaffixed are the kinds whose names mean something.
var unaffixed = []gvk{{kind: "CustomResourceDefinition"}, {kind: "Namespace"}, {group: "apiregistration.k8s.io", kind: "APIService"}}

func (a *accumulation) addAffix(affix *document.Node, transformer string) {
	if affix.IsAbsent() || affix.Value == "" {
		return
	}
	specs := a.config.fieldsOf(transformer)
	for i := range a.resources {
		r := &a.resources[i]
		if slices.ContainsFunc(unaffixed, func(kind gvk) bool { return kind.takes(r.id.gvk) }) {
			continue
		}
		r.remember()
		prefix, suffix := "", ""
		if transformer == "namePrefix" {
			prefix, r.prefixes = affix.Value, append(slices.Clip(r.prefixes), affix.Value)
		} else {
			suffix, r.suffixes = affix.Value, append(slices.Clip(r.suffixes), affix.Value)
		}
		add := func(name *document.Node) *document.Node {
			if name == nil {
				return asString(affix)
			}
			return r.rewritten(name, prefix+name.Value+suffix, affix)
		}
		a.update(r, specs, update{"add the " + transformer, scalars, add})
	}
}

func (a *accumulation) labelFields(labels *document.Node) []fieldSpec {
	transformers := []string{"labels"}
	switch {
	case labels.Get("includeSelectors").IsTrue():
		transformers = append(transformers, "commonLabels", "templateLabels")
	case labels.Get("includeTemplates").IsTrue():
		transformers = append(transformers, "templateLabels")
	}
	own := append(fieldSpecsOf(labels.Get("fields"), fieldSpec{}), fieldSpec{path: "metadata/labels", creates: true})
	return append(own, a.config.fieldsOf(transformers...)...)
}

// setEntries adds labels or annotations.
func (a *accumulation) setEntries(entries *document.Node, specs []fieldSpec) {
	if !entries.Is(document.Mapping) || len(entries.Children) == 0 {
		return
	}
	entries = entries.MapScalars(asString)
	add := func(mapping *document.Node) *document.Node {
		if mapping.IsAbsent() {
			return entries
		}
		for key, content := range entries.Pairs() {
			mapping = mapping.With(key.Value, setTo(content)(mapping.Get(key.Value)))
		}
		return mapping
	}
	for i := range a.resources {
		a.update(&a.resources[i], specs, update{"add labels or annotations", mappings, add})
	}
}

func (a *accumulation) setReplicas(entry *document.Node) {
	name, count := entry.Get("name").Text(), entry.Get("count")
	if count == nil {
		count = document.NewPlain("0", entry)
	}
	specs := a.config.fieldsOf("replicas")
	selector := deploy.Selector{What: "an entry of replicas", Fails: true}
	for i := range a.resources {
		r := &a.resources[i]
		isScaled := slices.ContainsFunc(specs, func(spec fieldSpec) bool { return spec.takes(r.id.gvk) })
		if isScaled && r.hasID(func(had id) bool { return had.name == name }) {
			a.update(r, specs, update{"set replicas", scalars, setTo(count)})
			selector.IsUsed = true
		}
	}
	a.noteSelector(entry, selector, func() string { return a.nearestTo(id{name: name}) })
}

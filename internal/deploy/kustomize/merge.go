package kustomize

import (
	"cmp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// This file is the strategic merge patch as kustomize has it, which differs from the API server's.

const directiveKey = "$patch"

// merger keeps the first fault of one patch.
type merger struct {
	fault    *deploy.Fault
	untagged []*document.Node
}

// mergeObject gives nil for an object that the patch deletes.
func mergeObject(r *resource, patch *document.Node) (*document.Node, *deploy.Fault) {
	object := r.Root
	// kustomize makes the replacement of a whole object, and then keeps the old one.
	if patch.Get(directiveKey).Text() == "replace" {
		return object, nil
	}
	m := merger{untagged: r.untagged}
	merged := m.merge(object, patch, schema.Builtin(object.Get("apiVersion").Text(), object.Get("kind").Text()))
	return merged, m.fault
}

func (m *merger) fail(at *document.Node, problem, remedy string) {
	if m.fault == nil {
		m.fault = &deploy.Fault{At: deploy.At(at), Problem: problem, Remedy: remedy}
	}
}

var kindNames = map[document.Kind]string{document.Scalar: "a scalar", document.Mapping: "a mapping", document.Sequence: "a list"}

// merge gives nil for a field that is to go. As in kustomize, it also visits what the patch leaves out, and drops an empty value there.
func (m *merger) merge(old, patch *document.Node, shape schema.Shape) *document.Node {
	switch {
	case patch != nil && patch.IsAbsent():
		return nil
	case patch == nil && old.IsAbsent():
		if old != nil && old.Value != "" {
			return old
		}
		return nil
	case old.IsAbsent():
		old = nil
	case patch != nil && old.Kind != patch.Kind:
		m.fail(patch, "the patch has "+kindNames[patch.Kind]+" where the object has "+kindNames[old.Kind], "use the same type in both, or use a JSON patch")
		return old
	}
	switch cmp.Or(old, patch).Kind {
	case document.Mapping:
		return m.mergeMapping(old, patch, shape)
	case document.Sequence:
		return m.mergeSequence(old, patch, shape)
	}
	// kustomize sets each field anew, and takes one with no type for a string.
	if old != nil && old.Type != document.String && slices.Contains(m.untagged, old) {
		old = quoted(old)
	}
	return mergeScalar(old, patch)
}

// mergeScalar keeps the old one's style, so 8080 over "80" is a string.
func mergeScalar(old, patch *document.Node) *document.Node {
	if patch == nil || old == nil || patch == old {
		return cmp.Or(patch, old)
	}
	merged := patch.Replacing(old)
	if old.Style != document.Plain && patch.Type != document.String {
		merged = merged.Rewritten(patch.Value, document.String)
		merged.Style = old.Style
	}
	return merged
}

// directive reads what a patch asks for: merge, replace or delete.
func (m *merger) directive(given *document.Node) string {
	word := cmp.Or(given.Text(), "merge")
	if !slices.Contains([]string{"merge", "replace", "delete"}, word) {
		m.fail(given, directiveKey+" must be merge, replace or delete", "use one of those values")
	}
	return word
}

func (m *merger) mergeMapping(old, patch *document.Node, shape schema.Shape) *document.Node {
	directive := patch.Get(directiveKey)
	if directive.Text() == "delete" {
		return nil
	}
	if patch != nil {
		isNew := old == nil || old == patch || m.directive(directive) == "replace"
		patch = patch.With(directiveKey, nil)
		// What is new is merged with itself, which carries out the directives in it.
		if isNew {
			old = patch
		}
	}
	merged := old
	for key, content := range old.Pairs() {
		if patch.Key(key.Value) == nil {
			merged = merged.With(key.Value, m.merge(content, nil, shape.Key(key.Value)))
		}
	}
	for key, content := range patch.Pairs() {
		if result := m.merge(old.Get(key.Value), content, shape.Key(key.Value)); result != nil {
			merged = merged.WithEntry(key, result)
		} else {
			merged = merged.With(key.Value, nil)
		}
	}
	return merged
}

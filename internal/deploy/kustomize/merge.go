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
type merger struct{ fault *deploy.Fault }

// mergeObject gives nil for an object that the patch deletes.
func mergeObject(object, patch *document.Node) (*document.Node, *deploy.Fault) {
	var m merger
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
		m.fail(patch, "the patch has "+kindNames[patch.Kind]+" where the object has "+kindNames[old.Kind], "give both the same shape, or use a JSON patch")
		return old
	}
	switch cmp.Or(old, patch).Kind {
	case document.Mapping:
		return m.mergeMapping(old, patch, shape)
	case document.Sequence:
		return m.mergeSequence(old, patch, shape)
	}
	return mergeScalar(old, patch)
}

// mergeScalar keeps the old one's style, so 8080 over "80" is a string.
func mergeScalar(old, patch *document.Node) *document.Node {
	if patch == nil || old == nil {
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
		m.fail(given, directiveKey+" is none of merge, replace and delete", "write one of them")
	}
	return word
}

func (m *merger) mergeMapping(old, patch *document.Node, shape schema.Shape) *document.Node {
	switch m.directive(patch.Get(directiveKey)) {
	case "delete":
		return nil
	case "replace":
		old = nil
	}
	if patch != nil {
		patch = patch.With(directiveKey, nil)
	}
	if old == nil {
		old = patch.WithChildren(nil)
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

// mergeSequence puts the patch's items first, in a list that has a merge key. It replaces any other.
func (m *merger) mergeSequence(old, patch *document.Node, shape schema.Shape) *document.Node {
	keys, merges := shape.MergeKeys()
	if !merges {
		if patch == nil {
			return old
		}
		return patch.Replacing(old)
	}
	patchItems, oldItems := patch.Items(), old.Items()
	if i := slices.IndexFunc(patchItems, isListDirective); i >= 0 {
		switch m.directive(patchItems[i].Get(directiveKey)) {
		case "delete":
			return nil
		case "replace":
			oldItems = nil
		}
		patchItems = slices.Delete(slices.Clone(patchItems), i, i+1)
	}
	var merged, done []*document.Node
	for _, item := range slices.Concat(patchItems, oldItems) {
		isSame := func(other *document.Node) bool { return isSameItem(item, other, keys) }
		if slices.ContainsFunc(done, isSame) {
			continue
		}
		done = append(done, item)
		result := item
		if item.Kind == document.Mapping && hasAnyKey(item, keys) {
			result = m.merge(find(oldItems, isSame), find(patchItems, isSame), shape.Item())
		}
		if !result.IsAbsent() {
			merged = append(merged, result)
		}
	}
	if old != nil && slices.Equal(merged, old.Children) {
		return old
	}
	return cmp.Or(old, patch).WithChildren(merged)
}

func isListDirective(item *document.Node) bool {
	return len(item.Children) == 2 && item.Get(directiveKey) != nil
}

func hasAnyKey(item *document.Node, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return item.Get(key) != nil })
}

// isSameItem compares the merge keys that both have, such as a port and its protocol.
func isSameItem(a, b *document.Node, keys []string) bool {
	if a.Kind == document.Scalar || b.Kind == document.Scalar {
		return a.Kind == b.Kind && a.Value == b.Value
	}
	agrees := false
	for _, key := range keys {
		first, second := a.Get(key), b.Get(key)
		if first != nil && second != nil && first.Value != second.Value {
			return false
		}
		agrees = agrees || (first != nil && second != nil)
	}
	return agrees
}

func find(nodes []*document.Node, matches func(*document.Node) bool) *document.Node {
	if i := slices.IndexFunc(nodes, matches); i >= 0 {
		return nodes[i]
	}
	return nil
}

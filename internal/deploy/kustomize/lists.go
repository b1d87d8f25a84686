package kustomize

import (
	"cmp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// This file is the strategic merge of a list that has merge keys. It takes kustomize's steps one by one,
// since their outcome for a repeated or a missing key follows no simpler rule.

// maxMergedItems bounds a list whose merge takes the square of its length.
const maxMergedItems = 2000

// mergeSequence puts the patch's items first, in a list that has a merge key. It replaces any other.
func (m *merger) mergeSequence(old, patch *document.Node, shape schema.Shape) *document.Node {
	keys, merges := shape.MergeKeys()
	if !merges {
		if patch == nil || patch == old {
			return old
		}
		return patch.Replacing(old)
	}
	l := &listMerge{merger: m, keys: keys, shape: shape.Item(), old: old.Items(), patch: patch.Items()}
	// kustomize looks for a directive only if there is a list to patch.
	if i := slices.IndexFunc(l.patch, hasDirective); old != nil && i >= 0 && len(l.patch[i].Children) == 2 {
		directive := m.directive(l.patch[i].Get(directiveKey))
		if directive == "delete" {
			return nil
		}
		l.patch = slices.Delete(slices.Clone(l.patch), i, i+1)
		if directive == "replace" || old == patch {
			l.old = l.patch
		}
	} else if old == nil {
		l.old = l.patch
	}
	merged := l.merge()
	if old != nil && slices.Equal(merged, old.Children) {
		return old
	}
	return cmp.Or(old, patch).WithChildren(merged)
}

func hasDirective(item *document.Node) bool { return item.Get(directiveKey) != nil }

// listMerge is the work on one list. An identity is an item's value for each key, and is empty for one that it lacks.
type listMerge struct {
	*merger
	keys       []string
	shape      schema.Shape
	old, patch []*document.Node
}

type identity []string

func (l *listMerge) merge() []*document.Node {
	switch {
	case len(l.keys) == 0:
		return union(l.patch, l.old)
	case l.patch == nil && l.hasDistinctItems():
		return document.NewSequence(nil, l.old...).MapChildren(func(_ int, item *document.Node) *document.Node {
			return cmp.Or(l.merger.merge(item, nil, l.shape), item)
		}).Children
	case len(l.patch)+len(l.old) > maxMergedItems:
		l.fault = cmp.Or(l.fault, &deploy.Fault{At: deploy.At(l.old[0]), Excuse: "a patch is not merged with a list of over 2,000 items"})
		return l.old
	}
	identities := l.identities()
	l.old = slices.Clone(l.old)
	var merged []*document.Node
	for _, id := range identities {
		if item := l.mergeItem(id); item != nil {
			merged = withItem(merged, item, l.keys, id)
		}
	}
	for _, item := range l.old {
		merged = l.withOld(merged, item)
	}
	return merged
}

func union(first, second []*document.Node) (all []*document.Node) {
	seen := map[string]bool{}
	for _, item := range slices.Concat(first, second) {
		if !item.IsAbsent() && !seen[item.Value] {
			all, seen[item.Value] = append(all, item), true
		}
	}
	return all
}

// hasDistinctItems reports whether the first key tells all the old items apart, and there is no other.
func (l *listMerge) hasDistinctItems() bool {
	seen := make(map[string]bool, len(l.old))
	for _, item := range l.old {
		seen[item.Get(l.keys[0]).Text()] = true
	}
	return len(l.keys) == 1 && len(seen) == len(l.old) && !seen[""]
}

// identities lists those of the patch, and then the others. Two that differ only by what one lacks become the same.
// It drops each key that no item has.
func (l *listMerge) identities() (all []identity) {
	items := slices.Concat(l.patch, l.old)
	isUnused := func(key string) bool {
		return !slices.ContainsFunc(items, func(item *document.Node) bool { return valueOf(item, key) != "" })
	}
	if used := slices.DeleteFunc(slices.Clone(l.keys), isUnused); len(used) > 0 {
		l.keys = used
	}
	for _, item := range items {
		id := make(identity, len(l.keys))
		for i, key := range l.keys {
			id[i] = valueOf(item, key)
		}
		if !slices.ContainsFunc(all, func(other identity) bool { return slices.Equal(id, other) }) {
			all = append(all, id)
		}
	}
	for i := 0; i < len(all) && len(l.keys) > 1; i++ {
		first := all[i]
		for j, second := range all {
			if both := first.joined(second); both != nil {
				all[i], all[j] = both, both
			}
		}
	}
	return all
}

func valueOf(item *document.Node, key string) string {
	if n := item.Get(key); n != nil {
		return n.Value
	}
	return ""
}

// joined is nil unless two agree in a key, and differ in none that both have.
func (id identity) joined(other identity) (both identity) {
	agrees := false
	for i, own := range id {
		if own != other[i] && own != "" && other[i] != "" {
			return nil
		}
		both, agrees = append(both, cmp.Or(own, other[i])), agrees || own == other[i]
	}
	if !agrees {
		return nil
	}
	return both
}

// mergeItem merges the first item of each list that has an identity, in the old one's place. It is nil for one that goes.
func (l *listMerge) mergeItem(id identity) *document.Node {
	isKeyed := slices.ContainsFunc(id, func(given string) bool { return given != "" })
	has := func(item *document.Node) bool { return isKeyed && id.selects(item, l.keys, false) }
	old, patch := find(l.old, has), find(l.patch, has)
	merged := l.merger.merge(old, patch, l.shape)
	if merged.IsAbsent() || len(merged.Children) == 0 {
		l.old = withItem(l.old, nil, l.keys, id)
		return nil
	}
	// A replacement is a new item, which the old one then overwrites. In a list that is new, the two are one.
	if old != nil && (old == patch || patch.Get(directiveKey).Text() != "replace") {
		l.old[slices.Index(l.old, old)] = merged
	}
	return merged
}

// selects reports whether an item has each value that is not empty. needsKeys asks for the keys of the others too.
func (id identity) selects(item *document.Node, keys []string, needsKeys bool) bool {
	for i, wanted := range id {
		n := item.Get(keys[i])
		if (n == nil && needsKeys) || (wanted != "" && (n == nil || n.Value != wanted)) {
			return false
		}
	}
	return true
}

// withItem has an item in the place of each that an identity selects, or else at the end. nil takes them out.
func withItem(items []*document.Node, item *document.Node, keys []string, id identity) (result []*document.Node) {
	isPlaced := false
	for _, other := range items {
		switch {
		case len(id) == 0 || other.IsAbsent() || (other.Kind == document.Mapping && len(other.Children) == 0):
		case !id.selects(other, keys, true):
			result = append(result, other)
		case item != nil:
			result, isPlaced = append(result, item), true
		}
	}
	if item != nil && !isPlaced {
		result = append(result, item)
	}
	return result
}

// withOld lays an old item over the merged ones. With several keys, it moves to the end.
func (l *listMerge) withOld(merged []*document.Node, item *document.Node) []*document.Node {
	if item.Kind != document.Mapping && !item.IsAbsent() {
		l.fail(item, "a patch merges a list, but one of its items is not a mapping", "write the item as a mapping")
		return merged
	}
	var id identity
	for _, key := range l.keys {
		if n := item.Get(key); n != nil {
			id = append(id, n.Value)
		} else {
			merged = append(merged, item)
		}
	}
	if len(l.keys) > 1 {
		merged = withItem(merged, nil, l.keys, id)
	}
	return withItem(merged, item, l.keys, id)
}

func find(nodes []*document.Node, matches func(*document.Node) bool) *document.Node {
	if i := slices.IndexFunc(nodes, matches); i >= 0 {
		return nodes[i]
	}
	return nil
}

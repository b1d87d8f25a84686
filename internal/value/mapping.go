package value

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// mapping adds the entries of n to f: its own node, or one that it merges. taken has the keys that win over n's.
func (w *walker) mapping(f *Field, n *document.Node, taken map[string]bool) {
	encrypted := n.Get("sops").Get("mac") != nil
	w.doc.Encrypted = w.doc.Encrypted || encrypted
	entries, merged := w.entriesOf(f, n)
	if f.Children == nil {
		f.Children = w.arena.children.take(len(entries))[:0]
	}
	for _, entry := range entries {
		entry.Unread = entry.Unread || taken[entry.Name] || (encrypted && entry.Name == "sops")
		w.typeOperation(entry)
		w.adopt(entry)
		if entry.Key.Kind == document.Alias {
			// A fix to the anchor would change this key.
			w.visit(&Field{Node: entry.Key, Parent: f, Unread: true})
		}
	}
	if taken == nil && merged == nil {
		return
	}
	if taken == nil {
		taken = map[string]bool{}
	}
	for _, entry := range entries {
		taken[entry.Name] = true
	}
	for _, source := range merged {
		source = source.Resolved()
		w.within(source, f, func() { w.mapping(f, source, taken) })
	}
}

// entriesOf makes fields of a mapping's own entries, and lists the mappings that its << brings in.
func (w *walker) entriesOf(f *Field, n *document.Node) (entries []*Field, merged []*document.Node) {
	entries = w.arena.children.take(len(n.Children) / 2)[:0]
	for key, value := range n.Pairs() {
		if key.IsMerge() {
			merged = append(merged, value.MergeSources()...)
		} else {
			entries = append(entries, w.entry(f, key, value))
		}
	}
	markOverridden(entries)
	return entries, merged
}

// markOverridden lets the later of two equal keys win, unless they are in different branches of a template.
func markOverridden(entries []*Field) {
	// Most mappings are small, and cost less to compare than to hash.
	const few = 8
	if len(entries) <= few && !repeatsName(entries) {
		return
	}
	type slot struct {
		name   string
		branch int32
	}
	last := map[slot]*Field{}
	for _, entry := range entries {
		at := slot{entry.Name, entry.Key.Branch}
		if earlier := last[at]; earlier != nil && entry.Name != "" {
			entry.Overrides, earlier.Unread = earlier, true
		}
		last[at] = entry
	}
}

func repeatsName(entries []*Field) bool {
	for i, entry := range entries {
		if slices.ContainsFunc(entries[:i], func(earlier *Field) bool { return earlier.Name == entry.Name }) {
			return true
		}
	}
	return false
}

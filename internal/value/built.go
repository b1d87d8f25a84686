package value

import (
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// AsBuilt reads an object that a build has made of the document and of others.
// isOwn tells the document's own scalars. The others are Foreign, and have no place in its text.
func (d *Document) AsBuilt(root *document.Node, s *schema.Schema, isOwn func(*document.Node) bool) *Document {
	return d.asBuilt(root, s, isOwn, &arena{})
}

// LendAsBuilt is AsBuilt for a caller that keeps no field or value of the object, whose memory is then used again.
// A base is read once for each overlay, which would otherwise make a fifth of all garbage.
func (d *Document) LendAsBuilt(root *document.Node, s *schema.Schema, isOwn func(*document.Node) bool, use func(*Document)) {
	lent := arenas.Get().(*arena)
	use(d.asBuilt(root, s, isOwn, lent))
	lent.fields.reuse()
	lent.values.reuse()
	lent.children.reuse()
	arenas.Put(lent)
}

var arenas = sync.Pool{New: func() any { return &arena{} }}

func (d *Document) asBuilt(root *document.Node, s *schema.Schema, isOwn func(*document.Node) bool, in *arena) *Document {
	built := &Document{Outer: d.Outer, Span: d.Span, Tree: d.Tree.WithRoot(root), Declared: d.Declared}
	w := newReader(s, &File{}).walker(built)
	w.isOwn, w.arena = isOwn, in
	w.walkDocument(schema.Type{})
	return built
}

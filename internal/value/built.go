package value

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// AsBuilt reads an object that a build has made of the document and of others.
// isOwn tells the document's own scalars. The others are Foreign, and have no place in its text.
func (d *Document) AsBuilt(root *document.Node, s *schema.Schema, isOwn func(*document.Node) bool) *Document {
	built := &Document{Outer: d.Outer, Span: d.Span, Tree: d.Tree.WithRoot(root), Declared: d.Declared}
	w := newReader(s, &File{}).walker(built)
	w.isOwn = isOwn
	w.walkDocument(schema.Type{})
	return built
}

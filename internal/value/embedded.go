package value

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// openJSON reports whether the text is JSON, and reads its fields if any could matter.
func (w *walker) openJSON(v *Value, eager bool) bool {
	v.IsJSON = document.OpensAsJSON(v.Text) && json.Valid([]byte(v.Text))
	if !v.IsJSON {
		return false
	}
	mayMatter := eager || v.Holds == schema.JSON || v.Holds == schema.DockerConfig || showsSign(v.Text)
	// The annotation is a copy of the object, whose own values are checked.
	if !mayMatter || v.Holds == schema.LastApplied || w.opaque || !w.affords(v) {
		return true
	}
	d := newDocument(v, text.Whole(v.Text), document.JSON, nil)
	d.Layer = JSON
	w.embed(v, []*Document{d}, eager)
	return true
}

// mustBeYAML reports whether a text's consumer certainly reads it as YAML.
func mustBeYAML(v *Value) bool {
	return v.Holds == schema.YAML || v.Holds == schema.Patch || (strings.HasPrefix(v.Text, "#cloud-config") && text.EndsLine(v.Text, text.Skip(v.Text, len("#cloud-config"), text.Blanks)))
}

// openYAML reports whether the text has YAML collections, and reads them. Text that nothing declares to be YAML has to be whole objects.
func (w *walker) openYAML(v *Value) bool {
	if mustBeYAML(v) && v.Holds != schema.Patch {
		v.Holds = schema.YAML
	}
	declared := v.Holds.IsYAML()
	mayBeObject := strings.Contains(v.Text, "apiVersion") && strings.Contains(v.Text, "kind") && v.Holds == schema.Anything && !namesProse(v.Name)
	if w.opaque || (!declared && !mayBeObject) || !text.IsText(v.Text) || !w.affords(v) {
		return false
	}
	spans, blanked := split(v.Text, document.Split)
	format := document.Embedded
	if v.Type.Inner(schema.Type{}).InValues {
		format = document.YAML // Helm 4 ends the last line too
	}
	docs := make([]*Document, len(spans))
	for i, span := range spans {
		docs[i] = newDocument(v, span, format, blanked)
		docs[i].Layer = YAML
	}
	broken := slices.ContainsFunc(docs, func(d *Document) bool { return d.Err != nil })
	structured := slices.ContainsFunc(docs, hasCollection)
	if (!declared && (broken || !areObjects(docs))) || (!broken && !structured) {
		return false
	}
	w.embed(v, docs, false)
	return structured
}

func namesProse(key string) bool {
	return slices.Contains([]string{".md", ".rst", ".adoc"}, extension(key))
}

func hasCollection(d *Document) bool {
	return d.Tree != nil && slices.ContainsFunc(d.Tree.Roots, func(n *document.Node) bool { return n.Kind != document.Scalar })
}

// areObjects reports whether the documents have only objects, and lists of them. A script's here-document has other text too.
func areObjects(docs []*Document) bool {
	for _, d := range docs {
		for _, root := range d.Tree.Roots {
			objects := root.Items()
			if objects == nil && root.Type != document.Null {
				objects = []*document.Node{root}
			}
			if slices.ContainsFunc(objects, func(n *document.Node) bool { return n.Get("apiVersion") == nil || n.Get("kind") == nil }) {
				return false
			}
		}
	}
	return true
}

func (w *walker) embed(v *Value, docs []*Document, eager bool) {
	v.Documents = docs
	w.doc.Embedded = append(w.doc.Embedded, docs...)
	for _, d := range docs {
		inner := w.walker(d)
		inner.arena, inner.eager, inner.repeats = w.arena, eager, w.repeats
		switch {
		case !hasCollection(d):
		case v.Holds == schema.Patch && v.Parent != nil:
			inner.walkPatch(Target(v.Parent.Node.Get("target")))
		case v.Delivered:
			inner.walkDocument(v.Type)
		default:
			inner.walkDocument(schema.Type{})
		}
	}
}

var errNotWritable = errors.New("the repaired value cannot be written in this place")

// scalarLink leads out of a field's scalar, to the text that has its document.
// Document.Rewrite verifies its edits, all of a document at once.
type scalarLink Field

func (l *scalarLink) Locate(inner text.Span) (text.Span, bool) {
	return l.Doc.InOuter((*Field)(l).alignment().Source(inner)), true
}

func (l *scalarLink) Splice(inner text.Edit) (text.Edit, bool) {
	edit, ok := l.Doc.Tree.Splice(l.Node, (*Field)(l).alignment(), inner)
	return text.Edit{Span: l.Doc.InOuter(edit.Span), Text: edit.Text}, ok
}

func (l *scalarLink) Rewrite(inner string) (text.Edit, error) {
	edit, ok := l.Doc.Tree.Rewrite(l.Node, inner)
	if !ok || edit.Text == edit.Of(l.Doc.Tree.Source) {
		return text.Edit{}, errNotWritable
	}
	return text.Edit{Span: l.Doc.InOuter(edit.Span), Text: edit.Text}, nil
}

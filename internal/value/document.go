package value

import (
	"iter"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Document is one part of a file or of a string, with the fields in it.
type Document struct {
	Outer *Value
	Span  text.Span // in Outer.Text
	// Items is the part of Span that a large List leaves to other documents.
	Items text.Span
	// Layer is empty for a document of the file itself.
	Layer Layer
	// Tree is nil if the document does not parse, and Err then says why.
	Tree     *document.Document
	Err      *document.SyntaxError
	Template *template.Template // set if Outer.Text is one

	// Targets are set in a patch, one for each use of it.
	Targets []Object

	Fields   []*Field    // each before those in it
	Embedded []*Document // those of its own fields

	// Declared says of a document of the file that the file's name or its uses tell who reads it.
	Declared bool
	// Manifest says of a document of the file that does not parse that Kubernetes' tools are meant to read it.
	Manifest bool
	// Values says of a document of the file that Helm is meant to read it.
	Values bool
	// Encrypted says that SOPS has signed some part of it.
	Encrypted bool
	// TooDeep says that a value in it has more than the layers that are opened.
	TooDeep bool
	// TooLarge says that the strings of a rendering have more nodes than are parsed.
	TooLarge bool
	// Abridged says that its aliases repeat too much for each use to be a field.
	Abridged bool

	uses map[*document.Node][]*Field // found on first use
}

// Source is the document's text.
func (d *Document) Source() string { return d.Span.Of(d.Outer.Text) }

// Layers names what has to be decoded to reach the document's fields, outermost first.
func (d *Document) Layers() []Layer {
	if d.Layer == "" {
		return []Layer{}
	}
	return append(d.Outer.outerLayers(), d.Layer)
}

// InOuter carries a span of the tree to Outer.Text.
func (d *Document) InOuter(span text.Span) text.Span { return span.Shift(d.Span.Start) }

// All yields the document and all that are embedded in it.
func (d *Document) All() iter.Seq[*Document] {
	return func(yield func(*Document) bool) { d.each(yield) }
}

func (d *Document) each(yield func(*Document) bool) bool {
	return yield(d) && !slices.ContainsFunc(d.Embedded, func(inner *Document) bool { return !inner.each(yield) })
}

// Uses are the fields of a scalar.
func (d *Document) Uses(n *document.Node) []*Field {
	if d.uses == nil {
		d.uses = map[*document.Node][]*Field{}
		for _, f := range d.Fields {
			d.uses[f.Node] = append(d.uses[f.Node], f)
		}
	}
	return d.uses[n]
}

// Comments are the document's comments, in Outer.Text.
func (d *Document) Comments() []text.Span {
	var comments []text.Span
	if d.Tree != nil {
		comments = d.Tree.Comments()
	} else {
		comments = document.LooseComments(d.Source())
	}
	for i := range comments {
		comments[i] = d.InOuter(comments[i])
	}
	return comments
}

// newDocument parses the part of outer's text that a span covers.
func newDocument(outer *Value, span text.Span, format document.Format, blanked *template.Template) *Document {
	d := &Document{Outer: outer, Span: span, Template: blanked}
	if blanked != nil {
		d.Tree, d.Err = blanked.Parse(span, format)
	} else {
		d.Tree, d.Err = document.Parse(d.Source(), format)
	}
	return d
}

// split finds the documents of a stream. If any is a template, all are: a condition may span them.
func split(stream string, cut func(string) []text.Span) ([]text.Span, *template.Template) {
	spans := cut(stream)
	if !strings.Contains(stream, "{{") || !slices.ContainsFunc(spans, func(span text.Span) bool { return isTemplate(span.Of(stream)) }) {
		return spans, nil
	}
	blanked := template.Blank(stream)
	return cut(blanked.Blanked), blanked
}

func isTemplate(source string) bool {
	items, _ := document.SplitList(source)
	if items == nil {
		return template.IsTemplate(source)
	}
	return slices.ContainsFunc(items, func(item text.Span) bool { return template.IsTemplate(item.Of(source)) })
}

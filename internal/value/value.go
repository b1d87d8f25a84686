// Package value follows a file through its documents, fields and encodings, to any depth,
// and carries a change to an inner text back out to the file.
package value

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Layer is a way in which one text holds another, as reports call it.
type Layer string

// The layers. A Literal is kustomize's KEY=value. A scalar of the file's own documents is in no layer.
const (
	Base64  Layer = "base64"
	JSON    Layer = "json"
	YAML    Layer = "yaml"
	PEM     Layer = "pem"
	Literal Layer = "literal"
)

// Value is a text: a file, a scalar, or what decoding one gives.
type Value struct {
	Text string
	// Field is the nearest scalar. That of a file has no node.
	*Field
	// Decoder and Holds are what is expected of this text. Those of Field.Type describe the whole field.
	Decoder schema.Decoder
	Holds   schema.Format
	// Delivered marks the text that a consumer receives, as against a wrapping or a guess.
	Delivered bool

	Outer *Value // nil for a file
	Link  text.Link
	Layer Layer

	Base64    *b64.Reading // set if Text is, or has to be, base64
	PEM       *pem.PEM     // set if Text has a BEGIN marker, and is no document
	IsJSON    bool         // Text is one JSON object or array
	Inner     *Value       // under base64 or after KEY=
	Documents []*Document  // embedded in Text
}

// IsScalar reports whether the text is its field's own, to which the scalar's style applies.
func (v *Value) IsScalar() bool { return v.Value == v && v.Outer != nil }

// Received is the value that the field's consumer gets, or nil if the field does not decode.
func (v *Value) Received() *Value {
	if v == nil || v.Delivered {
		return v
	}
	return v.Inner
}

// Layers names what has to be decoded to reach the value, outermost first, and then what the value is itself.
func (v *Value) Layers() []Layer {
	layers := v.outerLayers()
	switch {
	case v.Base64 != nil:
		return append(layers, Base64)
	case v.IsJSON || (v.Holds.IsJSON() && v.Holds != schema.JSONFile):
		return append(layers, JSON)
	case v.PEM != nil && len(v.PEM.Blocks) > 0:
		return append(layers, PEM)
	}
	return layers
}

func (v *Value) outerLayers() []Layer {
	if v.Layer == "" {
		return []Layer{}
	}
	return append(v.Outer.outerLayers(), v.Layer)
}

// Folds are the offsets of the spaces that YAML made of line breaks.
func (v *Value) Folds() []int {
	if !v.IsScalar() || v.Node.Style == document.Literal || v.Foreign || v.Node.IsRewritten() {
		return nil
	}
	return v.alignment().Folds
}

// Locate carries a span of the text out to the file. The zero span stands for all of the text.
// exact is false where the file does not show those very bytes, as under base64. The span is then that of a whole scalar.
func (v *Value) Locate(at text.Span) (span text.Span, exact bool) {
	whole := at == text.Span{}
	exact = !whole && at != text.Whole(v.Text)
	if whole && (!v.IsScalar() || v.Layer == JSON) {
		at, whole = text.Whole(v.Text), false
	}
	for ; v.Outer != nil; v = v.Outer {
		switch {
		case !whole:
			var shown bool
			at, shown = v.Link.Locate(at)
			whole, exact = !shown, exact && shown
		case v.IsScalar() && v.Layer != JSON:
			at, whole = v.Doc.InOuter(v.Node.Span), false
		}
	}
	return at, exact
}

// Header finds the block header that gives the value its style: the text that has it, and its span there.
func (v *Value) Header() (outer *Value, span text.Span, found bool) {
	if v.Layer == Literal {
		v = v.Outer
	}
	if !v.IsScalar() || !v.Node.IsBlock() {
		return nil, text.Span{}, false
	}
	return v.Outer, v.Doc.InOuter(v.Doc.Tree.Header(v.Node)), true
}

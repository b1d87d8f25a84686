package value

import (
	"errors"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// typeLiteral gives a generator's KEY=value the name and the format of the entry that it becomes.
func (w *walker) typeLiteral(f *Field) {
	object := generatorOf(f)
	f.Name, _, _ = strings.Cut(f.Node.Value, "=")
	f.Type = object.entryType(w.schema, f.Name)
	f.Type.Decoder = schema.Kustomize
}

// generatorOf is the object that a literal goes into.
func generatorOf(literal *Field) Object {
	kind := "ConfigMap"
	if literal.Type.Role == schema.SecretEntry {
		kind = "Secret"
	}
	if literal.Parent == nil || literal.Parent.Parent == nil {
		return Object{Kind: kind}
	}
	return Generated(kind, literal.Parent.Parent.Node)
}

func (w *walker) openLiteral(v *Value) {
	if span, ok := literalValue(v.Text); ok {
		w.hold(v, &Value{Text: span.Of(v.Text), Link: literalLink{v.Text, span}, Layer: Literal}, false)
	}
}

// literalValue finds the value in KEY=value. kustomize removes one matching pair of quotes.
func literalValue(literal string) (text.Span, bool) {
	span := text.Span{Start: strings.IndexByte(literal, '=') + 1, End: len(literal)}
	if span.Start <= 1 {
		return span, false
	}
	if text.Quoted(span.Of(literal)) {
		span = text.Span{Start: span.Start + 1, End: span.End - 1}
	}
	return span, true
}

var errQuotesLost = errors.New("kustomize would strip the quotes from the repaired value")

// literalLink leads out of the value in KEY=value.
type literalLink struct {
	literal string
	span    text.Span
}

func (l literalLink) Locate(inner text.Span) (text.Span, bool) {
	return inner.Shift(l.span.Start), true
}

// Splice leaves an edit at either end to Rewrite, since only there can it make a pair of quotes.
func (l literalLink) Splice(inner text.Edit) (text.Edit, bool) {
	return text.Edit{Span: inner.Shift(l.span.Start), Text: inner.Text}, inner.Start > 0 && inner.End < l.span.Len()
}

func (l literalLink) Rewrite(inner string) (text.Edit, error) {
	edit := text.Edit{Span: l.span, Text: inner}
	rewritten := text.Apply(l.literal, []text.Edit{edit})
	if span, _ := literalValue(rewritten); span.Of(rewritten) != inner {
		return text.Edit{}, errQuotesLost
	}
	return edit, nil
}

// CutLiteral reads a generator's KEY=value.
func CutLiteral(literal string) (key, content string, ok bool) {
	key, _, _ = strings.Cut(literal, "=")
	span, ok := literalValue(literal)
	return key, span.Of(literal), ok
}

package redact

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Document is the mask of the text that has the document, as far as the document goes.
func (j *Judge) Document(d *value.Document) *Mask {
	m := &Mask{hidden: text.Merge(j.hiddenIn(d))}
	if d.Tree == nil {
		return m
	}
	for _, n := range d.Tree.Scalars {
		if n.Style == document.DoubleQuoted {
			m.escaped = append(m.escaped, d.InOuter(d.Tree.Content(n)))
		}
	}
	return m
}

// Alone is Document for an excerpt, whose line may reach into other documents. It hides those whole.
func (j *Judge) Alone(d *value.Document) *Mask {
	around := &Mask{hidden: []text.Span{{End: d.Span.Start}, d.Items, {Start: d.Span.End, End: len(d.Outer.Text)}}}
	return Join([]*Mask{j.Document(d), around})
}

// Value is the mask of a value's text.
func (j *Judge) Value(v *value.Value) *Mask { return &Mask{hidden: text.Merge(j.hidden(v))} }

func (j *Judge) hiddenInDocuments(docs []*value.Document) []text.Span {
	var spans []text.Span
	for _, d := range docs {
		spans = append(spans, j.hiddenIn(d)...)
	}
	return spans
}

// hiddenIn leaves the syntax of a document, its keys and its public values. The spans are in the outer text.
func (j *Judge) hiddenIn(d *value.Document) []text.Span {
	spans := hiddenActions(d)
	if d.Tree == nil {
		return append(spans, d.Span)
	}
	for _, unread := range d.Tree.Unread {
		spans = append(spans, d.InOuter(unread))
	}
	judged := map[*document.Node]bool{}
	for _, f := range d.Fields {
		if f.Key != nil && !j.HidesKey(f) {
			spans = append(spans, hiddenProperties(d, f.Key, false)...)
			judged[f.Key] = true
		}
		if f.Value == nil && j.Secret(f) {
			spans = append(spans, hiddenCollectionProperties(d, f.Node)...)
		}
		if f.Value != nil {
			spans = append(spans, j.hiddenInScalar(f)...)
			judged[f.Node] = true
		}
	}
	for _, n := range d.Tree.Scalars {
		if !judged[n] && !n.IsMerge() {
			spans = append(spans, d.InOuter(d.Tree.Content(n)))
			spans = append(spans, hiddenProperties(d, n, true)...)
		}
	}
	// A key that one use shows, another may hide.
	for _, f := range d.Fields {
		if f.Key != nil && judged[f.Key] && j.HidesKey(f) {
			spans = append(spans, d.InOuter(d.Tree.Content(f.Key)))
		}
	}
	for _, comment := range d.Comments() {
		spans = append(spans, text.Span{Start: comment.Start + len("#"), End: comment.End})
	}
	return spans
}

func (j *Judge) hiddenInScalar(f *value.Field) []text.Span {
	spans := j.hidden(f.Value)
	if f.Node.IsBinary() || (len(spans) > 0 && spans[0] == text.Whole(f.Value.Text)) {
		spans = []text.Span{f.Doc.InOuter(f.Doc.Tree.Content(f.Node))}
	} else {
		spans = outward(f.Value, spans)
	}
	return append(spans, hiddenProperties(f.Doc, f.Node, len(spans) > 0 || f.Value.Text == "")...)
}

// hiddenProperties covers a scalar's tag and anchor, since YAML takes a password that starts with ! or & for one.
func hiddenProperties(d *value.Document, n *document.Node, secret bool) []text.Span {
	if n.Lead == 0 || (!n.Anchored && !n.Templated) {
		return nil
	}
	span := text.Span{Start: n.Span.Start - int(n.Lead) + len("&"), End: n.Span.Start}
	if !secret && names.IsPlainWord(strings.TrimSpace(span.Of(d.Tree.Source))) {
		return nil
	}
	return []text.Span{d.InOuter(span)}
}

// hiddenCollectionProperties does the same for a mapping or a list.
func hiddenCollectionProperties(d *value.Document, n *document.Node) []text.Span {
	if !d.Tree.Format.IsYAML() || len(n.Children) == 0 || !text.Is(d.Tree.Source, n.Span.Start, "&!") || n.Children[0].Span.Start <= n.Span.Start {
		return nil
	}
	end := text.LineEnd(d.Tree.Source[:n.Children[0].Span.Start], n.Span.Start)
	return []text.Span{d.InOuter(text.Span{Start: n.Span.Start + len("&"), End: end})}
}

// hiddenActions covers what a template's actions say, up to those of the next document.
func hiddenActions(d *value.Document) []text.Span {
	if d.Template == nil {
		return nil
	}
	blanked := d.Template.Blanked
	around := text.Span{Start: text.SkipBack(blanked, d.Span.Start, text.Spaces+"-"), End: text.Skip(blanked, d.Span.End, text.Spaces+"-")}
	var spans []text.Span
	for _, action := range d.Template.ActionsIn(around) {
		spans = append(spans, text.Span{Start: action.Start + len("{{"), End: action.End - len("}}")})
	}
	return spans
}

// HidesKey reports whether a key may be a secret itself, or a part of one that a stray comma, colon, brace or line break has made a key.
func (j *Judge) HidesKey(f *value.Field) bool {
	key := f.Key.Resolved()
	switch {
	case key.Style == document.Verbatim && f.Doc.Tree.Format == document.Raw:
		return false // the kustomization gives it
	case f.Doc.Tree.Format == document.Env:
		above := f.Doc.Source()[:text.SkipBack(f.Doc.Source(), f.Key.Span.Start, text.Spaces)]
		return f.Value != nil && (f.Unread || strings.HasSuffix(above, `\`) || f.Node.Type == document.Null || !names.ReadsAsName(key.Value))
	case key.Kind != document.Scalar, f.Parent.Type.Role == schema.SecretEntry, isLoneKey(f), names.HasToken(key.Value):
		return true
	case j.Secret(f.Doc.Outer.Field):
		return true
	case j.Secret(f.Parent):
		// Under a credential's name, even a short key with a digit in it may be a token.
		mayBeToken := !f.Type.Role.IsEntry() && numberedRun().MatchString(key.Value)
		return !names.IsKey(key.Value) || key.Type == document.Number || names.ListsSecrets(f.Parent.Name) || mayBeToken
	case f.Doc.Layer != "":
		return !names.IsKey(key.Value)
	}
	return strings.ContainsAny(key.Value, "@=") // as a URL with a password has
}

// isLoneKey reports whether a key has not even a colon after it, as the second half of {a: b,c} has not.
func isLoneKey(f *value.Field) bool {
	source := f.Doc.Tree.Source
	return f.Node.Type == document.Null && !text.Is(source, text.Skip(source, f.Key.Span.End, text.Blanks), ":")
}

var numberedRun = text.Pattern(`[A-Za-z0-9]{6}[0-9]|[0-9][A-Za-z0-9]{4}`)

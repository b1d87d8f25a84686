package helm

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Header says which object a rendered document is.
type Header struct {
	Group, Kind, Namespace, Name string
	NameSpan                     text.Span
	// IsHook says that Helm or Argo CD applies it apart from the others, and may delete it again.
	IsHook bool
}

// headerFields are the top-level keys that a Header needs, each with the lines below it.
func headerFields(source string) (fields []text.Span) {
	const needed = 3
	at, isInField := 0, false
	for line := range strings.SplitSeq(source, "\n") {
		span := text.Span{Start: at, End: at + len(line)}
		at = span.End + len("\n")
		if isInField && (line == "" || text.Is(line, 0, " \t#\r")) {
			fields[len(fields)-1].End = span.End
			continue
		}
		if len(fields) == needed {
			break
		}
		isInField = strings.HasPrefix(line, "apiVersion:") || strings.HasPrefix(line, "kind:") || strings.HasPrefix(line, "metadata:")
		if isInField {
			fields = append(fields, span)
		}
	}
	return fields
}

// Headers lists those that no gap touches. It parses no more than their own lines.
func (r *Rendered) Headers() []Header {
	return *r.headers.Get(func() *[]Header { return new(r.readHeaders()) })
}

func (r *Rendered) readHeaders() (headers []Header) {
	gaps := r.Gaps()
	for _, span := range document.SplitRendering(r.Text) {
		root := document.NewMapping(nil)
		for _, field := range headerFields(span.Of(r.Text)) {
			field := field.Shift(span.Start)
			stream := deploy.ParseStream(field.Of(r.Text), document.Split, func(inner text.Span) (string, text.Span) { return "", inner.Shift(field.Start) })
			touches := func(gap text.Span) bool { return gap.Start <= field.End && field.Start <= gap.End }
			if len(stream.Roots) == 1 && !slices.ContainsFunc(gaps, touches) {
				root.Children = append(root.Children, stream.Roots[0].Children...)
			}
		}
		if o := deploy.NewObject(root); o.APIVersion() != "" && o.Kind() != "" && o.Name() != "" {
			headers = append(headers, Header{o.Group(), o.Kind(), o.Namespace(), o.Name(), o.Place().Span, isHook(root)})
		}
	}
	return headers
}

func isHook(root *document.Node) bool {
	for key := range root.At("metadata", "annotations").Pairs() {
		if strings.HasSuffix(key.Value, "/hook") {
			return true
		}
	}
	return false
}

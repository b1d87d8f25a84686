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

// headerField is a top-level key that a Header needs, with the lines below it.
var headerField = text.Pattern(`(?m)^(?:apiVersion|kind|metadata):.*(?:\n(?:[ \t#\r].*)?$)*`)

// Headers lists those that no gap touches. It parses no more than their own lines.
func (r *Rendered) Headers() []Header {
	return *r.headers.Get(func() *[]Header { return new(r.readHeaders()) })
}

func (r *Rendered) readHeaders() (headers []Header) {
	gaps := r.Gaps()
	for _, span := range document.SplitRendering(r.Text) {
		root := document.NewMapping(nil)
		for _, at := range headerField().FindAllStringIndex(span.Of(r.Text), 3) {
			field := text.Span{Start: at[0], End: at[1]}.Shift(span.Start)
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

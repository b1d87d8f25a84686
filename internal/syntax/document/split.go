package document

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Split finds the documents of a YAML stream without parsing it, as kubectl does,
// so that one bad document hides no other. Markers and BOMs fall between the spans.
func Split(stream string) []text.Span { return split(stream, false) }

// SplitRendering is Split as Helm does it, which also cuts at a marker that is glued to the text after it.
func SplitRendering(stream string) []text.Span { return split(stream, true) }

func split(stream string, mayBeGlued bool) []text.Span {
	var parts []text.Span
	start := skipBOMs(stream, 0)
	// A dash is far rarer than a line break, so the search is for dashes.
	for at := range text.Occurrences(stream, "---") {
		lineStart := len(strings.TrimSuffix(stream[:at], text.BOM))
		after := at + len("---")
		isGlued := after < len(stream) && !text.Is(stream, after, text.Spaces+"#")
		if !text.StartsLine(stream, lineStart) || (isGlued && !mayBeGlued) {
			continue
		}
		if lineStart > start {
			parts = append(parts, text.Span{Start: start, End: lineStart})
		}
		start = after
		if end := text.Skip(stream, after, text.Blanks); text.EndsLine(stream, end) {
			start = skipBOMs(stream, end+breakLen(stream, end))
		}
	}
	if start < len(stream) {
		parts = append(parts, text.Span{Start: start, End: len(stream)})
	}
	return parts
}

func skipBOMs(s string, at int) int {
	return len(s) - len(strings.TrimLeft(s[at:], text.BOM))
}

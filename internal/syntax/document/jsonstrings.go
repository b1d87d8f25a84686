package document

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// OpensAsJSON reports whether s starts with a brace or a bracket.
func OpensAsJSON(s string) bool { return text.Is(s, text.Skip(s, 0, text.Spaces), "{[") }

// ParseJSON reads s if it is exactly one JSON value.
func ParseJSON(s string) *Document {
	if doc, err := Parse(s, JSON); err == nil && len(doc.Roots) == 1 {
		return doc
	}
	return nil
}

// JSONStrings finds the string tokens, with their quotes, in text that need not be valid JSON.
func JSONStrings(s string) []text.Span {
	var tokens []text.Span
	for at := 0; at < len(s); at++ {
		if s[at] != '"' {
			continue
		}
		start := at
		for at++; at < len(s) && s[at] != '"'; at++ {
			if s[at] == '\\' {
				at++
			}
		}
		tokens = append(tokens, text.Span{Start: start, End: min(at+1, len(s))})
	}
	return tokens
}

// BrokenStrings finds each run of white space with a raw line break inside a JSON string.
// It also returns s parsed with those runs as spaces, or nil if s has other faults too.
func BrokenStrings(s string) (gaps []text.Span, mended *Document) {
	if !OpensAsJSON(s) || !strings.ContainsAny(s, text.Breaks) {
		return nil, nil
	}
	var spaces []text.Edit
	for _, token := range JSONStrings(s) {
		for at := text.LineEnd(s[:token.End], token.Start); at < token.End; at = text.LineEnd(s[:token.End], at) {
			gap := text.Span{Start: text.SkipBack(s, at, text.Blanks), End: text.Skip(s, at, text.Spaces)}
			gaps = append(gaps, gap)
			spaces = append(spaces, text.Edit{Span: gap, Text: strings.Repeat(" ", gap.Len())})
			at = gap.End
		}
	}
	if len(gaps) == 0 {
		return nil, nil
	}
	return gaps, ParseJSON(text.Apply(s, spaces))
}

package pem

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// escapedBreaks are line breaks that were escaped once or twice and never expanded, longest first.
var escapedBreaks = [...]string{`\\r\\n`, `\r\n`, `\\n`, `\n`}

func expandBreaks(s string) string {
	for _, escape := range escapedBreaks {
		s = strings.ReplaceAll(s, escape, "\n")
	}
	return s
}

// trimGapLeft removes white space and escaped line breaks from the start of s, and says whether it met an escape.
func trimGapLeft(s string) (rest string, escaped bool) {
	return trimGap(s, strings.TrimLeftFunc, strings.CutPrefix)
}

// trimGapRight does the same at the end of s.
func trimGapRight(s string) (rest string, escaped bool) {
	return trimGap(s, strings.TrimRightFunc, strings.CutSuffix)
}

func trimGap(s string, trim func(string, func(rune) bool) string, cut func(s, affix string) (string, bool)) (rest string, escaped bool) {
	for found := true; found; escaped = escaped || found {
		s = trim(s, text.IsSpace)
		for _, escape := range escapedBreaks {
			s, found = cut(s, escape)
			if found {
				break
			}
		}
	}
	return s, escaped
}

package sieve

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// endsScalar reports whether a scalar can end at offset at.
func endsScalar(s string, at int) bool {
	next := text.Skip(s, at, text.Blanks)
	return text.EndsLine(s, next) || text.Is(s, next, `"',]}`) || next > at && s[next] == '#'
}

// leadIn returns the text that introduces a scalar at offset at: the end of its own line,
// or of the line above. ok is false if no scalar can start there.
func leadIn(s string, at int) (lead string, ok bool) {
	if text.Is(s, at-1, `"'`) {
		at--
	}
	end := text.SkipBack(s, at, text.Spaces)
	lead = s[max(end-reach, 0):end]
	lead = lead[text.LineStart(lead, len(lead)):]
	return lead, strings.HasSuffix(lead, ":") || hasProperties(lead)
}

// hasProperties reports whether a line ends in an anchor, a tag, a block header or a comment,
// any of which can stand between a key and its value.
func hasProperties(lead string) bool {
	word := lead[strings.LastIndexAny(lead, " \t[{,")+1:]
	return text.Is(word, 0, "&!|>") || strings.Contains(lead, "#")
}

func aliasKey(key string) bool {
	return text.Is(key[strings.LastIndexAny(key, " \t[{,")+1:], 0, "*")
}

// blockStart finds the first text of the block scalar whose header is at offset at.
func blockStart(s string, at int) (first int, ok bool) {
	end := text.Skip(s, text.Skip(s, at+1, "+-123456789"), text.Blanks)
	if !text.Is(s, at-1, text.Spaces) || !text.EndsLine(s, end) && s[end] != '#' {
		return 0, false
	}
	first = text.Skip(s, text.LineEnd(s[:min(end+reach, len(s))], end), text.Spaces)
	return first, first < len(s)
}

// column counts the spaces that indent the line of offset at.
func column(s string, at int) int {
	from := max(at-reach, 0)
	start := from + text.LineStart(s[from:], at-from)
	return text.Skip(s, start, " ") - start
}

// inLiteralBlock reports whether the line of offset at is surely the content of a | block:
// a less indented line above it ends in such a header, and no line on the way opens a quote.
func inLiteralBlock(s string, at int) bool {
	indent := column(s, at)
	above := s[max(at-4*reach, 0):at]
	for end := text.LineStart(above, len(above)); end > 0 && indent > 0; {
		end = text.SkipBack(above, end, text.Spaces)
		start := text.LineStart(above, end)
		line := above[start:end]
		if depth := text.Skip(line, 0, " "); depth < indent {
			header := strings.TrimRight(line, "+-")
			if (strings.HasSuffix(header, ": |") || strings.HasSuffix(header, "- |")) && !strings.ContainsAny(line, `"'#`) {
				return true
			}
			indent = depth
		}
		end = start
	}
	return false
}

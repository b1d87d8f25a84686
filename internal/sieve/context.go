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

// lineBefore is the part of a line that precedes offset at.
func lineBefore(s string, at int) string {
	line := s[max(at-reach, 0):at]
	return line[text.LineStart(line, len(line)):]
}

func lastWord(line string) string { return line[strings.LastIndexAny(line, " \t[{,")+1:] }

func wordAround(s string, at int) text.Span {
	word := text.Span{Start: at, End: at}
	for word.Start > 0 && at-word.Start < reach && !text.Is(s, word.Start-1, text.Spaces) {
		word.Start--
	}
	for word.End < len(s) && word.End-at < reach && !text.Is(s, word.End, text.Spaces) {
		word.End++
	}
	return word
}

// inCommentLine reports whether no key or value can start at offset at. A line that
// starts with # may be inside a string, so it must not have a quote that could close one.
func inCommentLine(s string, at int) bool {
	line := lineBefore(s, at)
	return len(line) < reach && text.Is(line, text.Skip(line, 0, text.Blanks), "#") && !strings.ContainsAny(line, `"'`)
}

// inSchemaPattern reports whether offset at is in the unquoted regular expression of a CRD, whose escapes are not YAML's.
func inSchemaPattern(s string, at int) bool {
	return strings.HasPrefix(strings.TrimLeft(lineBefore(s, at), " "), "pattern: ^")
}

// leadIn returns the text that introduces a scalar at offset at: the start of its own line,
// or the line above. ok is false if no mapping value can start there.
func leadIn(s string, at int) (lead string, ok bool) {
	if text.Is(s, at-1, `"'`) {
		at--
	}
	lead = lineBefore(s, text.SkipBack(s, at, text.Spaces))
	// An anchor, a tag, a block header or a comment can stand between a key and its value.
	afterComment := strings.Contains(lead, "#") && text.StartsLine(s, text.SkipBack(s, at, text.Blanks))
	return lead, strings.HasSuffix(lead, ":") || text.Is(lastWord(lead), 0, "&!|>") || afterComment
}

// blockStart finds the first text of the block scalar whose header is at offset at.
func blockStart(s string, at int) (first int, ok bool) {
	end := text.Skip(s, text.Skip(s, at+1, "+-123456789"), text.Blanks)
	if !text.Is(s, at-1, text.Spaces) || !text.EndsLine(s, end) && s[end] != '#' {
		return 0, false
	}
	if inCommentLine(s, at) {
		return 0, false
	}
	// In a wrapped rule such as "size(self) >", it is an operator.
	if before := text.SkipBack(s, at, text.Blanks); !text.StartsLine(s, before) && !text.Is(s, before-1, ":-") &&
		!text.Is(lastWord(lineBefore(s, before)), 0, "&!") {
		return 0, false
	}
	first = text.Skip(s, text.LineEnd(s[:min(end+reach, len(s))], end), text.Spaces)
	return first, first < len(s)
}

// anyBlockLine reports whether test holds for some line of the block whose header is at offset at.
// A line that could be another header counts too, so that no line is read for two of them.
func anyBlockLine(s string, at int, test func(line string) bool) bool {
	first, ok := blockStart(s, at)
	if !ok {
		return false
	}
	indent := column(s, first)
	if text.Is(s, text.Skip(s, at+1, "+-"), "123456789") {
		return true
	}
	for start := first; start < len(s) && column(s, start) >= indent; {
		end := text.LineEnd(s, start)
		line := s[start:end]
		if header := strings.TrimRight(line, "+- \t"); test(line) || text.Is(header, len(header)-1, "|>") && text.Is(header, len(header)-2, text.Blanks) {
			return true
		}
		start = text.Skip(s, end, text.Spaces)
	}
	return false
}

// column counts the spaces that indent the line of offset at.
func column(s string, at int) int {
	start := at - len(lineBefore(s, at))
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

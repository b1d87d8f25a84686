package text

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Sets of ASCII white space, for Skip, SkipBack and the strings package.
const (
	Blanks = " \t"
	Breaks = "\r\n"
	Spaces = Blanks + Breaks
)

// Skip returns the offset of the first byte from at on that is not in set.
func Skip(s string, at int, set string) int {
	for at < len(s) && Among(s[at], set) {
		at++
	}
	return at
}

// SkipBack returns the start of the run of bytes in set that ends at at.
func SkipBack(s string, at int, set string) int {
	for at > 0 && Among(s[at-1], set) {
		at--
	}
	return at
}

// Among reports whether c is in set. For short sets it beats a call into the strings package.
func Among(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

// Is reports whether s has a byte at offset at, and that byte is in set.
func Is(s string, at int, set string) bool { return at >= 0 && at < len(s) && Among(s[at], set) }

// LineStart is the start of the line that holds offset at.
func LineStart(s string, at int) int {
	for at > 0 && s[at-1] != '\n' && s[at-1] != '\r' {
		at--
	}
	return at
}

// LineEnd is the offset of the first line break from at on, or the length of s.
func LineEnd(s string, at int) int {
	for at < len(s) && s[at] != '\n' && s[at] != '\r' {
		at++
	}
	return at
}

// StartsLine reports whether offset at is the first of its line.
func StartsLine(s string, at int) bool { return at == 0 || Is(s, at-1, Breaks) }

// EndsLine reports whether a line break, or the end of s, is at offset at.
func EndsLine(s string, at int) bool { return at == len(s) || Is(s, at, Breaks) }

// Occurrences yields the offset of each needle in s.
func Occurrences(s, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(needle) {
			n := strings.Index(s[at:], needle)
			if n < 0 || !yield(at+n) {
				return
			}
			at += n
		}
	}
}

// Wrap cuts s into lines of width bytes, joined by separator.
func Wrap(s string, width int, separator string) string {
	var out strings.Builder
	for ; len(s) > width; s = s[width:] {
		out.WriteString(s[:width])
		out.WriteString(separator)
	}
	out.WriteString(s)
	return out.String()
}

// IsWrappedAt reports whether all lines but the last have the given width, and the last no more.
func IsWrappedAt(lines []string, width int) bool {
	last := len(lines) - 1
	return len(lines[last]) <= width && !slices.ContainsFunc(lines[:last], func(line string) bool { return len(line) != width })
}

// FirstRun is the first run of characters from set, of which s has at least one.
func FirstRun(s, set string) Span {
	start := strings.IndexAny(s, set)
	return Span{Start: start, End: len(s) - len(strings.TrimLeft(s[start:], set))}
}

// ContainsAny reports whether s has any of the needles.
func ContainsAny(s string, needles ...string) bool {
	return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(s, needle) })
}

// Pattern compiles a regular expression on first use, since most runs need none and start-up time counts.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Lines yields the lines that are not blank, without their indentation.
func Lines(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := Skip(s, 0, Spaces); at < len(s); {
			end := LineEnd(s, at)
			if !yield(s[at:end]) {
				return
			}
			at = Skip(s, end, Spaces)
		}
	}
}

// IsEscaped reports whether the byte at an offset is the second of a pair, as in $$.
func IsEscaped(s string, at int) bool { return (at-SkipBack(s, at, s[at:at+1]))%2 == 1 }

// EndsInAny reports whether s ends in one of some words, which spaces separate.
func EndsInAny(s, words string) bool {
	for word := range strings.FieldsSeq(words) {
		if strings.HasSuffix(s, word) {
			return true
		}
	}
	return false
}

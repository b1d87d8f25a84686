package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out control characters, invisible characters and invalid bytes,
// so that untrusted text stays on one line and cannot drive a terminal.
func Printable(s string) string {
	return Escape(s, unicode.IsPrint)
}

// Escape spells out invalid bytes, and each character that keep refuses, as Go would.
func Escape(s string, keep func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !keep(r) }) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case keep(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		s = s[size:]
	}
	return out.String()
}

// Inert breaks up what a GitHub Actions runner would take for a command in a line of output:
// "::" after leading white space, and "##[" anywhere.
func Inert(line string) string {
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		line = line[:len(line)-len(rest)] + `\` + rest
	}
	return strings.ReplaceAll(line, "##[", `##\[`)
}

// Count writes a number with its noun, such as "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// CutPunctuation parts a word of a sentence from the comma, colon or full stop after it.
func CutPunctuation(word string) (bare, punctuation string) {
	if len(word) > 1 && Is(word, len(word)-1, ".,:;") {
		return word[:len(word)-1], word[len(word)-1:]
	}
	return word, ""
}

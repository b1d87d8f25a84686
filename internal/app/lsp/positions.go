package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// encoding is the unit in which a client counts the characters of a line.
type encoding string

const (
	inUTF8  encoding = "utf-8"
	inUTF16 encoding = "utf-16"
)

// ruler converts between offsets and positions. Unlike in reports, a lone CR always ends a line, and a BOM takes a place.
type ruler struct {
	source   string
	encoding encoding
	starts   []int
}

func newRuler(source string, e encoding) *ruler {
	r := &ruler{source: source, encoding: e, starts: []int{0}}
	for at := text.LineEnd(source, 0); at < len(source); at = text.LineEnd(source, at) {
		if strings.HasPrefix(source[at:], "\r\n") {
			at++
		}
		at++
		r.starts = append(r.starts, at)
	}
	return r
}

func (r *ruler) units(c rune) int {
	if r.encoding == inUTF8 {
		return utf8.RuneLen(c)
	}
	return utf16.RuneLen(c)
}

func (r *ruler) position(offset int) position {
	offset = min(offset, len(r.source))
	p := position{Line: sort.SearchInts(r.starts, offset+1) - 1}
	// No position is inside a CRLF.
	for _, c := range strings.TrimSuffix(r.source[r.starts[p.Line]:offset], "\r") {
		p.Character += r.units(c)
	}
	return p
}

func (r *ruler) span(s text.Span) textRange { return textRange{r.position(s.Start), r.position(s.End)} }

// offset takes a position past the end of its line for that end.
func (r *ruler) offset(p position) int {
	if p.Line < 0 || p.Line >= len(r.starts) {
		return len(r.source)
	}
	start := r.starts[p.Line]
	line := r.source[start:text.LineEnd(r.source, start)]
	for at, c := range line {
		p.Character -= r.units(c)
		if p.Character < 0 {
			return start + at
		}
	}
	return start + len(line)
}

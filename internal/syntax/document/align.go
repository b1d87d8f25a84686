package document

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Alignment relates the offsets in a scalar's value to those in its source.
type Alignment struct {
	// Folds are the offsets of the spaces in the value that are line breaks in the source.
	Folds []int

	points []point // where the two stop moving in step
	end    int
	indent int // of a | block
}

type point struct{ value, source int }

// Align pairs a scalar's value with its source.
func (d *Document) Align(n *Node) *Alignment {
	content := d.Content(n)
	source, value := d.Source[:content.End], n.Value
	a := &Alignment{points: []point{{0, content.Start}}, end: content.End}
	if n.Style == Verbatim || n.binary {
		return a
	}
	if n.Style == Literal {
		a.indent = readBlock(d.Source, n.Span.Start, int(n.indent)).indent
	}
	for at, i := content.Start, 0; at < len(source) && i < len(value); {
		next, size, breaks := at+1, 1, 0
		switch {
		case n.Style == DoubleQuoted && source[at] == '\\':
			next, size = alignEscape(source, at, value[i:])
		case n.Style == SingleQuoted && source[at] == '\'':
			next = at + 2
		case spaceOrEnd(source, at) && d.Format.IsYAML():
			next, breaks = skipSpace(source, at)
			size = next - at
			if breaks > 0 && n.Style == DoubleQuoted {
				size = max(breaks-1, 1)
			} else if breaks > 0 {
				end, _ := skipSpace(value, i)
				size = end - i
			}
		}
		size = min(size, len(value)-i)
		if breaks == 1 && size > 0 && i > 0 && strings.Trim(value[i:i+size], text.Blanks) == "" {
			a.Folds = append(a.Folds, i+size-1)
		}
		if next-at != size {
			a.points = append(a.points, point{i + size, next})
		}
		at, i = next, i+size
	}
	return a
}

// alignEscape gives the end of the escape at offset at, and the bytes of value that it stands for.
func alignEscape(source string, at int, value string) (end, size int) {
	if breakLen(source, at+1) > 0 {
		end, breaks := skipSpace(source, at+1)
		return end, breaks - 1
	}
	r, size := utf8.DecodeRuneInString(value)
	switch {
	case text.Is(source, at+1, "x"):
		return at + 4, size
	case text.Is(source, at+1, "u") && r > 0xffff:
		return at + 12, size // a surrogate pair
	case text.Is(source, at+1, "u"):
		return at + 6, size
	case text.Is(source, at+1, "U"):
		return at + 10, size
	}
	return at + 2, size
}

// Source is the part of the source that spells a part of the value.
func (a *Alignment) Source(span text.Span) text.Span {
	start := a.offset(span.Start)
	return text.Span{Start: start, End: max(start, a.offset(span.End))}
}

func (a *Alignment) offset(inValue int) int {
	i := sort.Search(len(a.points), func(i int) bool { return a.points[i].value > inValue })
	limit := a.end
	if i < len(a.points) {
		limit = min(limit, a.points[i].source)
	}
	return min(a.points[i-1].source+inValue-a.points[i-1].value, limit)
}

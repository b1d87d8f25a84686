package text

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// Position is a line and a column, both from 1. Column counts characters, and Byte is the same in bytes.
type Position struct{ Line, Column, Byte int }

// stride bounds the bytes counted for one column, so that many findings on one long line stay cheap.
const stride = 512

// Index finds the line and column of an offset.
type Index struct {
	source string
	starts []int
	runes  []int // runes[i] is the number of characters before byte i*stride
}

// NewIndex indexes source. A leading BOM takes no column.
func NewIndex(source string) *Index {
	index := &Index{source: source, starts: []int{len(source) - len(strings.TrimPrefix(source, BOM))}}
	separator := byte('\n')
	if !strings.Contains(source, "\n") {
		separator = '\r'
	}
	for at := 0; ; {
		n := strings.IndexByte(source[at:], separator)
		if n < 0 {
			return index
		}
		at += n + 1
		index.starts = append(index.starts, at)
	}
}

// Position locates offset.
func (x *Index) Position(offset int) Position {
	offset = max(offset, x.starts[0])
	line := sort.SearchInts(x.starts, offset+1)
	start := x.starts[line-1]
	if offset-start <= stride {
		return Position{line, countRunes(x.source[start:offset]) + 1, offset - start + 1}
	}
	return Position{line, x.runesBefore(offset) - x.runesBefore(start) + 1, offset - start + 1}
}

// Line is the span of a line without its line break.
func (x *Index) Line(line int) Span {
	start, end := x.starts[line-1], len(x.source)
	if line < len(x.starts) {
		end = x.starts[line] - 1
		if end > start && x.source[end-1:end+1] == "\r\n" {
			end--
		}
	}
	return Span{start, end}
}

func (x *Index) runesBefore(offset int) int {
	if x.runes == nil {
		x.runes = []int{0}
	}
	for n := len(x.runes); n <= offset/stride; n++ {
		x.runes = append(x.runes, x.runes[n-1]+countRunes(x.source[(n-1)*stride:n*stride]))
	}
	return x.runes[offset/stride] + countRunes(x.source[offset-offset%stride:offset])
}

// countRunes counts first bytes, so it may be given a slice that cuts a character.
func countRunes(s string) int {
	n := 0
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}

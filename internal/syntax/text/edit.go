// Package text holds byte ranges, edits to them, and the line and column of an offset.
package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// BOM is the byte order mark as UTF-8.
const BOM = "\ufeff"

// Span is a half-open byte range.
type Span struct{ Start, End int }

// Len is the number of bytes in the span.
func (s Span) Len() int { return s.End - s.Start }

// Of returns the part of source that the span covers.
func (s Span) Of(source string) string { return source[s.Start:s.End] }

// Shift moves the span by n bytes.
func (s Span) Shift(n int) Span { return Span{s.Start + n, s.End + n} }

// Holds reports whether the byte at offset is in the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Whole is the span of all of s.
func Whole(s string) Span { return Span{End: len(s)} }

// Merge sorts spans in place and joins those that touch.
func Merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// From drops the sorted, disjoint spans that end at or before offset.
func From(spans []Span, offset int) []Span {
	i, _ := slices.BinarySearchFunc(spans, offset+1, func(s Span, end int) int { return cmp.Compare(s.End, end) })
	return spans[i:]
}

// Edit replaces a span with new text.
type Edit struct {
	Span
	Text string
}

// Replace makes the edit that puts with in place of the bytes from start to end.
func Replace(start, end int, with string) Edit { return Edit{Span{start, end}, with} }

// Narrow leaves out the bytes that the edit would write again as they are. It cuts no character and no CRLF in two.
func (e Edit) Narrow(source string) Edit {
	old := e.Of(source)
	same := func(n int) bool { return n < len(old) && n < len(e.Text) }
	head := 0
	for same(head) && old[head] == e.Text[head] {
		head++
	}
	for head > 0 && (splits(old, head) || splits(e.Text, head)) {
		head--
	}
	tail := 0
	for same(head+tail) && old[len(old)-1-tail] == e.Text[len(e.Text)-1-tail] {
		tail++
	}
	for tail > 0 && (splits(old, len(old)-tail) || splits(e.Text, len(e.Text)-tail)) {
		tail--
	}
	return Replace(e.Start+head, e.End-tail, e.Text[head:len(e.Text)-tail])
}

func splits(s string, at int) bool {
	return at < len(s) && (!utf8.RuneStart(s[at]) || (s[at] == '\n' && Is(s, at-1, "\r")))
}

// Apply makes edits, which must be in order and must not overlap.
func Apply(source string, edits []Edit) string {
	var out strings.Builder
	size := len(source)
	for _, e := range edits {
		size += len(e.Text) - e.Len()
	}
	out.Grow(size)
	done := 0
	for _, e := range edits {
		out.WriteString(source[done:e.Start])
		out.WriteString(e.Text)
		done = e.End
	}
	out.WriteString(source[done:])
	return out.String()
}

// Compose returns the edits that do what first and then second do.
// middle is the text between the two steps, to which second refers.
func Compose(first, second []Edit, middle string) []Edit {
	touched := make([]Span, 0, len(first)+len(second))
	growth := 0
	for _, e := range first {
		touched = append(touched, Span{e.Start + growth, e.Start + growth + len(e.Text)})
		growth += len(e.Text) - e.Len()
	}
	for _, e := range second {
		touched = append(touched, e.Span)
	}
	var composed []Edit
	growth = 0
	for _, region := range Merge(touched) {
		start := region.Start - growth
		for ; len(first) > 0 && first[0].Start+growth <= region.End; first = first[1:] {
			growth += len(first[0].Text) - first[0].Len()
		}
		var inside []Edit
		for ; len(second) > 0 && second[0].Start <= region.End; second = second[1:] {
			inside = append(inside, Edit{second[0].Shift(-region.Start), second[0].Text})
		}
		composed = append(composed, Replace(start, region.End-growth, Apply(region.Of(middle), inside)))
	}
	return composed
}

// Covers reports whether one of the sorted, disjoint spans holds offset.
func Covers(spans []Span, offset int) bool {
	spans = From(spans, offset)
	return len(spans) > 0 && spans[0].Holds(offset)
}

// Subtract takes some spans out of others. Both are sorted and disjoint.
func Subtract(spans, others []Span) []Span {
	var left []Span
	for _, span := range spans {
		for _, other := range From(others, span.Start) {
			if other.Start >= span.End {
				break
			}
			if other.Start > span.Start {
				left = append(left, Span{span.Start, other.Start})
			}
			span.Start = other.End
		}
		if span.Len() > 0 {
			left = append(left, span)
		}
	}
	return left
}

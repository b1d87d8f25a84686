package helm

import (
	"encoding/base64"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// An origin stops at an action with more calls than this, or that printed more and changed more than white space.
const (
	maxAlignedCalls = 8
	maxDecodedBytes = 64 << 10
)

// run is a span of what an action printed that stands, byte for byte, for the included output from offset inner on.
type run struct {
	text.Span
	inner int
}

func runsFrom(runs []run, inner int) []run {
	return runs[sort.Search(len(runs), func(i int) bool { return runs[i].inner+runs[i].Len() > inner }):]
}

// view is a printed text with an encoding undone.
type view struct {
	text string
	// starts holds the printed offset of each byte and of the end. It is nil if no encoding was undone.
	starts []int
}

func (v view) printedAt(offset int) int {
	if v.starts == nil {
		return offset
	}
	return v.starts[offset]
}

// align finds an included output in what its action printed. The runs are in order on both sides.
func align(inner, printed string) []run {
	v := view{text: printed}
	runs := v.find(inner)
	for _, decode := range []func(view) (view, bool){view.unquoted, view.decoded} {
		if runs != nil {
			break
		}
		if next, ok := decode(v); ok {
			v = next
			runs = v.find(inner)
		}
	}
	return runs
}

func (v view) unquoted() (view, bool) {
	at := text.Skip(v.text, 0, text.Spaces)
	if !text.Is(v.text, at, `"`) {
		return v, false
	}
	var content []byte
	var starts []int
	for at++; !text.Is(v.text, at, `"`); {
		r, isRune, rest, err := strconv.UnquoteChar(v.text[at:], '"')
		if err != nil {
			return v, false
		}
		char := []byte{byte(r)}
		if isRune {
			char = []byte(string(r))
		}
		next := len(v.text) - len(rest)
		for i := range char {
			starts = append(starts, min(at+i, next))
		}
		content = append(content, char...)
		at = next
	}
	return view{string(content), append(starts, at)}, true
}

func (v view) decoded() (view, bool) {
	const around = text.Spaces + `"'`
	start := text.Skip(v.text, 0, around)
	encoded := strings.Trim(v.text, around)
	content, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return v, false
	}
	starts := make([]int, 0, len(content)+1)
	for i := range content {
		starts = append(starts, v.printedAt(start+i*4/3))
	}
	return view{string(content), append(starts, v.printedAt(start+len(encoded)))}, true
}

// find matches all of inner but its white space, which must be in the view just once.
func (v view) find(inner string) []run {
	wanted, _ := solid(inner)
	have, offsets := solid(v.text)
	first := strings.Index(have, wanted)
	if wanted == "" || first < 0 || strings.Contains(have[first+1:], wanted) {
		return nil
	}
	start := int(offsets[first])
	innerStart := skipFiller(inner, 0)
	// The white space before the first match is paired backward, and all else forward.
	for start > 0 && innerStart > 0 && v.text[start-1] == inner[innerStart-1] {
		start--
		innerStart--
	}
	return v.pair(start, inner, innerStart)
}

// pair walks both texts from places that match, and passes over the filler that only one has.
func (v view) pair(at int, inner string, innerAt int) []run {
	var runs []run
	for at < len(v.text) && innerAt < len(inner) {
		switch {
		case strings.HasPrefix(inner[innerAt:], noValue) && !strings.HasPrefix(v.text[at:], noValue):
			innerAt += len(noValue)
		case v.text[at] == inner[innerAt]:
			runs = addByte(runs, text.Span{Start: v.printedAt(at), End: v.printedAt(at + 1)}, innerAt)
			at++
			innerAt++
		case text.Is(v.text, at, text.Spaces):
			at++
		default:
			innerAt++
		}
	}
	return slices.Clip(runs)
}

// addByte notes that each byte of a printed span stands for one inner byte.
func addByte(runs []run, printed text.Span, inner int) []run {
	for at := printed.Start; at < printed.End; at++ {
		last := len(runs) - 1
		if last >= 0 && runs[last].End == at && runs[last].inner+runs[last].Len() == inner {
			runs[last].End++
		} else {
			runs = append(runs, run{text.Span{Start: at, End: at + 1}, inner})
		}
	}
	return runs
}

// solid drops the filler from s, and tells where each other byte was.
func solid(s string) (string, []int32) {
	kept, offsets := make([]byte, 0, len(s)), make([]int32, 0, len(s))
	for at := skipFiller(s, 0); at < len(s); at = skipFiller(s, at+1) {
		kept = append(kept, s[at])
		offsets = append(offsets, int32(at))
	}
	return string(kept), offsets
}

// skipFiller passes over white space and noValue.
func skipFiller(s string, at int) int {
	at = text.Skip(s, at, text.Spaces)
	for strings.HasPrefix(s[at:], noValue) {
		at = text.Skip(s, at+len(noValue), text.Spaces)
	}
	return at
}

func isBlank(s string) bool { return text.Skip(s, 0, text.Spaces) == len(s) }

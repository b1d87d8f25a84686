package helm

import (
	"slices"
	"sort"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// noValue is what text/template prints for nil. Helm removes it from the output of a file and of tpl.
const noValue = "<no value>"

// output is what one run of a program wrote.
type output struct {
	text string
	// pieces cover text, in order.
	pieces []piece
	gaps   []gap
	// parts counts the pieces with those of all included outputs.
	parts    int
	isHidden bool
}

// piece is what one site wrote at one time.
type piece struct {
	text.Span
	site *site
	// skipped is how much of a literal text comes before the piece.
	skipped int
	// included is what the action's calls rendered.
	included []*output
}

func (s *site) isText() bool { return s.node.Type() == parse.NodeText }

func (o *output) addGap(span text.Span, cause Cause) {
	if cause != 0 {
		o.gaps = append(o.gaps, gap{span, cause})
	}
}

// dropNoValue removes each noValue, and moves the pieces and gaps to match.
func (o *output) dropNoValue() {
	var cuts []text.Span
	for at := range text.Occurrences(o.text, noValue) {
		cuts = append(cuts, text.Span{Start: at, End: at + len(noValue)})
	}
	if cuts == nil {
		return
	}
	var pieces []piece
	for _, whole := range o.pieces {
		pieces = append(pieces, whole.splitAt(cuts)...)
	}
	for i := range pieces {
		pieces[i].Span = afterCuts(pieces[i].Span, cuts)
	}
	for i := range o.gaps {
		o.gaps[i].Span = afterCuts(o.gaps[i].Span, cuts)
	}
	o.pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.Len() <= 0 })
	o.text = strings.ReplaceAll(o.text, noValue, "")
}

// splitAt starts a new piece of literal text after each cut, so that each is one stretch of its file.
func (p piece) splitAt(cuts []text.Span) []piece {
	var parts []piece
	for _, cut := range text.From(cuts, p.Start) {
		if !p.site.isText() || cut.End >= p.End {
			break
		}
		before := p
		before.End = cut.End
		parts = append(parts, before)
		p.skipped += cut.End - p.Start
		p.Start = cut.End
	}
	return append(parts, p)
}

func afterCuts(span text.Span, cuts []text.Span) text.Span {
	move := func(offset int) int {
		passed := sort.Search(len(cuts), func(i int) bool { return cuts[i].End > offset })
		if passed < len(cuts) {
			offset = min(offset, cuts[passed].Start)
		}
		return offset - passed*len(noValue)
	}
	return text.Span{Start: move(span.Start), End: move(span.End)}
}

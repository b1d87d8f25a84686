package helm

import (
	"slices"
	"sort"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Origin is where some output comes from.
type Origin struct {
	// File is a path for Source. In an archive it leads through that, as "charts/x-1.0.0.tgz/templates/a.yaml".
	File string
	// Span is the very byte of literal text, or an action from {{ to }}.
	Span     text.Span
	IsAction bool
	// Callers are the including actions, the innermost first.
	Callers []Origin
}

// segment is a stretch of output with one innermost site.
type segment struct {
	text.Span
	site *site
	// skipped is how much of a literal text comes before the segment.
	skipped int
	callers *caller
}

type caller struct {
	site  *site
	outer *caller
}

// Origin tells where a byte of Text comes from. It steps into an include, a template or a tpl of one of the chart's files
// if the action printed that output with other white space, in quotes or in base64. Else it stops at the action.
// An offset outside Text counts as the nearest byte.
func (r *Rendered) Origin(offset int) Origin {
	pieces := r.output.pieces
	if len(pieces) == 0 {
		return Origin{File: r.path}
	}
	offset = min(max(offset, 0), len(r.output.text)-1)
	segments := r.segmentsOf(sort.Search(len(pieces), func(i int) bool { return pieces[i].End > offset }))
	found := segmentsFrom(segments, offset)[0]
	return found.origin(offset - found.Start)
}

func (r *Rendered) segmentsOf(piece int) []segment {
	return r.segments.Get(piece, func() []segment { return r.output.segmentsOf(r.output.pieces[piece], nil) })
}

func segmentsFrom(segments []segment, offset int) []segment {
	return segments[sort.Search(len(segments), func(i int) bool { return segments[i].End > offset }):]
}

func (s segment) origin(offset int) Origin {
	origin := s.site.origin(s.skipped + offset)
	for c := s.callers; c != nil; c = c.outer {
		origin.Callers = append(origin.Callers, c.site.origin(0))
	}
	return origin
}

func (s *site) origin(offset int) Origin {
	if s.isText() {
		start := int(s.node.Position()) + offset
		return Origin{File: s.file.path, Span: text.Span{Start: start, End: start + 1}}
	}
	s.findSpan.Do(func() { s.span = actionAround(s.file.source, s.node.Position()) })
	return Origin{File: s.file.path, Span: s.span, IsAction: true}
}

// segmentsOf covers one piece with segments.
func (o *output) segmentsOf(p piece, callers *caller) []segment {
	var inner []segment
	for _, included := range p.included {
		inner = append(inner, included.segmentsIn(p.Of(o.text), &caller{p.site, callers})...)
	}
	slices.SortStableFunc(inner, func(a, b segment) int { return a.Start - b.Start })
	var segments []segment
	at := p.Start
	fillTo := func(end int) {
		if gap := (text.Span{Start: at, End: end}); gap.Len() > 0 {
			segments = append(segments, segment{gap, p.site, p.skipped, callers})
		}
	}
	for _, s := range inner {
		s.Span = s.Shift(p.Start)
		if s.Start >= at {
			fillTo(s.Start)
			segments = append(segments, s)
			at = s.End
		}
	}
	fillTo(p.End)
	return segments
}

// segmentsIn places the segments of o in what its caller printed. It is nil if o cannot be found there.
func (o *output) segmentsIn(printed string, callers *caller) []segment {
	runs := align(o.text, printed)
	if runs == nil {
		return nil
	}
	var placed []segment
	for _, p := range o.pieces {
		for _, s := range o.segmentsOf(p, callers) {
			placed = s.place(runs, placed)
		}
	}
	return placed
}

// place appends the parts of s that the runs show. An action's stay one segment.
func (s segment) place(runs []run, placed []segment) []segment {
	first := len(placed)
	for _, r := range runsFrom(runs, s.Start) {
		if r.inner >= s.End {
			break
		}
		start := max(s.Start, r.inner)
		end := min(s.End, r.inner+r.Len())
		part := s
		part.Span = text.Span{Start: start, End: end}.Shift(r.Start - r.inner)
		part.skipped += start - s.Start
		if len(placed) > first && !s.site.isText() {
			placed[first].End = part.End
		} else {
			placed = append(placed, part)
		}
	}
	return placed
}

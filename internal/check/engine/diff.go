package engine

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Change is what happens to a line, as a unified diff marks it.
type Change byte

// The changes.
const (
	Kept    Change = ' '
	Removed Change = '-'
	Added   Change = '+'
)

// Line is one of a diff, with its line break, and with its secrets masked.
type Line struct {
	Change Change
	Text   string
	Masked bool
}

// Hunk is lines in a row. The numbers of its first line count from 1.
type Hunk struct {
	OldStart, NewStart int
	Lines              []Line
}

// maxContext is the number of lines that a diff shows around a change.
const maxContext = 3

// differ makes the hunks of one file.
type differ struct {
	before, after string
	was, now      *redact.Mask
}

// Diff shows the repair of a file, whose own text does not count.
func (repair *Repair) Diff(file value.File, s *schema.Schema, showSecrets bool) []Hunk {
	before, after := file, file
	before.Text, after.Text = repair.Old, repair.New
	d := differ{before.Text, after.Text, &redact.Mask{}, &redact.Mask{}}
	regions := regionsOf(before.Text, repair.edits)
	if !showSecrets {
		var shown, added []text.Span
		for _, r := range regions {
			shown = append(shown, d.context(r.old, false))
			added = append(added, r.repaired)
		}
		d.was, d.now = maskAt(&before, s, shown), maskAt(&after, s, added)
	}
	for i, r := range regions {
		// Masked lines are added only in place of some text, which is then masked too.
		if trimmed := r.trim(d.before, d.after); !d.now.Touches(trimmed.repaired) || strings.TrimSpace(trimmed.old.Of(d.before)) != "" {
			regions[i] = trimmed
		}
	}
	// With less context the patch may be free of masks, and so apply.
	if hunks := d.hunks(regions, true); !slices.ContainsFunc(hunks, Hunk.isMasked) {
		return hunks
	}
	return d.hunks(regions, false)
}

func (h Hunk) isMasked() bool {
	return slices.ContainsFunc(h.Lines, func(l Line) bool { return l.Masked })
}

// context widens some lines. With shy set it stops at masks, but takes one line below, which git apply needs.
// It then takes no more above than below, which patch would read as the end of the file.
func (d differ) context(lines text.Span, shy bool) text.Span {
	masked := func(line text.Span) bool { return shy && d.was.Render(d.before, line) != line.Of(d.before) }
	for n := range maxContext {
		below := text.Span{Start: lines.End, End: nextLine(d.before, lines.End)}
		if n > 0 && masked(below) {
			break
		}
		lines.End = below.End
		if above := (text.Span{Start: previousLine(d.before, lines.Start), End: lines.Start}); !masked(above) {
			lines.Start = above.Start
		}
	}
	return lines
}

func (d differ) hunks(regions []region, shy bool) []Hunk {
	var hunks []Hunk
	first, counted, growth := 1, 0, 0
	done, end := 0, -1 // of the last change, and of its context
	keep := func(to int) {
		last := &hunks[len(hunks)-1]
		last.Lines = append(last.Lines, render(d.was, Kept, d.before, text.Span{Start: done, End: to})...)
	}
	for _, r := range regions {
		around := d.context(r.old, shy)
		if around.Start > end {
			if len(hunks) > 0 {
				keep(end)
			}
			first += strings.Count(d.before[counted:around.Start], "\n")
			counted = around.Start
			hunks = append(hunks, Hunk{OldStart: first, NewStart: first + growth})
			done = around.Start
		}
		keep(r.old.Start)
		removed, added := d.change(r)
		hunks[len(hunks)-1].Lines = append(hunks[len(hunks)-1].Lines, slices.Concat(removed, added)...)
		growth += len(added) - len(removed)
		done, end = r.old.End, around.End
	}
	keep(end)
	return hunks
}

// change masks on both sides what is secret on one. And a patch that could remove its old lines would write the dots.
func (d differ) change(r region) (removed, added []Line) {
	removed, added = render(d.was, Removed, d.before, r.old), render(d.now, Added, d.after, r.repaired)
	wasMasked, isMasked := Hunk{Lines: removed}.isMasked(), Hunk{Lines: added}.isMasked()
	if isMasked && !wasMasked {
		removed = render(redact.Hide(r.old), Removed, d.before, r.old)
	} else if wasMasked && !isMasked && !d.now.Touches(r.repaired) {
		added = render(redact.Hide(r.repaired), Added, d.after, r.repaired)
	}
	return removed, added
}

func render(mask *redact.Mask, change Change, source string, span text.Span) []Line {
	var lines []Line
	for at := span.Start; at < span.End; {
		line := text.Span{Start: at, End: min(nextLine(source, at), span.End)}
		shown := mask.Render(source, line)
		lines = append(lines, Line{change, shown, shown != line.Of(source)})
		at = line.End
	}
	return lines
}

// maskAt judges each document that reaches into the spans, even one that the prefilter holds back.
func maskAt(file *value.File, s *schema.Schema, spans []text.Span) *redact.Mask {
	var masks []*redact.Mask
	root := value.Open(file, s)
	spans = text.Merge(spans)
	for d := range root.Documents(func(string) bool { return true }) {
		near := text.From(spans, d.Span.Start-1)
		if (d.Template != nil || (len(near) > 0 && near[0].Start <= d.Span.End)) && !root.IsSecondReading(d) {
			masks = append(masks, (&redact.Judge{}).Document(d))
		}
	}
	if masks == nil {
		masks = append(masks, redact.Hide(text.Whole(file.Text))) // a helper has no documents
	}
	return redact.Join(masks).Showing(codeOf(file), text.Whole(file.Text))
}

// codeOf is empty for a file that is no chart's template.
func codeOf(file *value.File) redact.Code {
	if file.Part != value.ChartTemplate {
		return nil
	}
	return redact.CodeOf(file.Text)
}

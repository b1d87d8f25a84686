package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Text writes the report for people.
func Text(w io.Writer, result *scan.Result, options Options) error {
	p := newPrinter(w, options.Color)
	listed := 0
	for i := range result.Findings {
		if f := &result.Findings[i]; f.Severity > rules.Note || options.Verbose {
			p.finding(f)
			listed++
		}
	}
	p.skips(result, options.Verbose)
	if options.Verbose {
		for _, input := range result.Unprobed {
			p.line(piece{bold, input.Path + ": "}, piece{cyan, "not probed"}, piece{plain, ": " + input.Input + ": " + input.Reason})
		}
	}
	for _, repair := range result.Repairs {
		if !options.DryRun {
			p.line(piece{bold, repair.File + ": "}, piece{green, "fixed " + text.Count(repair.Fixed, "finding")})
		}
	}
	p.summary(result, options)
	if listed >= longReport {
		p.line(piece{plain, "Run manifest-guard --statistics for a count by rule."})
	}
	return p.Flush()
}

func (p printer) skips(result *scan.Result, all bool) {
	for _, skip := range result.Skipped {
		if all || skip.Always {
			p.line(piece{bold, skip.Path + ": "}, piece{cyan, "skipped"}, piece{plain, ": " + skip.Reason})
		}
	}
}

func (p printer) finding(f *engine.Diagnostic) {
	colour := severityStyle(f.Severity)
	p.line(
		piece{bold, fmt.Sprintf("%s:%d:%d: ", f.File, f.Start.Line, f.Start.Column)},
		piece{colour, fmt.Sprintf("%s[%s]", f.Severity, f.Key.Rule)},
		piece{bold, ": " + f.Headline},
	)
	number := fmt.Sprintf("%5d", f.Start.Line)
	margin := strings.Repeat(" ", len(number))
	before, marked, after := Visible(f.Excerpt)
	p.line(piece{blue, number + " │ "}, piece{plain, before}, piece{colour, marked}, piece{plain, after})
	p.line(piece{blue, margin + " │ "}, piece{plain, strings.Repeat(" ", cells(before))}, piece{colour, strings.Repeat("^", cells(marked))})
	p.line(piece{blue, margin + " = "}, piece{plain, f.Consequence})
	p.line(piece{blue, margin + " = "}, piece{plain, f.Advice()})
	if context := f.Context(); context != "" {
		p.line(piece{blue, margin + " = "}, piece{plain, context})
	}
	if f.Command != "" {
		p.line(piece{blue, margin + " = "}, piece{plain, f.Demonstration()})
	}
	p.line()
}

var tabs, blanks = strings.NewReplacer("\t", "→"), strings.NewReplacer("\t", "→", " ", "·")

// Visible shows the white space that is at fault or ends the line, and spells out what cannot be printed.
func Visible(e redact.Excerpt) (before, marked, after string) {
	marked = tabs.Replace(e.Marked)
	if strings.Trim(e.Marked, text.Blanks) == "" {
		marked = blanks.Replace(e.Marked)
	}
	after = strings.TrimRight(e.After, text.Blanks)
	after = tabs.Replace(after) + blanks.Replace(e.After[len(after):])
	switch {
	case !e.EndsLine:
		after += "…"
	case marked == "" && after == "":
		marked = "↵"
	}
	if marked == "" {
		first := []rune(after)[:1]
		marked = string(first)
		after = strings.TrimPrefix(after, string(first))
	}
	return text.Printable(tabs.Replace(e.Before)), text.Printable(marked), after
}

// cells is the width of s in a terminal.
func cells(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

func (p printer) summary(result *scan.Result, options Options) {
	s := Summarise(result, options)
	var counts []string
	count := func(n int, words string) {
		if n > 0 {
			counts = append(counts, words)
		}
	}
	count(s.Errors, text.Count(s.Errors, "error"))
	count(s.Warnings, text.Count(s.Warnings, "warning"))
	colour := yellow
	switch {
	case len(result.Errors) > 0:
		colour, counts = red, append(counts, "the run is incomplete")
	case s.Errors > 0:
		colour = red
	case s.Warnings == 0:
		colour, counts = green, []string{"no errors or warnings"}
	}
	counts = append(counts, s.Asides(result)...)
	hint := ""
	unlisted := s.Notes+s.Unprobed > 0 || slices.ContainsFunc(result.Skipped, func(skip deploy.Gap) bool { return !skip.Always })
	if unlisted && !options.Verbose {
		hint = " --verbose lists notes and skipped files."
	}
	p.line(piece{colour, "Checked " + text.Count(s.Files, "file") + ": " + strings.Join(counts, ", ") + "."}, piece{faint, hint})
	if options.Fixing && s.Safe > 0 {
		return // they are in the index or could not be written, and the caller says what to do
	}
	switch {
	case s.Safe > 0 && s.Unsafe > 0:
		p.line(piece{plain, fmt.Sprintf("--fix repairs %d, and --fix --unsafe-fixes %d more. --diff shows the changes.", s.Safe, s.Unsafe)})
	case s.Safe > 0:
		p.line(piece{plain, fmt.Sprintf("--fix repairs %d. --diff shows the changes.", s.Safe)})
	case s.Unsafe > 0:
		p.line(piece{plain, fmt.Sprintf("--fix --unsafe-fixes repairs %d, which changes what consumers receive.", s.Unsafe)})
	}
}

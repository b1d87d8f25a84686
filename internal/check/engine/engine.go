// Package engine checks the text of one file, honours its ignore comments, and makes verified fixes.
// It does no I/O, and no secret leaves it except in the repaired text and in a finding's edit.
package engine

import (
	"cmp"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Engine holds what all files share. It is safe for concurrent use.
type Engine struct {
	rules  []*rules.Rule
	schema *schema.Schema
}

// New makes an engine that knows what the schema does.
func New(s *schema.Schema) *Engine { return &Engine{rules: rules.All(), schema: s} }

// Options say how to check one file.
type Options struct {
	// Fix is the riskiest grade of fix to make.
	Fix rules.Fix
	// Severities replace those of the rules that they name.
	Severities map[string]rules.Severity
	// Old counts the findings to leave out, and to leave unfixed.
	Old map[Identity]int
	// Lock says why the file may not be edited, if it may not.
	Lock error
	// Around answers the rules' questions about other files. Without it they are only noted.
	Around set.Surroundings
	// Traced are the findings in a chart's renderings whose cause is in this file.
	Traced []Finding
	// Piped says that the text is what some tool has printed.
	Piped bool
	// Now is when certificates have to be valid.
	Now time.Time

	ShowSecrets bool
	Diff        bool // fill Result.Diff
	Inspect     bool // fill Result.Values
	Editing     bool // fill Finding.Ignore

	unfiltered bool // parse every document
}

// Result is the outcome for one file.
type Result struct {
	// Findings are those that are left, in order of position in the repaired text.
	Findings []Finding
	Skips    []Skip
	// Unread says that nothing in the file could be checked.
	Unread bool
	// Encrypted counts the values that could not be checked for that reason.
	Encrypted int
	Values    []Inspection
	// Set has what the repaired text tells its sets, and asks of them.
	Set set.View

	Fixed int
	// Repaired is the whole new text if Fixed is not 0. It is not masked.
	Repaired string
	Diff     []Hunk
}

// maxRounds is enough for a fault in each layer, each uncovering the next.
const maxRounds = 32

// Check checks a file, and repairs its text if the options ask for that.
func (e *Engine) Check(file value.File, options Options) *Result {
	lock, err := decode(&file)
	if err != nil {
		return &Result{Unread: true, Skips: []Skip{{Reason: err.Error()}}}
	}
	file.Bare = options.Inspect && len(file.Uses) == 0 && !value.Selects(file.Name) && value.IsBare(file.Text)
	options.Lock = cmp.Or(options.Lock, lock)
	original, fixed, mended := file, 0, map[Key]bool{}
	traced := options.Traced
	var edits []text.Edit
	view := set.View{Around: options.Around}
	for range maxRounds {
		p := e.run(file, options, view, mended)
		view = p.Set.Again()
		if len(p.edits) == 0 {
			if fixed > 0 {
				p.Fixed, p.Repaired = fixed, file.Text
			}
			if fixed > 0 && options.Diff {
				p.Diff = e.diff(original, file, edits, options.ShowSecrets)
			}
			return p.Result
		}
		fixed += p.Fixed
		if options.Diff {
			edits = text.Compose(edits, p.edits, file.Text)
		}
		file.Text = text.Apply(file.Text, p.edits)
		options.Traced = followTraced(p.traced, p.edits)
	}
	options.Lock, options.Traced = errUnsettled, traced
	return e.run(original, options, view, nil).Result
}

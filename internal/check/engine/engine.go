// Package engine runs the rules on one file, honours its ignore comments, and verifies fixes.
// It does no I/O, and no secret leaves it except in edits.
package engine

import (
	"cmp"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Options say how to check one file.
type Options struct {
	Schema *schema.Schema
	// Fix is the riskiest grade of fix to make.
	Fix rules.Fix
	// Severities replace those of the rules that they name.
	Severities map[string]rules.Severity
	// Hidden counts the diagnostics to leave out, and to leave unfixed.
	Hidden map[Identity]int
	// Lock says why the file may not be edited, if it may not.
	Lock error
	// Prove says why the file may not get a new text, by what else is built from it. It may be nil.
	Prove func(edited string, rule *rules.Rule) error
	// Rebuild says the same by the units of kustomize and Flux, and whether they then apply all their patches. It may be nil.
	Rebuild func(edited string) (appliesAll bool, err error)
	// Repair has the fixes of earlier rounds. It may be nil.
	Repair *Repair

	// Deployed, StringDefault and Substituted are for the rules.
	Deployed      *deploy.File
	StringDefault func(value text.Span, keys []string) (deploy.Place, bool)
	Substituted   func() *deploy.Variables
	// Mapped are the diagnostics of charts whose cause is in this file.
	Mapped []Diagnostic
	// Mended are those that post-renderers patch away wherever they show.
	Mended []Diagnostic
	// LacksChart says that the file has values for a chart that is not at hand, which may need its ignore comments.
	LacksChart bool
	// Piped says that the text is what some tool has printed.
	Piped bool
	// Now is when certificates have to be valid.
	Now time.Time

	ShowSecrets bool
	Inspect     bool // fill Result.Values
	Editing     bool // fill Diagnostic.Ignore

	unfiltered bool // parse every document
}

// Result is the outcome for one file.
type Result struct {
	// Findings are in order of position. With Edits there are none, since the file is about to change.
	Findings []Diagnostic
	Gaps     []deploy.Gap
	// Unread says that nothing in the file could be checked.
	Unread bool
	// Encrypted counts the values that could not be checked for that reason.
	Encrypted int
	Values    []Inspection

	// Edits make the fixes that the options ask for, and Fixed counts those. They are verified together, and not masked.
	Edits []text.Edit
	Fixed int
	// EditsActions says that they are to the actions of a chart.
	EditsActions bool
	// mended are the fixes among them that are made only once.
	mended []Key
}

// Check checks a file.
func Check(file value.File, options Options) *Result {
	lock, err := file.Decode()
	if err != nil {
		return &Result{Unread: true, Gaps: []deploy.Gap{{Reason: err.Error()}}}
	}
	file.Tree = options.Deployed.Tree
	file.Bare = options.Inspect && len(file.Uses) == 0 && !value.Selects(file.Name) && value.IsBare(file.Text)
	options.Lock = cmp.Or(options.Lock, lock)
	return run(file, options)
}

// Repair is the fixes to one file, through all rounds. One fault can hide another.
type Repair struct {
	// Old and New are the whole text, and are not masked.
	Old, New string
	Fixed    int

	edits  []text.Edit
	mended map[Key]bool
}

// NewRepair has no fixes yet.
func NewRepair(content string) *Repair {
	return &Repair{Old: content, New: content, mended: map[Key]bool{}}
}

// Add makes the edits of a check of the new text.
func (r *Repair) Add(result *Result) {
	r.edits = text.Compose(r.edits, result.Edits, r.New)
	r.New = text.Apply(r.New, result.Edits)
	r.Fixed += result.Fixed
	for _, key := range result.mended {
		r.mended[key] = true
	}
}

func (r *Repair) hasMended(key Key) bool { return r != nil && r.mended[key] }

package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Repair is a file with fixes: made, or in Diff only shown.
type Repair struct {
	File  string
	Fixed int
	Diff  []engine.Hunk
}

// Result is the outcome of a scan, in order of file and position. It names files from the current folder, and has no secret.
type Result struct {
	// Folder leads from the repository's root to the current folder.
	Folder   string
	Files    int
	Findings []engine.Diagnostic
	Repairs  []Repair
	// Inspected is empty unless the options ask for it.
	Inspected inspect.Report
	// Skipped are the gaps, but for the inputs of charts that were not probed, which Unprobed has.
	Skipped, Unprobed []deploy.Gap
	// Encrypted counts the values that could not be checked for that reason.
	Encrypted int
	// Probed counts the inputs of charts that markers were sent through.
	Probed int
	// RealNames has the files that a code host knows by another name, such as a link's target,
	// or by none, such as standard input.
	RealNames map[string]string
	// Old counts the findings that OnlyNew dropped.
	Old int
	// Errors are the reasons for which the run is incomplete.
	Errors []error

	dir string
	// counted are the files so far. Two roots may both read one.
	counted repo.Paths
}

func newResult(dir string) *Result {
	top := cmp.Or(repo.RepositoryRoot(dir), dir)
	return &Result{Folder: repo.Relative(top, dir), RealNames: map[string]string{}, dir: dir, counted: repo.Paths{}}
}

func (r *Result) add(from *root) {
	r.Probed += from.result.Probed
	r.Old += from.result.Old
	r.Inspected.Add(from.result.Inspected, r.counted)
	for _, gap := range slices.Concat(from.gaps, from.result.Gaps) {
		r.addGap(from.Name(gap.Path), gap)
	}
	for _, file := range from.result.Files {
		r.addFile(from, file)
	}
}

func (r *Result) addGap(file string, gap deploy.Gap) {
	gap.Path, gap.Via = file, nil
	if gap.Input != "" {
		r.Unprobed = append(r.Unprobed, gap)
	} else {
		r.Skipped = append(r.Skipped, gap)
	}
}

func (r *Result) addFile(from *root, file *check.File) {
	name, isNamed := from.Name(file.Path), from.Named[file.Path]
	earlier := r.Findings
	for _, d := range file.Findings {
		d.File, d.Related = name, slices.Clone(d.Related)
		for i, related := range d.Related {
			d.Related[i].File = from.Name(related.File)
		}
		isSame := func(known engine.Diagnostic) bool {
			return known.File == name && known.Span == d.Span && known.Key.Rule == d.Key.Rule
		}
		if !r.counted[name] || !slices.ContainsFunc(earlier, isSame) {
			r.Findings = append(r.Findings, d.WithoutSecrets())
		}
	}
	isWanted := file.Selected || errors.Is(file.Err, repo.ErrUnknown)
	if r.counted[name] || (!isWanted && len(file.Findings) == 0) {
		return
	}
	r.counted[name] = true
	if !file.Unread {
		r.Files++
	}
	switch {
	case !isWanted:
		return
	case file.Err != nil && (isNamed || !check.IsSkippable(file.Err)):
		r.Errors = append(r.Errors, fmt.Errorf("%s: %w", name, repo.Cause(file.Err)))
	case file.Err != nil && !errors.Is(file.Err, fs.ErrNotExist):
		r.addGap(name, deploy.Gap{Reason: repo.Cause(file.Err).Error()})
	}
	r.Encrypted += file.Encrypted
	for _, gap := range file.Gaps {
		r.addGap(name, gap)
		if gap.Limit && isNamed {
			r.Errors = append(r.Errors, fmt.Errorf("%s: %s", name, gap.Reason))
		}
	}
	if isNamed {
		r.noteRealName(name, repo.Absolute(from.dir, file.Path), from.stream != "" && from.given[file.Path] == "")
	}
}

// noteRealName looks behind a name that a user gave. No other is that of a link.
func (r *Result) noteRealName(name, file string, isNameless bool) {
	switch actual := repo.Relative(r.dir, file); {
	case isNameless:
		r.RealNames[name] = ""
	case actual == name && !strings.HasPrefix(filepath.ToSlash(file), "/dev/"):
	case repo.Within(file, cmp.Or(repo.RepositoryRoot(r.dir), r.dir)):
		r.RealNames[name] = actual
	default:
		r.RealNames[name] = ""
	}
}

// finish sorts by name, and drops the gaps that several builds repeat.
func (r *Result) finish() {
	slices.SortStableFunc(r.Findings, func(a, b engine.Diagnostic) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Span.Start, b.Span.Start), strings.Compare(a.Key.Rule, b.Key.Rule))
	})
	byPlace := func(a, b deploy.Gap) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Input, b.Input), strings.Compare(a.Reason, b.Reason))
	}
	for _, gaps := range []*[]deploy.Gap{&r.Skipped, &r.Unprobed} {
		slices.SortStableFunc(*gaps, byPlace)
		*gaps = slices.CompactFunc(*gaps, func(a, b deploy.Gap) bool { return byPlace(a, b) == 0 })
	}
	slices.SortStableFunc(r.Repairs, func(a, b Repair) int { return strings.Compare(a.File, b.File) })
}

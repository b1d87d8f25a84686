package check

import (
	"context"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// tally counts findings.
type tally = map[engine.Identity]int

// take uses up a finding that is the same, or was more severe, if any is left.
func take(counts tally, id engine.Identity) bool {
	for ; id.Severity <= rules.Error; id.Severity++ {
		if counts[id] > 0 {
			counts[id]--
			return true
		}
	}
	return false
}

// faultyFile is a file with the findings that are not yet known to be old.
type faultyFile struct {
	path   string
	faults []engine.Identity
	old    tally
}

// excuse marks as old each finding that it can take from counts.
func (f *faultyFile) excuse(counts tally) {
	f.faults = slices.DeleteFunc(f.faults, func(found engine.Identity) bool {
		isOld := take(counts, found)
		if isOld {
			f.old[found]++
		}
		return isOld
	})
}

func faultsOf(files []*File) (faulty []*faultyFile) {
	for _, file := range files {
		f := &faultyFile{path: file.Path, old: tally{}}
		for _, d := range file.Findings {
			f.faults = append(f.faults, d.Identity)
		}
		if f.faults != nil {
			faulty = append(faulty, f)
		}
	}
	return faulty
}

// findOld counts, by file, the findings of a result that the base had too.
// A finding of the base excuses one finding now: first in the same file, then wherever its object or its file went.
func (r *run) findOld(ctx context.Context, result *Result, base func() *run) (map[string]tally, error) {
	// An object may have come from a changed file outside the paths, or may still be in it.
	others := r.selectAll(r.Changed)
	for _, file := range result.Files {
		delete(others, file.Path)
	}
	files := faultsOf(slices.Concat(result.Files, r.diagnose(ctx, others).Files))
	candidates := maps.Clone(r.Changed)
	for _, file := range files {
		candidates[file.path] = true
	}
	// A finding at the values of a declared unit comes about in the check of the template that declares it.
	for _, file := range result.Files {
		for _, d := range file.Findings {
			if d.Declarer != "" {
				candidates[d.Declarer] = true
			}
		}
	}
	before := base().diagnose(ctx, base().selectAll(candidates)).Files
	had := map[string]tally{}
	for _, file := range before {
		if file.Err != nil && !IsSkippable(file.Err) {
			return nil, file.Err
		}
		had[file.Path] = tally{}
		for _, d := range file.Findings {
			had[file.Path][d.Identity]++
		}
	}
	old := map[string]tally{}
	for _, file := range files {
		file.excuse(had[file.path])
		old[file.path] = file.old
	}
	moved := r.movable(had)
	for _, file := range files {
		file.excuse(moved)
	}
	return old, nil
}

// selectAll is the scope of some files and no others.
func (r *run) selectAll(files repo.Paths) scope {
	s := scope{}
	for file := range files {
		if !r.state.Settings.Excludes(file) && r.state.Stat(file).Kind == repo.File {
			s[file] = true
		}
	}
	return s
}

// movable pools the faults that can be recognised in another file: those of an object, and all of a file that is gone.
func (r *run) movable(had map[string]tally) tally {
	pool := tally{}
	for path, counts := range had {
		isGone := r.state.Stat(path).Kind == repo.Missing
		for fault, n := range counts {
			if isGone || fault.Key.Object != "" {
				pool[fault] += n
			}
		}
	}
	return pool
}

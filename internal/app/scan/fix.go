package scan

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// fix works out the fixes of a root from its working files, and writes them. The root's result becomes what is left.
func (s *scanner) fix(ctx context.Context, r *root, result *Result) {
	if s.Fix == rules.NoFix {
		return
	}
	isStored := s.Changes != nil && s.Changes.After != nil
	working := r.Snapshot
	if isStored && !s.Diff {
		working = r.withWorkingFiles()
	}
	fixed, repairs := check.Fix(ctx, &r.Request, r.result, working, s.Fix)
	written, failed := repo.Paths{}, repo.Paths{}
	earlier := result.Repairs // by another root that reads the same file
	for _, repair := range repairs {
		done := Repair{File: r.Name(repair.Path), Fixed: repair.Fixed}
		switch {
		case slices.ContainsFunc(earlier, func(other Repair) bool { return other.File == done.File }):
			failed[repair.Path] = true
			continue
		case s.Diff:
			done.Diff = repair.Diff()
		case r.stream != "":
			r.content, written[repair.Path] = repair.New, true
		default:
			if err := repo.Replace(ctx, repo.Absolute(r.dir, repair.Path), repair.Old, repair.New); err != nil {
				result.Errors = append(result.Errors, fmt.Errorf("%s was not fixed: %w", done.File, repo.Cause(err)))
				failed[repair.Path] = true
				continue
			}
			written[repair.Path] = true
		}
		result.Repairs = append(result.Repairs, done)
	}
	if s.Diff {
		return
	}
	if r.stream != "" {
		if _, err := io.WriteString(s.Filtered, r.content); err != nil {
			result.Errors = append(result.Errors, err)
		}
	}
	r.result.Gaps = fixed.Gaps
	for i, now := range fixed.Files {
		switch stored := r.result.Files[i]; {
		case failed[now.Path]:
		case !isStored:
			r.result.Files[i] = now
		case s.DropRepaired && written[now.Path]:
			s.dropRepaired(stored, now)
		}
	}
	// A file whose fixes were not made has yet to show its findings.
	if slices.ContainsFunc(r.result.Files, func(file *check.File) bool { return len(file.Edits) > 0 }) {
		r.Fix = rules.NoFix
		r.result, _ = check.Check(ctx, &r.Request) // only a base can fail
		r.result.Gaps = fixed.Gaps
	}
}

// withWorkingFiles is the index or a commit, with the working file in place of each that has a finding.
func (r *root) withWorkingFiles() repo.Snapshot {
	disk := repo.Disk(r.dir, nil)
	var paths, unfit []string
	for _, file := range r.result.Files {
		if !file.Selected || len(file.Findings) == 0 {
			continue
		}
		if _, err := repo.ReadPlain(disk, file.Path); err == nil {
			paths = append(paths, file.Path)
		} else {
			unfit = append(unfit, file.Path)
			r.gaps = append(r.gaps, deploy.Gap{Path: file.Path, Reason: "not fixed, since the work tree has no such regular file"})
		}
	}
	return repo.Overlay(repo.Overlay(r.Snapshot, disk, paths), repo.Texts(nil), unfit)
}

// dropRepaired keeps the lines of the stored file, which a code host shows.
func (s *scanner) dropRepaired(stored, working *check.File) {
	left := map[engine.Key]int{}
	for _, d := range working.Findings {
		left[d.Key]++
	}
	stored.Findings = slices.DeleteFunc(stored.Findings, func(d engine.Diagnostic) bool {
		left[d.Key]--
		return s.Fix.Makes(d.Fix, d.Severity) && left[d.Key] < 0
	})
}

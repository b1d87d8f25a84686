package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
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

// faultyFile is a target with its faults.
type faultyFile struct {
	*target
	faults  []engine.Identity
	excused int // of the errors and warnings
}

// excuse marks as old each finding that it can take from counts.
func (f *faultyFile) excuse(counts tally) {
	f.faults = slices.DeleteFunc(f.faults, func(found engine.Identity) bool {
		if !take(counts, found) {
			return false
		}
		if f.old == nil {
			f.old = tally{}
		}
		f.old[found]++
		if found.Severity > rules.Note {
			f.excused++
		}
		return true
	})
}

// markOld tells each target which of its findings the base had too, and returns how many that are no notes.
// A finding of the base excuses one finding now: first in the same file, then wherever its object or its file went.
func (s *scanner) markOld(ctx context.Context, sel *selection) (count int) {
	targets := sel.sorted
	reported, _ := sel.faultsIn(ctx, targets) // the check itself reports what cannot be read
	if len(reported) == 0 {
		return 0
	}
	// An object may have come from a file outside the named paths, or may still be in it.
	all := sel
	if len(s.Paths) > 0 {
		all = s.selectChanged(pathSet{s.Changes.Root: true}).finish()
	}
	unnamed := slices.DeleteFunc(slices.Clone(all.sorted), func(t *target) bool { return sel.targets[t.path] != nil })
	others, _ := all.faultsIn(ctx, unnamed)
	base, err := s.baseFaults(ctx, slices.Concat(targets, unnamed))
	if err != nil {
		for _, file := range reported {
			file.err = fmt.Errorf("--only-new cannot read the base, which git fetch may bring: %w", err)
		}
		return 0
	}
	files := slices.Concat(reported, others)
	for _, file := range files {
		file.excuse(base[file.path])
	}
	moved := takeObjects(base)
	for _, file := range files {
		file.excuse(moved)
	}
	s.excuseRenamed(files, base)
	for _, file := range reported {
		count += file.excused
	}
	return count
}

// baseFaults counts, by path, the faults that the targets and the removed files had in the base.
func (s *scanner) baseFaults(ctx context.Context, targets []*target) (map[string]tally, error) {
	sel := s.newSelection(s.Changes.Before)
	for _, t := range targets {
		sel.offer(t.path, s.Changes.Root, nil)
	}
	for _, path := range s.Changes.Removed {
		sel.offer(path, s.Changes.Root, nil)
	}
	files, err := sel.faultsIn(ctx, sel.finish().sorted)
	base := map[string]tally{}
	for _, file := range files {
		base[file.path] = tally{}
		for _, found := range file.faults {
			base[file.path][found]++
		}
	}
	return base, err
}

// takeObjects pools the faults that name an object, and so can be recognised in any file.
func takeObjects(base map[string]tally) tally {
	pool := tally{}
	for _, counts := range base {
		for key, n := range counts {
			if key.Key.Object != "" {
				pool[key] += n
			}
			if key.Key.Object != "" || n == 0 {
				delete(counts, key)
			}
		}
	}
	return pool
}

// excuseRenamed matches the faults outside any object, as in a certificate file, by what became of their file.
func (s *scanner) excuseRenamed(files []*faultyFile, base map[string]tally) {
	var gone removedFiles
	for _, path := range s.Changes.Removed {
		if len(base[path]) > 0 {
			content, _ := s.Changes.Before.Read(path) // it has just been read
			gone.add(path, content)
		}
	}
	for _, file := range files {
		if gone.left > 0 && slices.ContainsFunc(file.faults, func(found engine.Identity) bool { return found.Key.Object == "" }) {
			content, _ := s.Changes.After.Read(file.path) // as above
			file.excuse(base[gone.claim(content)])
		}
	}
}

// faultsIn lists the targets that have findings in a tree, and gives an error if one that is there cannot be read.
func (sel *selection) faultsIn(ctx context.Context, targets []*target) (files []*faultyFile, err error) {
	for _, o := range sel.checkAll(ctx, targets, rules.NoFix) {
		if o.readErr != nil && !isSkippable(o.readErr) {
			err = o.readErr
		}
		if o.Result == nil || len(o.Findings) == 0 {
			continue
		}
		file := &faultyFile{target: o.target}
		for _, f := range o.Findings {
			file.faults = append(file.faults, f.Identity)
		}
		files = append(files, file)
	}
	return files, err
}

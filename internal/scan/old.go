package scan

import (
	"context"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/source"
)

func countKeys(findings []engine.Finding) map[engine.Key]int {
	counts := map[engine.Key]int{}
	for _, f := range findings {
		counts[f.Key]++
	}
	return counts
}

// take uses up one of a key's count, if any is left.
func take(counts map[engine.Key]int, key engine.Key) bool {
	if counts[key] == 0 {
		return false
	}
	counts[key]--
	return true
}

// markOld tells each target which of its findings the base had too, and returns how many that are no notes.
// A finding of the base excuses one finding now: first in the same file, then wherever its object went.
func (s *scanner) markOld(ctx context.Context, targets []*target) (count int) {
	sel := s.newSelection(s.Changes.Before)
	for _, t := range targets {
		sel.offer(t.path, s.Changes.Root, nil)
	}
	for _, path := range s.Changes.Removed {
		sel.offer(path, s.Changes.Root, nil)
	}
	baseTargets := sel.finish()
	base := map[string]map[engine.Key]int{}
	holders := map[engine.Key][]string{}
	for i, findings := range s.findingsIn(ctx, s.Changes.Before, baseTargets) {
		path := baseTargets[i].path
		base[path] = countKeys(findings)
		for key := range base[path] {
			holders[key] = append(holders[key], path)
		}
	}
	now := s.findingsIn(ctx, s.Changes.After, targets)
	excuse := func(from func(*target, engine.Key) bool) {
		for i, t := range targets {
			now[i] = slices.DeleteFunc(now[i], func(f engine.Finding) bool {
				if !from(t, f.Key) {
					return false
				}
				if t.old == nil {
					t.old = map[engine.Key]int{}
				}
				if t.old[f.Key]++; f.Severity > rules.Note {
					count++
				}
				return true
			})
		}
	}
	excuse(func(t *target, key engine.Key) bool { return take(base[t.path], key) })
	renames := map[[2]string]bool{}
	excuse(func(t *target, key engine.Key) bool {
		return slices.ContainsFunc(holders[key], func(path string) bool {
			if base[path][key] == 0 {
				return false
			}
			pair := [2]string{path, t.path}
			if _, known := renames[pair]; !known && key.Object == "" {
				renames[pair] = s.wasRenamed(path, t.path)
			}
			return (key.Object != "" || renames[pair]) && take(base[path], key)
		})
	})
	return count
}

func (s *scanner) findingsIn(ctx context.Context, tree source.Tree, targets []*target) [][]engine.Finding {
	outcomes := s.each(ctx, targets, func(t *target) outcome {
		content, err := t.read(tree)
		if err != nil {
			return outcome{}
		}
		return outcome{Result: s.engine.Check(t.file(content), s.options(t, rules.NoFix))}
	})
	findings := make([][]engine.Finding, len(targets))
	for i, o := range outcomes {
		if o.Result != nil {
			findings[i] = o.Findings
		}
	}
	return findings
}

// wasRenamed reports whether a file that is gone lives on, for the most part, in another.
// git's own detection would miss a file that is moved and not yet added.
func (s *scanner) wasRenamed(from, to string) bool {
	if !slices.Contains(s.Changes.Removed, from) {
		return false
	}
	before, _ := s.Changes.Before.Read(from)
	after, _ := s.Changes.After.Read(to)
	lines := map[string]bool{}
	for line := range strings.Lines(after) {
		lines[strings.TrimSpace(line)] = true
	}
	kept := 0
	for line := range strings.Lines(before) {
		if lines[strings.TrimSpace(line)] {
			kept += len(line)
		}
	}
	return kept*2 > len(before)
}

package scan

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/olddeploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// checkAll checks and fixes each target by itself, and then runs the set phase: it gathers the facts of the
// repaired files, and checks again those whose questions have answers. The readers of their keys are checked too.
func (sel *selection) checkAll(ctx context.Context, targets []*target, fix rules.Fix) []outcome {
	jobs, paths := make([]job, len(targets)), make([]string, len(targets))
	for i, t := range targets {
		t.part = sel.partOf(t.path)
		jobs[i], paths[i] = job{target: t, tree: sel.tree, fix: fix}, t.path
	}
	sel.tree.Expect(paths)
	outcomes := sel.each(ctx, jobs)
	for _, o := range outcomes {
		if o.Result != nil {
			sel.repositoryOf(o.target).Know(o.path, o.Set.Told)
		}
	}
	for i, o := range outcomes {
		if o.Result == nil || !o.Set.HasQuestions() || ctx.Err() != nil {
			continue
		}
		jobs[i].around = sel.repositoryOf(o.target).Around(o.path)
		if o.held || o.Set.AnsweredBy(jobs[i].around) {
			outcomes[i] = sel.check(ctx, jobs[i])
		}
	}
	traced := sel.checkCharts(ctx, jobs, outcomes)
	return slices.Concat(outcomes, sel.checkReaders(ctx, outcomes), traced)
}

func (sel *selection) repositoryOf(t *target) *olddeploy.Repository {
	root, finder := "", &kustomize.Finder{Tree: sel.tree}
	if !t.nameless {
		root, finder = sel.rootOf(t.path), &sel.generators
	}
	if sel.repositories[root] == nil {
		sel.repositories[root] = olddeploy.Open(olddeploy.Sources{Root: root, Finder: finder, Tell: sel.tell, Substituted: sel.Settings.IsSubstituted})
	}
	return sel.repositories[root]
}

// rootOf is the nearest boundary around a file, and empty if a link has led out of all of them.
func (sel *selection) rootOf(path string) string {
	for ; !sel.boundaries[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return ""
		}
	}
	return path
}

func (sel *selection) tell(file value.File) set.Facts {
	return sel.engine.Check(file, engine.Options{}).Set.Told
}

// checkReaders looks for the keys that files which are not being checked miss in the objects of those that are.
func (sel *selection) checkReaders(ctx context.Context, checked []outcome) []outcome {
	jobs := map[string]job{}
	for _, o := range checked {
		if o.Result == nil || o.stream || len(o.Set.Told.Keys) == 0 || sel.wanted.covers(sel.rootOf(o.path)) {
			continue
		}
		repository := sel.repositoryOf(o.target)
		for path, ids := range repository.Readers(o.path) {
			if sel.targets[path] != nil || path == o.path || sel.Settings.Excludes(path) {
				continue
			}
			earlier, _ := jobs[path].around.(narrowed)
			jobs[path] = job{target: sel.reader(path), tree: sel.tree, around: narrowed{repository.Around(path), append(earlier.ids, ids...)}}
		}
	}
	var outcomes []outcome
	for _, path := range slices.Sorted(maps.Keys(jobs)) {
		if o := sel.check(ctx, jobs[path]); o.Result != nil {
			outcomes = append(outcomes, o.only(func(f engine.Finding) bool { return f.Key.Rule == rules.KeyMissing.Name }))
		}
	}
	return outcomes
}

// reader is the same target in each check of a selection, so that it can be told its old findings.
func (sel *selection) reader(path string) *target {
	if sel.readers[path] == nil {
		sel.readers[path] = &target{path: path, name: relative(sel.Dir, path), uses: sel.generators.UsesOf(path)}
	}
	return sel.readers[path]
}

// narrowed knows the keys of only some objects.
type narrowed struct {
	set.Surroundings
	ids []set.ID
}

func (n narrowed) Sets(name set.Name) []set.Knowledge {
	if !slices.Contains(n.ids, name.ID) {
		return nil
	}
	return n.Surroundings.Sets(name)
}

func (narrowed) Variables(set.Name) (set.Variables, bool) { return set.Variables{}, false }

package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/engine"
	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/source"
)

// target is a file to check.
type target struct {
	path  string // real and absolute
	name  string // for reports
	named bool   // so that failing to read it fails the run
	err   error  // why it will not be read
	uses  []kube.Use
	old   map[engine.Key]int
}

// selection gathers the targets in one tree.
type selection struct {
	*scanner
	generators kustomize.Finder
	targets    map[string]*target
	// A generator's source is checked if it was offered or is in a walked folder, whatever its name.
	offered map[string]bool
	folders []string
}

func (s *scanner) newSelection(tree source.Tree) *selection {
	return &selection{scanner: s, generators: kustomize.Finder{Tree: tree}, targets: map[string]*target{}, offered: map[string]bool{}}
}

func (s *scanner) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Dir, name)
}

func walkSelects(name string) bool { return engine.Selects(name) || kustomize.IsKustomization(name) }

func (s *scanner) selectFiles() (source.Tree, []*target, error) {
	if s.Changes != nil {
		targets, err := s.selectChanged()
		return s.Changes.After, targets, err
	}
	sel := s.newSelection(source.Disk{})
	for _, name := range s.Paths {
		if err := sel.addArgument(name); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, source.Cause(err))
		}
	}
	return source.Disk{}, sel.finish(), nil
}

func (s *scanner) selectChanged() ([]*target, error) {
	var scopes []string
	for _, name := range s.Paths {
		scope, err := filepath.EvalSymlinks(s.absolute(name))
		if err != nil {
			// A staged file need not be on disk.
			scope = s.absolute(name)
			if !slices.ContainsFunc(s.Changes.Changed, func(path string) bool { return source.Within(path, scope) }) {
				return nil, fmt.Errorf("%s: %w", name, source.Cause(err))
			}
		}
		scopes = append(scopes, scope)
	}
	inScope := func(path string) bool {
		return len(scopes) == 0 || slices.ContainsFunc(scopes, func(scope string) bool { return source.Within(path, scope) })
	}
	sel := s.newSelection(s.Changes.After)
	for _, path := range s.Changes.Unmerged {
		if inScope(path) && walkSelects(filepath.Base(path)) {
			sel.add(path, skipReason("it has an unresolved merge conflict"))
		}
	}
	_, onDisk := s.Changes.After.(source.Disk)
	for _, path := range s.Changes.Changed {
		if !inScope(path) {
			continue
		}
		var irregular error
		if onDisk {
			if info, err := os.Lstat(path); err == nil {
				irregular = source.Irregular(info.Mode())
			}
		}
		sel.offer(path, s.Changes.Root, irregular)
	}
	return sel.finish(), nil
}

func (sel *selection) addArgument(name string) error {
	given := sel.absolute(name)
	link, err := os.Lstat(given)
	if err != nil {
		return err
	}
	if sel.Settings.Excludes(given) {
		return nil
	}
	path := given
	if !sel.AsWalk || link.Mode()&fs.ModeSymlink == 0 {
		// A pipe such as /dev/fd/63 can be read, and has no real path.
		if real, err := filepath.EvalSymlinks(given); err == nil {
			path = real
		}
		if link, err = os.Stat(path); err != nil {
			return err
		}
	}
	if link.IsDir() {
		sel.walk(path)
		return nil
	}
	boundary := source.RepositoryRoot(filepath.Dir(path))
	if boundary == "" {
		if boundary = filepath.Dir(path); source.Within(path, sel.Dir) {
			boundary = sel.Dir
		}
	}
	if !sel.AsWalk {
		if t := sel.add(path, nil); t != nil {
			t.name, t.named = relative(sel.Dir, given), true
		}
	}
	sel.offer(path, boundary, source.Irregular(link.Mode()))
	return nil
}

func (sel *selection) walk(dir string) {
	repository := source.RepositoryRoot(dir)
	boundary := cmp.Or(repository, dir)
	walker := source.Walker{Selects: walkSelects, Prunes: sel.Settings.Excludes, Found: func(path string, err error) {
		if t := sel.add(path, err); t != nil && err == nil && kustomize.IsKustomization(filepath.Base(path)) {
			sel.generators.Read(path, boundary)
		}
	}}
	walker.Walk(dir, repository)
	sel.folders = append(sel.folders, dir)
	sel.generators.SearchUpward(filepath.Dir(dir), boundary)
}

// offer takes a file if a walk would: by its name, or because a kustomization above it reads it.
func (sel *selection) offer(path, boundary string, err error) {
	if walkSelects(filepath.Base(path)) {
		sel.add(path, err)
	}
	sel.offered[path] = true
	sel.generators.SearchUpward(filepath.Dir(path), boundary)
}

// add returns the target for a path, or nil if the settings exclude it.
func (sel *selection) add(path string, err error) *target {
	if sel.targets[path] == nil && !sel.Settings.Excludes(path) {
		sel.targets[path] = &target{path: path, name: relative(sel.Dir, path), err: err}
	}
	return sel.targets[path]
}

func (sel *selection) covers(path string) bool {
	return sel.offered[path] || sel.targets[path] != nil ||
		slices.ContainsFunc(sel.folders, func(dir string) bool { return source.Within(path, dir) })
}

// finish adds the generators' sources, and sorts the targets by name.
func (sel *selection) finish() []*target {
	sources := slices.DeleteFunc(sel.generators.Sources, func(s kustomize.Source) bool { return sel.Settings.Excludes(s.Kustomization) })
	for _, s := range sources {
		if sel.covers(s.Kustomization) || s.Err == nil && sel.covers(s.Path) || s.Partner != "" && sel.covers(s.Partner) {
			sel.add(s.Path, whyUnfollowed(s.Err))
		}
	}
	for _, s := range sources {
		if t := sel.targets[s.Path]; t != nil && s.Err == nil {
			t.uses = append(t.uses, s.Use)
		}
	}
	return slices.SortedFunc(maps.Values(sel.targets), func(a, b *target) int { return strings.Compare(a.name, b.name) })
}

func whyUnfollowed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return skipReason("a kustomize generator reads it, and it is not there")
	}
	return skipReason("a kustomize generator reads it, and it is " + source.Cause(err).Error())
}

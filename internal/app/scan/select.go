package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/olddeploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// target is a file to check.
type target struct {
	path  string // real and absolute
	name  string // for reports
	named bool   // so that failing to read it fails the run
	err   error  // why it will not be read
	lock  error  // why it will not be fixed
	uses  []value.Use
	part  value.Part
	skips []engine.Skip
	old   tally
	// content is kept of what is named, since a pipe cannot be read again.
	content string
	// A stream is never written. One that is nameless has no files around it.
	stream, nameless bool
}

// pathSet is a set of files and folders.
type pathSet map[string]bool

// covers reports whether the set has a path or a folder above it.
func (set pathSet) covers(path string) bool {
	for ; !set[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// selection gathers the targets in one tree.
type selection struct {
	*scanner
	tree       repo.Tree
	generators kustomize.Finder
	targets    map[string]*target
	// wanted are the offered files and the walked folders. A generator's source among them is checked, whatever its name.
	wanted pathSet
	// named are the roots of the repositories that the arguments are in.
	named pathSet
	// boundaries are the folders that the files around a target are looked for in.
	boundaries pathSet
	// readers are checked only for the keys that they read from targets.
	readers      map[string]*target
	repositories map[string]*olddeploy.Repository // by root
	charts       map[string]bool                  // whether a folder is one

	// finish fills in the rest.
	sorted []*target
	uses   map[string][]value.Use // by the path of any source, selected or not
}

func (s *scanner) newSelection(tree repo.Tree) *selection {
	return &selection{
		scanner: s, tree: tree, generators: kustomize.Finder{Tree: tree}, targets: map[string]*target{}, wanted: pathSet{}, named: pathSet{},
		uses: map[string][]value.Use{}, boundaries: pathSet{}, readers: map[string]*target{}, repositories: map[string]*olddeploy.Repository{},
		charts: map[string]bool{},
	}
}

func (s *scanner) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Dir, name)
}

func (s *scanner) selectFiles() (*selection, error) {
	if s.Changes != nil {
		scope, err := s.scope()
		if err != nil {
			return nil, err
		}
		sel := s.selectChanged(scope)
		err = sel.addValuesFiles()
		return sel.finish(), err
	}
	sel := s.newSelection(repo.Disk{})
	for _, name := range s.Paths {
		if err := sel.addArgument(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, repo.Cause(err))
		}
	}
	if len(s.Values) > 0 && !s.AsWalk && len(sel.chartsFor(slices.Collect(maps.Keys(sel.targets)))) == 0 {
		return nil, errors.New("--values needs a chart among the paths, and settings that let it be rendered")
	}
	err := sel.addValuesFiles()
	return sel.finish(), err
}

func (sel *selection) addArgument(name string) error {
	given := sel.absolute(name)
	info, err := os.Lstat(given)
	if err != nil {
		return err
	}
	if sel.Settings.Excludes(given) {
		return nil
	}
	place := repo.InRealFolder(given)
	path := place
	if !sel.AsWalk && info.Mode()&fs.ModeSymlink != 0 {
		// A pipe such as /dev/fd/63 can be read, and has no real path.
		path, err = filepath.EvalSymlinks(given)
		if err != nil {
			path = given
		}
		info, err = os.Stat(path)
		if err != nil {
			return err
		}
	}
	// A link is judged by where it stands, so that one that leads out takes no generator along.
	switch boundary := sel.boundary(place); {
	case info.IsDir():
		sel.walk(path)
	case sel.AsWalk:
		sel.offer(place, boundary, repo.Irregular(info.Mode()))
	default:
		if t := sel.add(path, nil); t != nil {
			t.name, t.named, t.err = relative(sel.Dir, given), true, nil
		}
		sel.want(place, boundary)
		if repo.Within(path, boundary) {
			sel.want(path, boundary)
		}
	}
	return nil
}

// boundary is the folder that the generators around a named file may not leave.
func (s *scanner) boundary(path string) string {
	dir := filepath.Dir(path)
	if repository := repo.RepositoryRoot(dir); repository != "" {
		return repository
	}
	if repo.Within(dir, s.Dir) {
		return s.Dir
	}
	return dir
}

// offer takes a file if a walk would: by its name, or because a kustomization above it reads it.
func (sel *selection) offer(path, boundary string, err error) {
	if value.Selects(path) {
		sel.add(path, err)
	}
	sel.want(path, boundary)
}

func (sel *selection) want(path, boundary string) {
	sel.wanted[path], sel.named[boundary], sel.boundaries[boundary] = true, true, true
	sel.generators.SearchUpward(filepath.Dir(path), boundary)
}

// add returns the target for a path, or nil if the settings exclude it.
func (sel *selection) add(path string, err error) *target {
	if sel.targets[path] == nil && !sel.Settings.Excludes(path) {
		sel.targets[path] = &target{path: path, name: relative(sel.Dir, path), err: err}
	}
	return sel.targets[path]
}

// finish adds the generators' sources, and sorts the targets by name.
func (sel *selection) finish() *selection {
	sel.addHelpers()
	sel.addSources()
	sel.lockNested()
	sel.sorted = slices.SortedFunc(maps.Values(sel.targets), func(a, b *target) int { return strings.Compare(a.name, b.name) })
	return sel
}

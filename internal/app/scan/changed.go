package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// scope is the part of the repository that the named paths narrow the changes to.
// A path that no change could be in is an error, since it would pass for an unchanged one.
func (s *scanner) scope() (pathSet, error) {
	root := s.Changes.Root
	if len(s.Paths) == 0 {
		return pathSet{root: true}, nil
	}
	scope := pathSet{}
	var touched pathSet
	for _, name := range s.Paths {
		path, err := filepath.EvalSymlinks(s.absolute(name))
		if err != nil {
			// A file that is staged or was removed need not be on disk.
			if touched == nil {
				touched = withFolders(slices.Concat(s.Changes.Changed, s.Changes.Removed, s.Changes.Unmerged))
			}
			path = repo.InRealFolder(s.absolute(name))
			if !touched[path] {
				return nil, fmt.Errorf("%s: %w", name, repo.Cause(err))
			}
		}
		nearest := repo.RepositoryRoot(path)
		if nested := nearest != root && repo.Within(nearest, root); nested || !repo.Within(path, root) && !repo.Within(root, path) {
			return nil, fmt.Errorf("%s is not a part of this repository: run the check from inside its own", name)
		}
		scope[path] = true
	}
	return scope, nil
}

// withFolders is the set of the paths and of all folders above them.
func withFolders(paths []string) pathSet {
	set := pathSet{}
	for _, path := range paths {
		for ; !set[path]; path = filepath.Dir(path) {
			set[path] = true
		}
	}
	return set
}

func (s *scanner) selectChanged(scope pathSet) *selection {
	sel := s.newSelection(s.Changes.After)
	_, onDisk := s.Changes.After.(repo.Disk)
	for _, path := range slices.Concat(s.Changes.Changed, s.Changes.Unmerged) {
		if !scope.covers(path) {
			continue
		}
		var err error
		if onDisk && value.Selects(path) {
			err = whyNotWorkingFile(path, s.Changes.Root)
		}
		sel.offer(path, s.Changes.Root, err)
	}
	return sel
}

// whyNotWorkingFile says why a path that git gave is no regular file on disk, reached through no link, or is nil if it is one.
func whyNotWorkingFile(path, root string) error {
	resolved, err := repo.Disk{}.Resolve(path, root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return skipReason("not in the work tree")
	case errors.Is(err, repo.ErrOutside), err == nil && resolved != path:
		return repo.ErrSymlink
	case err != nil:
		return skipReason(repo.Cause(err).Error())
	}
	return nil
}

// FirstReads are the files that a check of the changes starts with: those that a walk would take, the kustomizations
// above all of them, and any other that one of those might read.
func FirstReads(changes *git.Changes) []string {
	var paths []string
	kustomized := pathSet{}
	touched := slices.Concat(changes.Changed, changes.Removed)
	for dir := range withFolders(touched) {
		for _, name := range value.KustomizationNames {
			if _, err := changes.After.Resolve(filepath.Join(dir, name), changes.Root); err == nil {
				paths = append(paths, filepath.Join(dir, name))
				kustomized[dir] = true
			}
		}
	}
	for _, path := range touched {
		if value.Selects(path) || kustomized.covers(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

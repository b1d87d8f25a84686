package scan

import (
	"fmt"
	"os"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// selectChanged takes the changed files that the named paths narrow them to.
func (s *scanner) selectChanged() error {
	dir := s.Changes.Root
	r := s.newRoot(dir, s.Changes.After)
	if s.Changes.After == nil {
		r = s.openRoot(dir, true)
	}
	s.roots[dir] = r
	changed := slices.Concat(s.Changes.Changed, s.Changes.Removed)
	narrowed, err := s.narrowing(changed)
	if err != nil {
		return err
	}
	r.Paths = repo.PathsOf(repo.Filter(slices.Concat(changed, s.Changes.Submodules), narrowed.Covers))
	r.OnlyNew = s.OnlyNew
	isIgnored := func(name string) bool { return !repo.Has(r, name) && r.Stat(name).Kind != repo.Missing }
	r.Snapshot = repo.Overlay(r.Snapshot, r.Snapshot, repo.Filter(repo.Above(changed, config.FileName), isIgnored))
	r.compare(s.Changes, changed)
	return nil
}

// narrowing is the named paths. One that no change could be in is an error, since it would pass for an unchanged one.
func (s *scanner) narrowing(changed []string) (repo.Paths, error) {
	top := s.Changes.Root
	if len(s.Paths) == 0 {
		return repo.Paths{".": true}, nil
	}
	narrowed := repo.Paths{}
	for _, name := range s.Paths {
		given := repo.Absolute(s.Dir, name)
		place := repo.RealPath(given)
		inRoot := repo.Relative(top, place)
		// A file that is staged or was removed need not be on disk.
		if _, err := os.Stat(given); err != nil && !slices.ContainsFunc(changed, repo.Paths{inRoot: true}.Covers) {
			return nil, fmt.Errorf("%s: %w", name, repo.Cause(err))
		}
		nearest := repo.RepositoryRoot(place)
		switch isNested := nearest != top && repo.Within(nearest, top); {
		case repo.Within(top, place):
			narrowed["."] = true
		case isNested || !repo.Within(place, top):
			return nil, fmt.Errorf("%s is not part of this repository: run the check from inside the repository that contains it", name)
		default:
			narrowed[inRoot] = true
		}
	}
	return narrowed, nil
}

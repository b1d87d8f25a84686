package config

import (
	"fmt"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// globs are patterns relative to a folder. One that matches a folder matches all in it.
type globs struct {
	dir      string
	patterns []string
}

func newGlobs(dir string, patterns []string) (globs, error) {
	g := globs{dir: dir}
	for _, pattern := range patterns {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return g, fmt.Errorf("%q is not a valid glob", pattern)
		}
		g.patterns = append(g.patterns, path.Join(".", pattern))
	}
	return g, nil
}

// match takes a file by its path from a root, which is absolute.
func (g globs) match(root, file string) bool {
	if len(g.patterns) == 0 {
		return false
	}
	if g.dir != root {
		file = repo.Relative(g.dir, repo.Absolute(root, file))
	}
	for name := range repo.Ancestors(file) {
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		if name != "." && path.Base(name) != ".." && slices.ContainsFunc(g.patterns, matches) {
			return true
		}
	}
	return false
}

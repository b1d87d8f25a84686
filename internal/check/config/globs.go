package config

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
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

func (g globs) match(absolute string) bool {
	if len(g.patterns) == 0 {
		return false
	}
	relative, err := filepath.Rel(g.dir, absolute)
	for name := filepath.ToSlash(relative); err == nil && name != "." && path.Base(name) != ".."; name = path.Dir(name) {
		for _, pattern := range g.patterns {
			if doublestar.MatchUnvalidated(pattern, name) {
				return true
			}
		}
	}
	return false
}

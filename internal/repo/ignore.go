package repo

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Ignores are patterns in the syntax of .gitignore. A later one wins.
type Ignores []gitignore.Pattern

// ParseIgnores reads the patterns of a folder.
func ParseIgnores(content, dir string) (patterns Ignores) {
	for line := range strings.Lines(strings.TrimPrefix(content, text.BOM)) {
		line = strings.TrimRight(line, text.Breaks)
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, steps(dir)))
		}
	}
	return patterns
}

// Match reports whether the patterns leave a file out.
func (patterns Ignores) Match(name string) bool {
	return gitignore.NewMatcher(patterns).Match(steps(name), false)
}

// IsLeftOut reports whether git would keep a path out of a commit: an ignore file names it, or it is in a submodule.
func IsLeftOut(s Snapshot, name string) bool {
	var patterns Ignores
	for _, dir := range slices.Backward(slices.Collect(Ancestors(path.Dir(name)))) {
		content, _ := ReadPlain(s, path.Join(dir, ignoreFile)) // most folders have none
		patterns = append(patterns, ParseIgnores(content, dir)...)
	}
	modules, _ := ReadPlain(s, ".gitmodules")
	for _, match := range submodulePath().FindAllStringSubmatch(modules, -1) {
		if (Paths{match[1]: true}).Covers(name) {
			return true
		}
	}
	return patterns.Match(name) || patterns.Match(path.Join(name, "any"))
}

var submodulePath = text.Pattern(`(?m)^\s*path\s*=\s*(.*?)\s*$`)

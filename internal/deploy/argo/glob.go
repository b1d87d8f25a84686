package argo

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The limits on one pattern.
const (
	maxPatternBytes = 4096
	maxAlternatives = 10_000
)

// isCostly reports whether matching a pattern may take long.
func isCostly(pattern string) bool {
	alternatives := 1.0
	for _, group := range strings.Split(pattern, "{")[1:] {
		alternatives *= float64(1 + strings.Count(group, ","))
	}
	return len(pattern) > maxPatternBytes || alternatives > maxAlternatives
}

// matches takes ** for any folders. A pattern that is not valid matches nothing.
func matches(pattern, name string) bool {
	isMatch, _ := doublestar.Match(pattern, name)
	return isMatch
}

// matchesAcross lets * match a slash too, as git's pathspecs and a directory's include do.
func matchesAcross(pattern, name string) bool {
	return matches(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

package action

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
)

// Surviving is the findings of a pull request's head that its test merge has too.
// The base branch has mended the others since the two parted, and they would pass for new.
func Surviving(head, merged []engine.Diagnostic) []engine.Diagnostic {
	type identity struct {
		file string
		key  engine.Key
	}
	exact := func(f engine.Diagnostic) identity { return identity{f.File, f.Key} }
	// The base may have renamed an object, so a finding that only the merge has vouches for any of its rule.
	loose := func(f engine.Diagnostic) identity { return identity{f.File, engine.Key{Rule: f.Key.Rule}} }
	inHead, inMerge := map[identity]bool{}, map[identity]bool{}
	for _, f := range head {
		inHead[exact(f)] = true
	}
	for _, f := range merged {
		inMerge[exact(f)] = true
		if !inHead[exact(f)] {
			inMerge[loose(f)] = true
		}
	}
	return slices.DeleteFunc(head, func(f engine.Diagnostic) bool { return !inMerge[exact(f)] && !inMerge[loose(f)] })
}

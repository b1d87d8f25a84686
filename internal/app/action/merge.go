package action

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// headOrMerge reads a pull request's head, whose lines the annotations need.
// A file that the base branch has since renamed is only in the test merge.
type headOrMerge struct{ head, merge repo.Tree }

func (t headOrMerge) Read(path string) (string, error) {
	content, err := t.head.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return t.merge.Read(path)
	}
	return content, err
}

func (t headOrMerge) Resolve(path, boundary string) (string, error) {
	resolved, err := t.head.Resolve(path, boundary)
	if errors.Is(err, fs.ErrNotExist) {
		return t.merge.Resolve(path, boundary)
	}
	return resolved, err
}

func (t headOrMerge) List(root string, selects func(string) bool) []string {
	return t.head.List(root, selects)
}

func (t headOrMerge) Contents(dir string, most int) []string { return t.head.Contents(dir, most) }

func (t headOrMerge) Expect(paths []string) { t.head.Expect(paths) }

// Surviving is the findings of a pull request's head that its test merge has too.
// The base branch has mended the others since the two parted, and they would pass for new.
func Surviving(head, merged []engine.Finding) []engine.Finding {
	type identity struct {
		file string
		key  engine.Key
	}
	exact := func(f engine.Finding) identity { return identity{f.File, f.Key} }
	// The base may have renamed an object, so a finding that only the merge has vouches for any of its rule.
	loose := func(f engine.Finding) identity { return identity{f.File, engine.Key{Rule: f.Key.Rule}} }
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
	return slices.DeleteFunc(head, func(f engine.Finding) bool { return !inMerge[exact(f)] && !inMerge[loose(f)] })
}

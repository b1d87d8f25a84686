package deploy

import (
	"path"
	"slices"
	"strings"
)

// A check opens several states that differ in a few files: the base, each round of fixes, each keystroke.
// A build that rests on none of those files takes its objects from the state before, so that only what changed is built again.

// buildKey finds a build among those of another state. Its declaration is the very same object only if its parent's were taken over.
type buildKey struct {
	declaration                *Object
	root, name, layout, source string
}

func keyOf(b *Build) buildKey {
	key := buildKey{declaration: b.Declaration, root: b.Root.Path, name: b.Name, layout: b.Layout}
	if b.Inputs != nil {
		key.source = b.Inputs[0].Path
	}
	return key
}

// followed is a build with the objects in which its units were found.
type followed struct {
	build         *Build
	draft, output *Output
}

// declared are the objects of a build, as Follow sees them.
func (f *follower) declared(b *Build) []*Object {
	if f.changed != nil {
		if earlier, has := f.twin.followed[keyOf(b)]; has && f.isUnchanged(earlier.build, b) {
			b.draft.Get(func() *Output { return earlier.draft })
			b.output.Get(func() *Output { return earlier.output })
		}
	}
	f.followed[keyOf(b)] = followed{b, b.Draft(), b.Output()}
	return b.Output().Objects
}

func (f *follower) isUnchanged(earlier, b *Build) bool {
	isSame := slices.Equal(earlier.Paths(), b.Paths()) && slices.Equal(earlier.Read, b.Read) && slices.Equal(earlier.Borrows, b.Borrows)
	return isSame && !f.changed.Has(earlier)
}

// reachOfDifferences is nil if no build of a twin can be taken over. Settings and ignore files bear on builds that do not read them.
func (r *Repository) reachOfDifferences() *Reach {
	isSetting := func(name string) bool { return strings.HasPrefix(path.Base(name), ".") }
	if r.twin == nil || slices.ContainsFunc(r.differences.Sorted(), isSetting) {
		return nil
	}
	return ReachOf(r.differences)
}

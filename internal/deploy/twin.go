package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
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
func (r *Repository) declared(b *Build) []*Object {
	if r.twin != nil {
		if earlier, has := r.twin.followed[keyOf(b)]; has && r.isUnchanged(earlier.build, b) {
			b.draft.Get(func() *Output { return earlier.draft })
			b.output.Get(func() *Output { return earlier.output })
		}
	}
	r.followed[keyOf(b)] = followed{b, b.Draft(), b.Output()}
	return b.Output().Objects
}

func (r *Repository) isUnchanged(earlier, b *Build) bool {
	// Settings and ignore files bear on builds that do not read them.
	hasSettings := slices.ContainsFunc(r.differences.Sorted(), func(name string) bool { return strings.HasPrefix(path.Base(name), ".") })
	isSame := slices.Equal(earlier.Paths(), b.Paths()) && slices.Equal(earlier.Read, b.Read) && slices.Equal(earlier.Borrows, b.Borrows)
	return isSame && !hasSettings && !earlier.RestsOn(r.differences)
}

// RestsOn reports whether the build reads one of some paths, has looked for it, or takes objects that it bears on.
func (b *Build) RestsOn(paths repo.Paths) bool {
	isBorrowed := func(file string) bool {
		return paths.Covers(file) || slices.ContainsFunc(b.repository.inputs[file], func(in *Input) bool { return in.restsOn(paths) })
	}
	isInput := slices.ContainsFunc(b.Inputs, func(in *Input) bool { return paths.Covers(in.Path) })
	return isInput || slices.ContainsFunc(b.Read, paths.Covers) || slices.ContainsFunc(b.Borrows, isBorrowed)
}

// restsOn reports whether one of some paths leads the build to the input, or may change its objects.
func (in *Input) restsOn(paths repo.Paths) bool {
	changes := func(other *Input) bool { return other.Use != nil && paths.Covers(other.Path) }
	return slices.ContainsFunc(in.Via(), func(entry Place) bool { return paths.Covers(entry.Path) }) || slices.ContainsFunc(in.Build.Inputs, changes)
}

package deploy

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Reach tells which builds of one repository rest on some paths. It remembers its answers, since builds share most of what they read.
type Reach struct {
	paths            repo.Paths
	covered, changes repo.Memo[string, bool]
	declared         repo.Memo[*Build, bool]
}

// ReachOf is that of some files and folders.
func ReachOf(paths repo.Paths) *Reach { return &Reach{paths: paths} }

// Has reports whether a build reads one of the paths, has looked for it, is declared through it, or takes objects that it bears on.
func (r *Reach) Has(b *Build) bool {
	isInput := slices.ContainsFunc(b.Inputs, func(in *Input) bool { return r.covers(in.Path) })
	isBorrowed := func(file string) bool { return r.bearsOn(b.repository, file) }
	return isInput || slices.ContainsFunc(b.Read, r.covers) || r.declares(b) || slices.ContainsFunc(b.Borrows, isBorrowed)
}

func (r *Reach) covers(path string) bool {
	return r.covered.Get(path, func() bool { return r.paths.Covers(path) })
}

// declares reports whether one of the paths went into the object that declares a build, or a build above it.
func (r *Reach) declares(b *Build) bool {
	hasPart := func(part Part) bool {
		file := At(part.Root).Path
		return r.covers(file) || r.covers(At(part.Entry).Path) || slices.ContainsFunc(b.Parent.inputs()[file], r.leadsTo)
	}
	return b.Parent != nil && r.declared.Get(b, func() bool {
		return r.declares(b.Parent) || slices.ContainsFunc(b.Declaration.Parts, hasPart)
	})
}

// leadsTo reports whether one of the paths leads a build to an input.
func (r *Reach) leadsTo(in *Input) bool {
	return in != nil && (r.covers(in.Entry.Path) || r.covers(in.Link) || r.leadsTo(in.By))
}

// bearsOn reports whether one of the paths is a file, leads a build to it, or may change its objects there.
func (r *Reach) bearsOn(repository *Repository, file string) bool {
	changes := func(in *Input) bool { return in.Use != nil && r.covers(in.Path) }
	reaches := func(in *Input) bool { return r.leadsTo(in) || slices.ContainsFunc(in.Build.Inputs, changes) }
	return r.changes.Get(file, func() bool { return r.covers(file) || slices.ContainsFunc(repository.inputs[file], reaches) })
}

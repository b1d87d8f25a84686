package deploy

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/value"
)

// File is all that the builds say of one file. Rules read it, and so need to know no deployer's layout.
type File struct {
	Inputs []*Input

	repository *Repository
}

// File makes a file that no exact build reads a unit of its own.
func (r *Repository) File(path string) *File {
	inputs := r.inputs[path]
	if !slices.ContainsFunc(inputs, func(in *Input) bool { return in.Build.Exact }) {
		inputs = slices.Concat(inputs, r.build(Together(0, path)).Inputs)
	}
	return &File{inputs, r}
}

// InputsOf are those that deliver an object of the file to an exact build.
func (f *File) InputsOf(object Name) []*Input {
	return slices.DeleteFunc(slices.Clone(f.Inputs), func(in *Input) bool { return !in.Build.Exact || !in.delivers(object) })
}

// IsDeployed reports whether any deployer reads the file.
func (f *File) IsDeployed() bool {
	return slices.ContainsFunc(f.Inputs, func(in *Input) bool { return in.Build.Root.Path != "" })
}

// IsImmutable reports whether some build makes a Secret or a ConfigMap immutable, under a name that stays when its entries change.
func (f *File) IsImmutable(object ID) bool {
	return slices.ContainsFunc(f.Inputs, func(in *Input) bool {
		isImmutable, keepsName := false, false
		for _, keys := range in.Build.keysOf(object) {
			isImmutable, keepsName = isImmutable || keys.Immutable, keepsName || keys.KeepsName
		}
		return isImmutable && keepsName
	})
}

// Kustomized reports whether kustomize reads the file's objects and writes them anew, and what leads it there.
func (f *File) Kustomized() (via []Place, is bool) {
	for _, in := range f.Inputs {
		if in.Build.Kustomized && !in.IsGenerated() && !value.IsKustomization(path.Base(in.Path)) {
			via, is = append(via, in.Via()...), true
		}
	}
	return via, is
}

// Variables joins those that the builds substitute in an object of the file. It is nil if none does.
func (f *File) Variables(object Name) (all *Variables) {
	for _, in := range f.Inputs {
		own := in.Build.Variables
		if own == nil || !in.delivers(object) {
			continue
		}
		if slices.ContainsFunc(own.Exempt, func(id ID) bool { return id.Covers(object.ID) }) {
			return nil
		}
		all = cmp.Or(all, &Variables{Names: map[string]bool{}, Complete: true})
		maps.Copy(all.Names, own.Names)
		all.Complete = all.Complete && own.Complete
		all.Via = slices.Concat(all.Via, own.Via, in.Via())
		all.Sources = append(all.Sources, own.Sources...)
	}
	return all
}

// Sibling reads the file that a generator puts under another key of an object that this file goes into.
func (f *File) Sibling(object Name, key string) (content string, at Place, found bool) {
	for _, in := range f.InputsOf(object) {
		for _, other := range in.Build.Inputs {
			if other.IsGenerated() && other.Use.Key == key && other.delivers(object) {
				return f.repository.Text(other.Path), Place{Path: other.Path}, true
			}
		}
	}
	return "", Place{}, false
}

package check

import (
	"fmt"
	"hash/maphash"
	"maps"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// This file finds the files in which some paths may have a part, or may have caused a finding.

// affectsAll reports whether a change is to the settings, to what git or SOPS covers, or to a link, which may be a step on the way to any file.
func (r *run) affectsAll(paths repo.Paths) bool {
	return r.Base != nil && slices.ContainsFunc(paths.Sorted(), func(name string) bool {
		isSetting := r.state.Settings.Reads(name) || slices.Contains([]string{deploy.SOPSFile, ".gitignore", ".gitmodules"}, path.Base(name))
		return isSetting || r.state.Stat(name).Kind == repo.Link
	})
}

// buildsOn lists the builds whose findings may depend on some paths.
func (r *run) buildsOn(paths repo.Paths) []*deploy.Build {
	if paths["."] {
		return r.repository.Builds
	}
	paths = maps.Clone(paths)
	// A file that no kustomization lists is evidence in the builds of the one beside it.
	for _, name := range paths.Sorted() {
		if r.repository.IsUnlisted(name) {
			paths[r.repository.KustomizationIn(path.Dir(name))] = true
		}
	}
	reach := deploy.ReachOf(paths)
	return slices.DeleteFunc(slices.Clone(r.repository.Builds), func(b *deploy.Build) bool { return !reach.Has(b) })
}

// affectedBy lists all files of those builds.
func (r *run) affectedBy(paths repo.Paths) (files []string) {
	if r.affectsAll(paths) {
		files, paths = slices.Clone(r.state.Files()), repo.Paths{".": true}
	}
	for _, b := range r.buildsOn(paths) {
		files = append(files, b.Paths()...)
	}
	return files
}

// affectedSince is affectedBy for a change. Of a unit that both states have, it takes only the files that are built otherwise,
// and those in which the build as a whole shows a fault.
func (r *run) affectedSince(base *run, paths repo.Paths) (files []string) {
	r.touched = map[string][]*deploy.Build{}
	if r.affectsAll(paths) || base.affectsAll(paths) {
		return slices.Concat(r.affectedBy(paths), base.affectedBy(paths))
	}
	now, before := unitsOf(r), unitsOf(base)
	touched := map[unit]bool{}
	for _, b := range slices.Concat(r.buildsOn(paths), base.buildsOn(paths)) {
		touched[unitOf(b)] = true
	}
	for _, unit := range slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(before))) {
		touched[unit] = touched[unit] || len(now[unit]) != len(before[unit])
	}
	objects := slices.Concat(r.unlistedIn(paths), base.unlistedIn(paths))
	var releases []*deploy.Build
	for unit, isTouched := range touched {
		if !isTouched {
			continue
		}
		if r.isSameRelease(now[unit], before[unit]) {
			releases = append(releases, now[unit]...)
			continue
		}
		d := difference{}
		for _, b := range now[unit] {
			files = append(files, d.add(b, 1)...)
		}
		for _, b := range before[unit] {
			files = append(files, d.add(b, -1)...)
		}
		for _, f := range d {
			if f.balance == 0 {
				continue
			}
			objects = append(objects, f.provides...)
			for _, file := range f.files {
				if f.bearsOnOthers || now[unit] == nil {
					files = append(files, file)
				} else if known := r.touched[file]; len(known) == 0 || !slices.Contains(now[unit], known[len(known)-1]) {
					r.touched[file] = append(known, now[unit]...)
				}
			}
		}
	}
	files = slices.Concat(files, r.filesOfReleases(base, releases), r.repository.MayReferTo(objects))
	for _, file := range files {
		delete(r.touched, file)
	}
	return slices.AppendSeq(files, maps.Keys(r.touched))
}

// unlistedIn has the objects of those paths that no kustomization lists. They are in no build, but may be what a reference means.
func (r *run) unlistedIn(paths repo.Paths) (ids []deploy.ID) {
	for name := range paths {
		if r.repository.IsUnlisted(name) {
			ids = append(ids, r.repository.Stream(name).Provides()...)
		}
	}
	return ids
}

// unit is the same for a build in two states, unless it is laid out otherwise.
type unit struct {
	ancestry, layout, rewrites string
	isLive, isKustomized       bool
}

func unitOf(b *deploy.Build) unit {
	return unit{ancestryOf(b), b.Layout, b.Rewrites, b.IsLive(), b.Kustomized}
}

func ancestryOf(b *deploy.Build) string {
	if b == nil {
		return ""
	}
	return ancestryOf(b.Parent) + "\x00" + b.Root.Path + b.Name
}

func unitsOf(r *run) map[unit][]*deploy.Build {
	units := make(map[unit][]*deploy.Build, len(r.repository.Builds))
	for _, b := range r.repository.Builds {
		u := unitOf(b)
		units[u] = append(units[u], b)
	}
	return units
}

// difference has each fact that findings rest on, by its digest, with how much more often one state has it than the other.
type difference map[uint64]*fact

type fact struct {
	balance int
	// files are those whose findings rest on it, and provides the objects that others may refer to.
	files    []string
	provides []deploy.ID
	// bearsOnOthers says that the findings of other builds in those files rest on it too.
	bearsOnOthers bool
}

var seed = maphash.MakeSeed()

func (d difference) count(weight int, f fact, spelling string) {
	digest := maphash.String(seed, fmt.Sprint(f.files, f.provides, spelling))
	if d[digest] == nil {
		d[digest] = &f
	}
	d[digest].balance += weight
}

// add counts the facts of a build. It gives the files that have to be checked even if those are the same.
func (d difference) add(b *deploy.Build, weight int) (files []string) {
	if b.Release != nil {
		return b.Paths()
	}
	for _, in := range b.Inputs {
		d.count(weight, fact{files: []string{in.Path}, bearsOnOthers: true}, fmt.Sprint(in.Use))
	}
	out := b.Output()
	context := fmt.Sprint(out.Opaque)
	if v := out.Variables; v != nil {
		context += fmt.Sprint(v.Complete, slices.Sorted(maps.Keys(v.Sources)))
	}
	for i, o := range slices.Concat(out.Objects, out.Dropped) {
		d.count(weight, fact{files: o.Files()}, fmt.Sprint(context, i < len(out.Objects), len(o.Parts), o.Root.Digest(nil)))
		for _, p := range o.Provides() {
			d.count(weight, fact{provides: []deploy.ID{p.ID}}, fmt.Sprint(p.Namespace, i < len(out.Objects)))
		}
	}
	for _, r := range b.References() {
		for _, p := range b.Catalogue().Find(r.ID, r.Namespace) {
			d.count(weight, fact{files: p.By.Files()}, fmt.Sprint(r.AsEnv, document.NewSequence(nil, r.Keys...).Texts()))
		}
	}
	for _, found := range rules.InBuild(b) {
		if found.Case == nil {
			d.count(weight, fact{files: []string{found.At.Path}, bearsOnOthers: true}, "vouched")
		} else {
			files = append(files, found.At.Path)
		}
	}
	return files
}

// retypedSince lists the files that may have objects of a changed CRD's group, and those that may patch them.
func (r *run) retypedSince(before *run) []string {
	groups := slices.Concat(before.repository.GroupsDefinedIn(r.Changed), r.repository.GroupsDefinedIn(r.Changed))
	if len(groups) == 0 {
		return nil
	}
	files := slices.Clone(r.repository.Search(groups...))
	for _, b := range r.buildsOn(repo.PathsOf(files)) {
		files = append(files, b.Paths()...)
	}
	return files
}

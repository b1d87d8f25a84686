package check

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// scope is the files to check. Those that are selected are true; the others are checked for what those cause in them.
type scope map[string]bool

// scope takes the files that some paths cover, and those of the builds that read or looked for one: now, or in the base.
func (r *run) scope(paths repo.Paths, base func() *run) scope {
	s := scope{}
	for name := range paths {
		for _, file := range repo.Below(r.state.Files(), name) {
			s[file] = true
		}
		if (repo.Has(r.state, name) || r.Named[name]) && r.state.Stat(name).Kind != repo.Folder {
			s[name] = true
		}
	}
	if !r.Alone {
		r.addSources(s, paths)
		r.addAffected(s, paths, base)
	}
	maps.DeleteFunc(s, func(file string, _ bool) bool {
		return r.state.Settings.Excludes(file) || (!r.Named[file] && r.state.Stat(file).Kind == repo.Missing)
	})
	return s
}

// addSources selects the files that a selected kustomization generates from, and the patches in a selected folder. git may ignore them.
func (r *run) addSources(s scope, paths repo.Paths) {
	selects := func(name string) bool { return paths.Covers(name) }
	for _, b := range r.repository.Builds {
		for _, in := range b.Inputs {
			switch {
			case in.Use == nil || in.By == nil:
			case !in.IsGenerated():
				if selects(in.Path) {
					s[in.Path] = true
				}
			case r.state.Settings.Excludes(in.By.Path) || (in.Link != "" && r.state.Settings.Excludes(in.Link)):
			case selects(in.Path) || selects(in.Link) || selects(in.Entry.Path) || selects(in.By.Path):
				s[in.Path] = true
			}
		}
	}
}

func (r *run) addAffected(s scope, paths repo.Paths, base func() *run) {
	affected := r.affectedBy(paths)
	if r.Base != nil && !paths["."] {
		before := base()
		affected = slices.Concat(affected, before.affectedBy(paths), r.laidOutOtherwise(before), before.laidOutOtherwise(r))
		affected = append(affected, r.repository.MayReferTo(changedObjects(before.buildsOn(paths), r.buildsOn(paths)))...)
	}
	for _, file := range affected {
		if _, known := s[file]; !known {
			s[file] = false
		}
	}
}

// changedObjects lists those that only one of two states deploys, or that have moved to another namespace.
func changedObjects(before, now []*deploy.Build) (changed []deploy.ID) {
	type placed struct {
		deploy.ID
		namespace string
	}
	balance := map[placed]int{}
	for weight, builds := range map[int][]*deploy.Build{-1: before, 1: now} {
		for _, b := range builds {
			if b.Release != nil {
				continue
			}
			for _, o := range b.Output().Objects {
				for _, p := range o.Provides() {
					balance[placed{p.ID, p.Namespace}] += weight
				}
			}
		}
	}
	for object, difference := range balance {
		if difference != 0 {
			changed = append(changed, object.ID)
		}
	}
	return changed
}

// buildsOn lists the builds whose findings may depend on some paths.
func (r *run) buildsOn(paths repo.Paths) (builds []*deploy.Build) {
	paths = maps.Clone(paths)
	// A file that no kustomization lists is evidence in the builds of the one beside it.
	for _, name := range paths.Sorted() {
		if r.repository.IsUnlisted(name) {
			paths[r.repository.KustomizationIn(path.Dir(name))] = true
		}
	}
	isBorrowed := func(file string) bool {
		return paths.Covers(file) || slices.ContainsFunc(r.repository.Inputs(file), func(in *deploy.Input) bool { return in.RestsOn(paths) })
	}
	for _, b := range r.repository.Builds {
		isInput := slices.ContainsFunc(b.Inputs, func(in *deploy.Input) bool { return paths.Covers(in.Path) })
		if isInput || slices.ContainsFunc(b.Read, paths.Covers) || slices.ContainsFunc(b.Borrows, isBorrowed) {
			builds = append(builds, b)
		}
	}
	return builds
}

// affectedBy lists the files whose findings may depend on some paths.
func (r *run) affectedBy(paths repo.Paths) (files []string) {
	// A link may be a step on the way to any file.
	affectsAll := r.Base != nil && slices.ContainsFunc(paths.Sorted(), func(name string) bool {
		return r.state.Settings.Reads(name) || r.state.Stat(name).Kind == repo.Link || slices.Contains([]string{deploy.SOPSFile, ".gitignore", ".gitmodules"}, path.Base(name))
	})
	if affectsAll {
		files, paths = slices.Clone(r.state.Files()), repo.Paths{".": true}
	}
	for _, b := range r.buildsOn(paths) {
		files = append(files, b.Paths()...)
	}
	return files
}

// laidOutOtherwise lists the files of the builds that another state has with another layout, or not at all.
func (r *run) laidOutOtherwise(other *run) (files []string) {
	layoutOf := func(b *deploy.Build) string {
		layout := fmt.Sprint(b.Layout, b.IsLive(), len(b.Inputs))
		for _, above := range b.Ancestors() {
			layout += above.Root.Path + above.Name
		}
		return layout
	}
	known := map[string]bool{}
	for _, b := range other.repository.Builds {
		known[layoutOf(b)] = true
	}
	for _, b := range r.repository.Builds {
		if !known[layoutOf(b)] {
			files = append(files, b.Paths()...)
		}
	}
	return files
}

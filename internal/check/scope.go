package check

import (
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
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
	}
	for _, file := range affected {
		if _, known := s[file]; !known {
			s[file] = false
		}
	}
}

// affectedBy lists the files whose findings may depend on some paths.
func (r *run) affectedBy(paths repo.Paths) (files []string) {
	bears := func(in *deploy.Input) bool { return paths.Covers(in.Path) && in.BearsOnOthers() }
	// A link may be a step on the way to any file.
	affectsAll := r.Base != nil && slices.ContainsFunc(paths.Sorted(), func(name string) bool {
		return r.state.Settings.Reads(name) || r.state.Stat(name).Kind == repo.Link
	})
	if affectsAll {
		files = slices.Clone(r.state.Files())
	}
	for _, b := range r.repository.Builds {
		if affectsAll || paths["."] || slices.ContainsFunc(b.Read, paths.Covers) || slices.ContainsFunc(b.Inputs, bears) {
			files = append(files, b.Paths()...)
		}
	}
	return append(files, helm.Overriders(r.repository, paths)...)
}

// laidOutOtherwise lists the files of the builds that another state has with another layout, or not at all.
func (r *run) laidOutOtherwise(other *run) (files []string) {
	type layout struct{ root, spelling string }
	known := map[layout]bool{}
	for _, b := range other.repository.Builds {
		known[layout{b.Root.Path, b.Layout}] = true
	}
	for _, b := range r.repository.Builds {
		if !known[layout{b.Root.Path, b.Layout}] {
			files = append(files, b.Paths()...)
		}
	}
	return files
}

// gapsOf are those of the builds that are about a selected file, or about one that such a file names.
func (r *run) gapsOf(s scope) (gaps []deploy.Gap) {
	for _, b := range r.repository.Builds {
		for _, gap := range b.Gaps {
			isNamed := slices.ContainsFunc(gap.Via, func(place deploy.Place) bool { return s[place.Path] })
			if (s[gap.Path] || r.Paths[gap.Path] || isNamed) && !r.state.Settings.Excludes(gap.Path) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

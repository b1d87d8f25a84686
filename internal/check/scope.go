package check

import (
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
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
	var affected []string
	if r.Base == nil || paths["."] {
		affected = r.affectedBy(paths)
	} else {
		affected = append(r.affectedSince(base(), paths), r.retypedSince(base())...)
	}
	for _, file := range affected {
		if _, known := s[file]; !known && file != "" {
			s[file] = false
		}
	}
}

// addBlamed adds the values files that have the findings of a template in the scope, where that declares units.
func (r *run) addBlamed(s scope, charts *charts) {
	has := func(file string) bool {
		_, is := s[file]
		return is
	}
	isOfScope := func(d engine.Diagnostic) bool { return has(d.Declarer) }
	for _, b := range r.repository.Builds {
		for _, file := range b.PrintedFrom {
			if has(file) || !has(b.Root.Path) || r.state.Settings.Excludes(file) {
				continue
			}
			isHere := func(found rules.Built) bool { return found.Case != nil && found.At.Path == file }
			if slices.ContainsFunc(charts.mapped[file], isOfScope) || slices.ContainsFunc(rules.InBuild(b), isHere) {
				s[file] = false
			}
		}
	}
}

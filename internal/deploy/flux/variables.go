package flux

import (
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/envsubst"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// substitute is the last step of a sync's build.
func (l *layout) substitute(s *placedSync) {
	if s.isSubstituted {
		return
	}
	s.isSubstituted = true // a sync may deploy its own file
	var via []deploy.Place
	if !s.postBuild.isEmpty() {
		via = append(via, s.at.Opening())
	}
	// A patch may reach more syncs than can be told, so the variables of every patch count as defined.
	postBuilds := []postBuild{s.postBuild}
	for _, p := range l.patches {
		postBuilds = append(postBuilds, p.postBuild)
		if l.reaches(p, s) {
			via = append(via, p.at.Opening())
		}
	}
	if via != nil {
		s.build.Variables = l.variablesIn(postBuilds)
		s.build.Variables.Via = via
	} else {
		s.build.Variables = l.borrowed(s)
	}
	l.finish(s.build, s.folders)
}

// finish adds the exemptions, and says what the build rests on.
func (l *layout) finish(b *deploy.Build, folders []string) {
	b.Layout = fmt.Sprint(folders, b.Paths())
	v := b.Variables
	if v == nil {
		return
	}
	for _, file := range slices.Sorted(maps.Keys(l.exempt)) {
		isBeside := func(in *deploy.Input) bool { return l.areTogether(file, in.Path) }
		if len(l.exempt[file]) > 0 && (file == b.Root.Path || slices.ContainsFunc(b.Inputs, isBeside)) {
			v.Exempt = append(v.Exempt, l.exempt[file]...)
		}
	}
	for _, place := range slices.Concat(v.Via, v.Sources) {
		b.Read = append(b.Read, place.Path)
	}
	b.Layout += fmt.Sprint(v.Names, v.Complete, v.Exempt)
}

func (l *layout) reaches(p patch, s *placedSync) bool {
	selects := func(target value.Object) bool {
		return (target.Kind == "" || target.Kind == "Kustomization") && target.Selects(s.name, s.labels, s.annotations)
	}
	switch {
	case !slices.ContainsFunc(p.targets, selects):
		return false
	case p.owner == "":
		return l.areTogether(p.at.Path, s.at.Path)
	}
	return slices.ContainsFunc(l.parents(s), func(parent *placedSync) bool { return parent.at.Path == p.at.Path && parent.name == p.owner })
}

// parents are the syncs that deploy the file of another.
func (l *layout) parents(s *placedSync) (parents []*placedSync) {
	for _, in := range l.repository.Inputs(s.at.Path) {
		if parent := l.byBuild[in.Build]; parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

// areTogether reports whether two files are one, or are built by the same kustomization.
func (l *layout) areTogether(a, b string) bool {
	return a == b || slices.ContainsFunc(l.repository.Inputs(a), func(first *deploy.Input) bool {
		return first.Build.Exact && slices.ContainsFunc(l.repository.Inputs(b), func(second *deploy.Input) bool { return second.Build == first.Build })
	})
}

// borrowed gives a sync with no postBuild the variables of the sync that deploys it, if its files use one of them.
// They would not work otherwise, so something outside the repository must be adding it.
func (l *layout) borrowed(s *placedSync) *deploy.Variables {
	for _, parent := range l.parents(s) {
		l.substitute(parent)
		given := parent.build.Variables
		uses := func(in *deploy.Input) bool {
			return slices.ContainsFunc(envsubst.Expressions(l.repository.Text(in.Path)), func(e envsubst.Expression) bool { return given.Names[e.Name] })
		}
		if given != nil && slices.ContainsFunc(s.build.Inputs, uses) {
			return &deploy.Variables{Names: given.Names, Via: given.Via}
		}
	}
	return nil
}

func (l *layout) postBuilds() (all []postBuild) {
	for _, s := range l.syncs {
		all = append(all, s.postBuild)
	}
	for _, p := range l.patches {
		all = append(all, p.postBuild)
	}
	return all
}

// readProviders takes the keys of every object that has the name of one in a substituteFrom, since several clusters may each have their own.
func (l *layout) readProviders() {
	names := map[string]bool{}
	for _, p := range l.postBuilds() {
		for _, provider := range p.from {
			names[provider.Name] = true
		}
	}
	if len(names) == 0 {
		return
	}
	files := repo.PathsOf(l.repository.Search(slices.Sorted(maps.Keys(names))...))
	// An env file or a patch need not spell the name.
	for _, b := range l.repository.Builds {
		for _, in := range b.Inputs {
			if in.Use != nil && in.Use.As != value.Entry && names[in.Use.Object.Name] {
				files[in.Path] = true
			}
		}
	}
	for _, file := range files.Sorted() {
		for _, keys := range l.repository.KeysIn(file) {
			l.providers[keys.ID] = append(l.providers[keys.ID], keys)
		}
	}
}

func (l *layout) variablesIn(postBuilds []postBuild) *deploy.Variables {
	v := &deploy.Variables{Names: map[string]bool{}, Complete: true}
	add := func(names []string, complete bool) {
		v.Complete = v.Complete && complete
		for _, name := range names {
			v.Names[name] = true
		}
	}
	added := map[deploy.ID]bool{}
	for _, p := range postBuilds {
		add(p.names, !p.open)
		for _, provider := range p.from {
			if added[provider] {
				continue
			}
			added[provider] = true
			add(deploy.AllKeys(l.providers[provider]))
			for _, keys := range l.providers[provider] {
				v.Sources = append(v.Sources, keys.At.Opening())
			}
		}
	}
	return v
}

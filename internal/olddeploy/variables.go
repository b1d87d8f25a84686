package olddeploy

import (
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/flux"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func (p place) Variables(object set.Name) (all set.Variables, substituted bool) {
	l := p.layout()
	all = set.Variables{Names: map[string]bool{}, Complete: true}
	origin := p.path
	if object.Kustomization != "" {
		origin = object.Kustomization
	} else if !p.isManifest() {
		return all, false
	}
	syncs := l.syncsOf(origin)
	for _, s := range syncs {
		if own := l.variablesOf(s); own.Names != nil {
			maps.Copy(all.Names, own.Names)
			all.Complete, substituted = all.Complete && own.Complete, true
		}
	}
	if !substituted && p.Substituted(p.path) {
		all, substituted = l.variablesIn(l.allPostBuilds()), true
		all.Complete = false
	}
	return all, substituted && !l.isExempt(object.ID, origin, syncs)
}

// variablesOf has no Names for a sync that substitutes nothing.
func (l *layout) variablesOf(s *placedSync) set.Variables {
	if s.variables != nil {
		return *s.variables
	}
	s.variables = &set.Variables{} // a sync may deploy its own file
	postBuilds := []flux.PostBuild{s.PostBuild}
	substitutes := !s.PostBuild.IsEmpty()
	// A patch may reach more syncs than can be told, so the variables of every patch count as defined.
	for _, patch := range l.postBuilds {
		postBuilds = append(postBuilds, patch.PostBuild)
		substitutes = substitutes || l.reaches(patch, s)
	}
	if substitutes {
		*s.variables = l.variablesIn(postBuilds)
	} else {
		*s.variables = l.borrowed(s)
	}
	return *s.variables
}

func (l *layout) reaches(patch placedPatch, s *placedSync) bool {
	selects := func(target value.Object) bool {
		return (target.Kind == "" || target.Kind == "Kustomization") && target.Selects(s.Name, s.Labels, s.Annotations)
	}
	switch {
	case !slices.ContainsFunc(patch.Targets, selects):
		return false
	case patch.Owner == "":
		return l.areTogether(patch.file, s.file)
	}
	return slices.ContainsFunc(l.syncsOf(s.file), func(parent *placedSync) bool { return parent.file == patch.file && parent.Name == patch.Owner })
}

func (l *layout) areTogether(a, b string) bool {
	for top := range l.graph().Tops(a) {
		if _, shared := l.graph().Tops(b)[top]; shared {
			return true
		}
	}
	return false
}

// borrowed gives a sync with no postBuild the variables of the sync that deploys it, if its files use one of them.
// They would not work otherwise, so something outside the repository must be adding it.
func (l *layout) borrowed(s *placedSync) set.Variables {
	for _, parent := range l.syncsOf(s.file) {
		names := l.variablesOf(parent).Names
		uses := func(file string) bool {
			return slices.ContainsFunc(flux.Expressions(l.content(file)), func(e flux.Expression) bool { return names[e.Name] })
		}
		if len(names) > 0 && slices.ContainsFunc(l.filesOf(s), uses) {
			return set.Variables{Names: names}
		}
	}
	return set.Variables{}
}

func (l *layout) allPostBuilds() []flux.PostBuild {
	var all []flux.PostBuild
	for _, s := range l.syncs {
		all = append(all, s.PostBuild)
	}
	for _, patch := range l.postBuilds {
		all = append(all, patch.PostBuild)
	}
	return all
}

// learnProviders gets the facts of the files that may give keys to a Secret or a ConfigMap of some postBuild.
func (l *layout) learnProviders() {
	var names, nameless []string
	for _, postBuild := range l.allPostBuilds() {
		for _, provider := range postBuild.From {
			names = append(names, provider.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, s := range l.Finder.Sources {
		if s.Err == nil && s.Use.As != value.Entry && slices.Contains(names, s.Use.Object.Name) {
			nameless = append(nameless, s.Path)
		}
	}
	l.learn(nameless, "")
	l.learn(l.files(), names...)
}

// variablesIn takes the keys of every object with a provider's name, since several clusters may each have their own.
func (l *layout) variablesIn(postBuilds []flux.PostBuild) set.Variables {
	variables := set.Variables{Names: map[string]bool{}, Complete: true}
	add := func(names []string, complete bool) {
		variables.Complete = variables.Complete && complete
		for _, name := range names {
			variables.Names[name] = true
		}
	}
	for _, postBuild := range postBuilds {
		add(postBuild.Names, !postBuild.Open)
		for _, provider := range postBuild.From {
			var told []set.Keys
			for _, file := range l.about[set.ID(provider)] {
				told = append(told, l.facts[file].Keys[set.ID(provider)]...)
			}
			add(set.AllKeys(told))
		}
	}
	return variables
}

// isExempt looks in the files that are built with an object's own, and in those of its syncs.
func (l *layout) isExempt(object set.ID, file string, syncs []*placedSync) bool {
	return slices.ContainsFunc(l.exempting, func(other string) bool {
		isSync := slices.ContainsFunc(syncs, func(s *placedSync) bool { return s.file == other })
		return slices.ContainsFunc(l.facts[other].Exempt, func(id set.ID) bool { return id.Covers(object) }) && (isSync || l.areTogether(other, file))
	})
}

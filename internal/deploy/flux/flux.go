// Package flux finds the Kustomizations of Flux, the files that each deploys, and the variables that it substitutes.
package flux

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
)

// layout is all that a repository's files say of Flux.
type layout struct {
	repository *deploy.Repository
	graph      *kustomize.Graph
	syncs      []*placedSync
	patches    []patch
	exempt     map[string][]deploy.ID // by file
	byBuild    map[*deploy.Build]*placedSync
	providers  map[deploy.ID][]deploy.Keys
}

// placedSync is a sync with the folders that it deploys.
type placedSync struct {
	sync
	folders []string
	build   *deploy.Build
	// isSubstituted says that the build has been given its variables, or none.
	isSubstituted bool
}

// Add builds Flux's units. Those of kustomize have to be there already.
// declared are the files that the settings say are substituted.
func Add(r *deploy.Repository, graph *kustomize.Graph, declared []string) {
	l := &layout{
		repository: r, graph: graph,
		exempt: map[string][]deploy.ID{}, byBuild: map[*deploy.Build]*placedSync{}, providers: map[deploy.ID][]deploy.Keys{},
	}
	for _, file := range r.Search(words...) {
		s := summarise(r, file)
		for _, found := range s.syncs {
			l.syncs = append(l.syncs, &placedSync{sync: found})
		}
		l.patches = append(l.patches, s.patches...)
		l.exempt[file] = s.exempt
	}
	if len(l.syncs) > 0 {
		l.locate()
	}
	l.readProviders()
	for _, s := range l.syncs {
		r.Add(l.unitOf(s))
	}
	// A parent's patches reach the syncs that it deploys, so this step waits until all are read.
	for _, s := range l.syncs {
		l.substitute(s)
	}
	r.Add(l.declared(declared))
}

func (l *layout) unitOf(s *placedSync) deploy.Unit {
	kustomized, files := l.contents(s)
	read := func(b *deploy.Build) {
		s.build, l.byBuild[b] = b, s
		b.Kustomized, b.Read = true, []string{s.at.Path}
		for _, file := range files {
			b.Add(deploy.Input{Path: file, Entry: s.at.Opening()})
		}
	}
	return deploy.Unit{Root: s.at, Steps: []deploy.Step{read, l.graph.Step(s.at.Opening(), kustomized...)}}
}

// declared is the unit of the files that only the settings know to be substituted.
func (l *layout) declared(files []string) deploy.Unit {
	read := func(b *deploy.Build) {
		for _, file := range files {
			if slices.ContainsFunc(l.repository.Inputs(file), func(in *deploy.Input) bool { return in.Build.Variables != nil }) {
				continue
			}
			described := l.repository.Describe(file)
			if !described.IsGenerated() {
				b.Add(deploy.Input{Path: file})
			}
			for _, use := range described.Uses {
				b.Add(deploy.Input{Path: file, Use: &use})
			}
		}
	}
	substitute := func(b *deploy.Build) {
		b.Variables = l.variablesIn(l.postBuilds())
		b.Variables.Complete = false
		l.finish(b, nil)
	}
	return deploy.Unit{Steps: []deploy.Step{read, substitute}}
}

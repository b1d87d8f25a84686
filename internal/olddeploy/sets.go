package olddeploy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func (p place) Chain(name set.Name) (chain pem.Summary, known bool) {
	for _, s := range p.Finder.Sources {
		if s.Kustomization == name.Kustomization && s.Use.Key == "tls.crt" && s.Use.Object.Name == name.Name && s.Err == nil {
			chain, known = p.factsOf(s.Path, p.Finder.UsesOf(s.Path)).Chains[name]
		}
	}
	return chain, known
}

func (p place) Sets(name set.Name) []set.Knowledge {
	// Most files stand under no kustomization, and then the repository need not be read.
	if !p.Finder.HasAbove(p.path) && p.facts[p.path].Keys[name.ID] == nil {
		return nil
	}
	var sets []set.Knowledge
	tops := p.graph().Tops(cmp.Or(name.Kustomization, p.path))
	for _, top := range slices.Sorted(maps.Keys(tops)) {
		if !tops[top].Opaque {
			p.learnUnder(top, name.Name)
			sets = append(sets, p.knowledge(top, name.ID, tops[top].In(name.Namespace)))
		}
	}
	return sets
}

// learnUnder gets the facts of the files under a top that can have to do with a name. A patch or an env file need not spell it.
func (r *Repository) learnUnder(top, name string) {
	unread, started := r.unread[top]
	if !started {
		var nameless []string
		for _, path := range r.graph().Below(top) {
			switch uses := r.graph().Uses[path]; {
			case slices.ContainsFunc(uses, func(use value.Use) bool { return use.As != value.Entry }), r.graph().IsKustomization(path):
				nameless = append(nameless, path)
			case len(uses) == 0:
				unread = append(unread, path)
			}
		}
		r.learn(nameless, "")
	}
	r.unread[top] = r.learn(unread, name)
}

// knowledge gathers what the files under a top say of the object that an ID means at a placement.
func (r *Repository) knowledge(top string, id set.ID, from kustomize.Placement) set.Knowledge {
	var k set.Knowledge
	counts := func(path string, name set.Name) bool {
		placement, under := r.graph().Tops(cmp.Or(name.Kustomization, path))[top]
		meets := under && placement.In(name.Namespace).Meets(from)
		if meets && placement.Opaque {
			k.Keys = append(k.Keys, set.Keys{Open: true})
		}
		return meets
	}
	for _, pattern := range id.Patterns() {
		for _, path := range r.about[pattern] {
			for _, keys := range r.facts[path].Keys[pattern] {
				if counts(path, keys.Name) {
					k.Keys = append(k.Keys, keys)
				}
			}
			for _, reference := range r.facts[path].References[pattern] {
				if counts(path, reference.Name) {
					k.References = append(k.References, reference)
				}
			}
		}
	}
	for _, path := range r.patches {
		if _, under := r.graph().Tops(path)[top]; under {
			k.Patched = append(k.Patched, r.facts[path].Patched...)
		}
	}
	return k
}

// Readers lists the files that refer to the Secrets and ConfigMaps of a file, with the objects that each refers to.
func (r *Repository) Readers(path string) map[string][]set.ID {
	readers := map[string][]set.ID{}
	if !r.Finder.HasAbove(path) {
		return readers
	}
	for id := range r.facts[path].Keys {
		for top := range r.graph().Tops(path) {
			r.learnUnder(top, id.Name)
			for _, reader := range r.about[id] {
				if _, under := r.graph().Tops(reader)[top]; under && len(r.facts[reader].References[id]) > 0 {
					readers[reader] = append(readers[reader], id)
				}
			}
		}
	}
	return readers
}

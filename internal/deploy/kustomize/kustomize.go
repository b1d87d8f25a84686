// Package kustomize finds the units of kustomize, and reads what each lists, generates from and patches with.
package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// Graph is the kustomizations of a repository, with what each leads to.
type Graph struct {
	repository *deploy.Repository
	// byFolder has nil for a folder with no kustomization.
	byFolder map[string]*node
}

// node is a kustomization in its folder.
type node struct {
	deploy.Placement
	// path is the file's real one.
	path, dir string
	edges     []edge
	read      []string
	gaps      []deploy.Gap
	isListed  bool
}

// edge leads to a file, or to another kustomization.
type edge struct {
	deploy.Input
	to          *node
	isComponent bool
}

// Read reads every kustomization of a repository.
func Read(r *deploy.Repository) *Graph {
	g := &Graph{r, map[string]*node{}}
	files := repo.Filter(r.Files(), func(file string) bool { return value.IsKustomization(path.Base(file)) })
	r.Prefetch(files)
	for _, file := range files {
		g.in(path.Dir(file))
	}
	return g
}

// Has reports whether a folder has a kustomization.
func (g *Graph) Has(dir string) bool { return g.byFolder[dir] != nil }

// Units are the kustomizations that no other lists, and one of each cycle.
func (g *Graph) Units() (units []deploy.Unit) {
	reached := map[*node]bool{}
	var reach func(*node)
	reach = func(n *node) {
		if n != nil && !reached[n] {
			reached[n] = true
			for _, e := range n.edges {
				reach(e.to)
			}
		}
	}
	for _, listed := range []bool{false, true} {
		for _, dir := range slices.Sorted(maps.Keys(g.byFolder)) {
			if n := g.byFolder[dir]; n != nil && n.isListed == listed && !reached[n] {
				reach(n)
				units = append(units, deploy.Unit{Root: deploy.Place{Path: n.path}, Steps: []deploy.Step{g.Step(deploy.Place{}, dir), markExact}})
			}
		}
	}
	return units
}

func markExact(b *deploy.Build) { b.Exact = true }

// Step adds all that the kustomizations of some folders lead to. entry is what names those folders.
func (g *Graph) Step(entry deploy.Place, dirs ...string) deploy.Step {
	return func(b *deploy.Build) {
		b.Kustomized = true
		added := map[*node]bool{}
		for _, dir := range dirs {
			g.byFolder[dir].addTo(b, deploy.Input{Entry: entry}, added)
		}
	}
}

// addTo adds a kustomization once. Of several ways to it, the first counts.
func (n *node) addTo(b *deploy.Build, at deploy.Input, added map[*node]bool) {
	if added[n] {
		return
	}
	added[n] = true
	at.Path, at.Placement = n.path, at.Then(n.Placement)
	at.Opaque = at.Opaque || n.hasOpaqueComponent(map[*node]bool{})
	self := b.Add(at)
	b.Read = append(b.Read, n.read...)
	b.Gaps = append(b.Gaps, n.gaps...)
	for _, e := range n.edges {
		e.By, e.Placement = self, self.Placement
		if e.to != nil {
			e.to.addTo(b, e.Input, added)
		} else {
			b.Add(e.Input)
		}
	}
}

// hasOpaqueComponent looks through components of components too, since each works on all that its parent has.
func (n *node) hasOpaqueComponent(seen map[*node]bool) bool {
	seen[n] = true
	return slices.ContainsFunc(n.edges, func(e edge) bool {
		return e.isComponent && e.to != nil && !seen[e.to] && (e.to.Opaque || e.to.hasOpaqueComponent(seen))
	})
}

// in reads the kustomization of a real folder, or gives nil.
func (g *Graph) in(dir string) *node {
	if n, known := g.byFolder[dir]; known {
		return n
	}
	g.byFolder[dir] = nil
	for _, name := range value.KustomizationNames {
		given := path.Join(dir, name)
		if file, err := repo.ResolveFile(g.repository, given); err == nil {
			n := &node{path: file, dir: dir, read: []string{given}}
			g.byFolder[dir] = n
			g.link(n)
			break
		}
	}
	return g.byFolder[dir]
}

func (g *Graph) parse(source string, as string, parse func(string) *kustomization) *kustomization {
	return deploy.Parsed(g.repository, as, source, func() *kustomization { return parse(source) })
}

func (g *Graph) link(n *node) {
	k := g.parse(g.repository.Text(n.path), "kustomization", parseKustomization)
	n.Placement = k.Placement
	for _, e := range k.entries {
		g.follow(n, e, deploy.Place{Path: n.path, Span: e.span})
	}
	for _, item := range k.plugins {
		source, at := item.name, deploy.Place{Path: n.path, Span: item.span}
		if !strings.Contains(source, "\n") {
			file := g.follow(n, item, at)
			source, at = g.repository.Text(file), deploy.Place{Path: file}
			n.read = append(n.read, file)
		}
		plugins := g.parse(source, "plugins", parsePlugins)
		n.Opaque = n.Opaque || plugins.Opaque
		for _, e := range plugins.entries {
			g.follow(n, e, at)
		}
	}
}

// follow adds the edge for an entry, and returns the file that it leads to, if it does.
func (g *Graph) follow(n *node, e entry, at deploy.Place) (file string) {
	isSource := e.use != nil && e.use.As != value.Patch
	if strings.HasPrefix(e.name, "https://") || strings.HasPrefix(e.name, "http://") {
		if isSource {
			// A URL may hold a credential, so it is not shown.
			n.gaps = append(n.gaps, deploy.Gap{Path: n.path, Reason: "a generator reads a URL, which is not fetched"})
		}
		return ""
	}
	given := repo.Join(n.dir, e.name)
	resolved, kind, err := repo.Resolve(g.repository, given)
	next := edge{Input: deploy.Input{Path: resolved, Entry: at}, isComponent: e.isComponent}
	if resolved != given {
		next.Link = given
		n.read = append(n.read, given)
	}
	switch {
	case kind == repo.File:
		next.Use = n.useOf(e)
		n.edges = append(n.edges, next)
		return resolved
	case isSource:
		n.gaps = append(n.gaps, n.gapFor(e, given, at, cmp.Or(err, kind.Err())))
	case kind != repo.Folder || e.use != nil:
	case g.in(resolved) == nil:
		n.read = append(n.read, path.Join(resolved, value.KustomizationNames[0]))
	default:
		next.to = g.in(resolved)
		next.to.isListed = true
		n.edges = append(n.edges, next)
	}
	return ""
}

// useOf tells a generator's object from those of the same name that other kustomizations make.
func (n *node) useOf(e entry) *value.Use {
	if e.use == nil || e.use.As == value.Patch {
		return e.use
	}
	use := *e.use
	use.Object.Kustomization = n.path
	return &use
}

func (n *node) gapFor(source entry, given string, at deploy.Place, err error) deploy.Gap {
	const reason = "a kustomize generator reads it, and it is "
	// A literal in the wrong list has its value where the path would be.
	mayBeValue := errors.Is(err, fs.ErrNotExist) || names.HasToken(path.Base(given))
	if source.isKeyed && source.use.Object.IsSecret() && mayBeValue {
		return deploy.Gap{Path: n.path, Reason: "a secretGenerator's KEY=PATH names a file that is not there"}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("not there")
	}
	return deploy.Gap{Path: given, Via: []deploy.Place{at, {Path: n.path}}, Reason: reason + err.Error()}
}

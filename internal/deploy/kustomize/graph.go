// Package kustomize finds the units of kustomize, and builds each as kustomize build does, on nodes that keep their places.
package kustomize

import (
	"maps"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Graph is the kustomizations of a repository, with what each leads to. Reading it parses no manifest.
type Graph struct {
	repository *deploy.Repository
	// byFolder has nil for a folder with no kustomization.
	byFolder map[string]*node
	// embedded has the patches that stand in kustomizations, since a component's are applied many times.
	embedded repo.Memo[*document.Node, *deploy.Stream]
}

// node is a kustomization in its folder.
type node struct {
	graph *Graph
	// path is the file's real one. It is empty for a kustomization that a deployer makes up.
	path, dir string
	// rival is a second kustomization in the folder, if there is one.
	rival string
	// root is nil if the file does not parse.
	root *document.Node
	// edges are in the order of the entries, and byEntry has the same by the node that spells the path.
	edges   []*edge
	byEntry map[*document.Node]*edge
	plugins []*document.Node
	read    []string

	isListed, isLinking bool
	// hasCharts says that it leads to helmCharts. accumulations are then by the namespace above.
	hasCharts     bool
	accumulations repo.Memo[string, *repo.Weak[accumulation]]
}

// Read reads every kustomization of a repository.
func Read(r *deploy.Repository) *Graph {
	g := &Graph{repository: r, byFolder: map[string]*node{}}
	for _, file := range r.Files() {
		if value.IsKustomization(path.Base(file)) {
			g.in(path.Dir(file))
		}
	}
	return g
}

// Has reports whether a folder has a kustomization.
func (g *Graph) Has(dir string) bool { return g.byFolder[dir] != nil }

// in reads the kustomization of a real folder, or gives nil.
func (g *Graph) in(dir string) *node {
	if n, known := g.byFolder[dir]; known {
		return n
	}
	g.byFolder[dir] = nil
	var given, files []string
	for _, name := range value.KustomizationNames {
		name = path.Join(dir, name)
		given = append(given, name)
		// A disk that ignores letter case has one file under two names, and lists it once.
		if files != nil && !repo.Has(g.repository, name) {
			continue
		}
		if file, err := repo.ResolveFile(g.repository, name); err == nil {
			files = append(files, file)
		}
	}
	if files == nil {
		return nil
	}
	n := g.newNode(files[0], dir, rootOf(g.repository.Stream(files[0])))
	n.read, g.byFolder[dir] = given, n
	if len(files) > 1 {
		n.rival = files[1]
	}
	n.link()
	return n
}

func (g *Graph) newNode(file, dir string, root *document.Node) *node {
	return &node{graph: g, path: file, dir: dir, root: root, byEntry: map[*document.Node]*edge{}}
}

func (g *Graph) nodes() (all []*node) {
	for _, dir := range slices.Sorted(maps.Keys(g.byFolder)) {
		if n := g.byFolder[dir]; n != nil {
			all = append(all, n)
		}
	}
	return all
}

// Units are the kustomizations that no other lists, and the releases of their charts.
func (g *Graph) Units() (units []deploy.Unit) {
	for _, n := range g.nodes() {
		if !n.isListed {
			steps := []deploy.Step{g.Step(deploy.Place{}, n.dir, nil)}
			units = append(units, deploy.Unit{Root: deploy.Place{Path: n.path}, Name: n.name(), Steps: steps, Assumed: true})
		}
		units = append(units, n.releaseUnits()...)
	}
	return units
}

func (n *node) name() string {
	if n.dir == "." {
		return "the kustomization"
	}
	return "the kustomization in " + n.dir
}

// Step builds the kustomization of a folder. entry is what names the folder.
// edit may be nil, or else changes the kustomization first. It gets nil where the folder has none.
func (g *Graph) Step(entry deploy.Place, dir string, edit func(kustomization *document.Node) *document.Node) deploy.Step {
	return func(b *deploy.Build) {
		n := g.edited(dir, edit)
		b.Kustomized = true
		n.addTo(b, deploy.Input{Entry: entry}, map[*node]bool{})
		b.Then(func(out *deploy.Output) { n.accumulated("").finish(out) })
	}
}

func (g *Graph) edited(dir string, edit func(*document.Node) *document.Node) *node {
	n := g.byFolder[dir]
	if n == nil {
		n = g.newNode("", dir, nil)
	}
	isBroken := n.path != "" && n.root == nil
	if edit == nil || isBroken {
		return n
	}
	root := edit(n.root)
	if root == n.root {
		return n
	}
	edited := g.newNode(n.path, dir, root)
	edited.read = []string{path.Join(dir, value.KustomizationNames[0])}
	edited.link()
	return edited
}

// addTo notes what a kustomization reads, once. Of several ways to it, the first counts.
func (n *node) addTo(b *deploy.Build, at deploy.Input, added map[*node]bool) {
	if added[n] {
		return
	}
	added[n] = true
	var self *deploy.Input
	if n.path != "" {
		at.Path = n.path
		self = b.Add(at)
	}
	b.Read = append(b.Read, n.read...)
	for _, e := range n.edges {
		in := e.Input
		in.By = self
		switch {
		case e.to != nil:
			e.to.addTo(b, in, added)
		case in.Path != "":
			b.Add(in)
		}
	}
}

package kustomize

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Placement is what the kustomizations on the way to a file do to its objects.
type Placement struct {
	Namespace string
	// Affixes are the prefixes and suffixes of names, outermost first.
	Affixes string
	// Opaque says that a replacement, a transformer or a plugin may change any field.
	Opaque bool
}

func (p Placement) then(inner Placement) Placement {
	return Placement{cmp.Or(p.Namespace, inner.Namespace), p.Affixes + inner.Affixes, p.Opaque || inner.Opaque}
}

// Meets reports whether an object may refer to another by the name that it is written with.
func (p Placement) Meets(other Placement) bool {
	sameNamespace := p.Namespace == other.Namespace || p.Namespace == "" || other.Namespace == ""
	return sameNamespace && (strings.HasPrefix(p.Affixes, other.Affixes) || strings.HasPrefix(other.Affixes, p.Affixes))
}

// In gives an object's own namespace to a placement that has none.
func (p Placement) In(namespace string) Placement { return p.then(Placement{Namespace: namespace}) }

// listing is what one kustomization names, as it is written.
type listing struct {
	Placement
	resources, components []string
}

func readListing(root *document.Node) *listing {
	l := &listing{resources: slices.Concat(root.Get("resources").Texts(), root.Get("bases").Texts()), components: root.Get("components").Texts()}
	l.Namespace = root.Get("namespace").Text()
	l.Opaque = len(root.Get("replacements").Items()) > 0 || len(root.Get("transformers").Items()) > 0
	if affixes := root.Get("namePrefix").Text() + "*" + root.Get("nameSuffix").Text(); affixes != "*" {
		l.Affixes = affixes + "/"
	}
	return l
}

// Graph says which kustomizations lead to which files. Its nodes are files, and the kustomizations are among them.
type Graph struct {
	finder *Finder
	// Uses has what generators and patches make of their files.
	Uses map[string][]value.Use

	byFolder          map[string]string
	children, parents map[string][]string
	tops              map[string]map[string]Placement
}

// Graph reads all the kustomizations among the files of a repository.
func (f *Finder) Graph(files []string, root string) *Graph {
	kustomizations := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !value.IsKustomization(filepath.Base(path)) })
	f.Tree.Expect(kustomizations)
	for _, path := range kustomizations {
		f.ReadResolved(path, path, root)
	}
	g := &Graph{
		finder: f, Uses: map[string][]value.Use{}, byFolder: map[string]string{},
		children: map[string][]string{}, parents: map[string][]string{}, tops: map[string]map[string]Placement{},
	}
	kustomizations = slices.Sorted(maps.Keys(f.listings))
	for _, path := range kustomizations {
		g.byFolder[filepath.Dir(path)] = path
	}
	for _, path := range kustomizations {
		g.follow(path, files, root)
	}
	for _, s := range f.Sources {
		if s.Err == nil {
			g.link(s.Kustomization, s.Path)
			g.Uses[s.Path] = append(g.Uses[s.Path], s.Use)
		}
	}
	return g
}

func (g *Graph) follow(kustomization string, files []string, root string) {
	l := g.finder.listings[kustomization]
	for i, name := range slices.Concat(l.resources, l.components) {
		child := g.resolve(filepath.Join(filepath.Dir(kustomization), filepath.FromSlash(name)), files, root)
		if child == "" {
			continue
		}
		g.link(kustomization, child)
		// A component works on all that its parent has.
		if component := g.finder.listings[child]; component != nil && i >= len(l.resources) {
			l.Opaque = l.Opaque || component.Opaque
		}
	}
}

// resolve finds the file or the kustomization that a path names. It is empty for a remote or a missing one.
func (g *Graph) resolve(path string, sorted []string, root string) string {
	if _, listed := slices.BinarySearch(sorted, path); listed {
		return path
	}
	if kustomization := g.byFolder[path]; kustomization != "" {
		return kustomization
	}
	for _, candidate := range []string{filepath.Join(path, value.KustomizationNames[0]), path} {
		if resolved, err := g.finder.Tree.Resolve(candidate, root); err == nil {
			return resolved
		}
	}
	return ""
}

func (g *Graph) link(parent, child string) {
	g.children[parent] = append(g.children[parent], child)
	g.parents[child] = append(g.parents[child], parent)
}

// In is the kustomization of a folder, or empty.
func (g *Graph) In(folder string) string { return g.byFolder[folder] }

// IsListed reports whether some kustomization names a file.
func (g *Graph) IsListed(path string) bool { return len(g.parents[path]) > 0 }

// Tops are the kustomizations that lead to a file and are in no other, with what each does to it.
// A file that none leads to is its own top. Of several ways from one top, the first counts.
func (g *Graph) Tops(path string) map[string]Placement {
	if tops, known := g.tops[path]; known {
		return tops
	}
	var own Placement
	if l := g.finder.listings[path]; l != nil {
		own = l.Placement
	}
	tops := map[string]Placement{}
	g.tops[path] = nil // a cycle ends here
	for _, parent := range slices.Backward(g.parents[path]) {
		for top, placement := range g.Tops(parent) {
			tops[top] = placement.then(own)
		}
	}
	if len(tops) == 0 {
		tops[path] = own
	}
	g.tops[path] = tops
	return tops
}

// Above lists a file and all the kustomizations that lead to it.
func (g *Graph) Above(path string) []string { return reach(path, g.parents) }

// Below lists a kustomization and all the files that it leads to.
func (g *Graph) Below(path string) []string { return reach(path, g.children) }

func reach(start string, edges map[string][]string) []string {
	all, seen := []string{start}, map[string]bool{start: true}
	for i := 0; i < len(all); i++ {
		for _, next := range edges[all[i]] {
			if !seen[next] {
				all = append(all, next)
				seen[next] = true
			}
		}
	}
	return all
}

// HasAbove reports whether a kustomization that has been read stands in a file's folder, or in one above it.
func (f *Finder) HasAbove(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if slices.ContainsFunc(value.KustomizationNames[:], func(name string) bool { return f.listings[filepath.Join(dir, name)] != nil }) {
			return true
		}
	}
	return false
}

// IsKustomization reports whether a file is one.
func (g *Graph) IsKustomization(path string) bool { return g.finder.listings[path] != nil }

// Package deploy works out what a repository's files mean for each other: which are deployed together, and by what.
// It reads a file only when a question needs it.
package olddeploy

import (
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Repository answers the questions of the files under one folder. It is not safe for concurrent use.
type Repository struct {
	Sources

	files  func() []string // YAML files and kustomizations, sorted
	graph  func() *kustomize.Graph
	layout func() *layout

	contents           map[string]string // of files whose facts are not known
	facts              map[string]*set.Facts
	about              map[set.ID][]string // the files with keys of an object, or with references to it
	patches, exempting []string
	values             map[string]*document.Node // of charts
	unread             map[string][]string       // of the files under each top
}

// Sources are where a repository's answers come from.
type Sources struct {
	// Root is empty for a stream, which has no files around it.
	Root   string
	Finder *kustomize.Finder
	// Tell gives the facts of a file that is not being checked.
	Tell func(value.File) set.Facts
	// Substituted reports whether the settings say that Flux substitutes a file.
	Substituted func(path string) bool
}

// Open reads nothing yet.
func Open(sources Sources) *Repository {
	r := &Repository{
		Sources: sources, contents: map[string]string{}, facts: map[string]*set.Facts{}, about: map[set.ID][]string{},
		values: map[string]*document.Node{}, unread: map[string][]string{},
	}
	r.files = sync.OnceValue(r.list)
	r.graph = sync.OnceValue(func() *kustomize.Graph { return r.Finder.Graph(r.files(), r.Root) })
	r.layout = sync.OnceValue(r.readLayout)
	return r
}

// Alone gives the surroundings of a stream that is a set by itself.
func Alone(told set.Facts) set.Surroundings {
	r := Open(Sources{Finder: &kustomize.Finder{Tree: repo.Overlay{}}, Substituted: func(string) bool { return false }})
	r.Know("", told)
	return r.Around("")
}

func (r *Repository) tree() repo.Tree { return r.Finder.Tree }

func (r *Repository) list() []string {
	if r.Root == "" {
		return nil
	}
	files := r.tree().List(r.Root, value.IsYAMLFile)
	slices.Sort(files)
	return files
}

// Know takes the facts of a file, which is then never read for them. They replace any that it told before.
func (r *Repository) Know(path string, facts set.Facts) {
	known := r.facts[path] != nil
	index := func(paths []string) []string {
		if known && slices.Contains(paths, path) {
			return paths
		}
		return append(paths, path)
	}
	r.facts[path] = &facts
	delete(r.contents, path)
	for id := range facts.Keys {
		r.about[id] = index(r.about[id])
	}
	for id := range facts.References {
		if facts.Keys[id] == nil {
			r.about[id] = index(r.about[id])
		}
	}
	if len(facts.Exempt) > 0 {
		r.exempting = index(r.exempting)
	}
	if len(facts.Patched) > 0 {
		r.patches = index(r.patches)
	}
}

// content is empty for a file that cannot be read, which then tells nothing.
func (r *Repository) content(path string) string {
	content, read := r.contents[path]
	if !read {
		content, _ = r.tree().Read(path)
		r.contents[path] = content
	}
	return content
}

// learn gets the facts of those files that have one of the words, and gives the files whose facts are still not known.
func (r *Repository) learn(paths []string, words ...string) (left []string) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return r.facts[path] != nil })
	r.tree().Expect(paths)
	return slices.DeleteFunc(paths, func(path string) bool {
		mentions := text.ContainsAny(r.content(path), words...)
		if mentions {
			r.factsOf(path, r.graph().Uses[path])
		}
		return mentions
	})
}

func (r *Repository) factsOf(path string, uses []value.Use) *set.Facts {
	if r.facts[path] == nil {
		r.Know(path, r.Tell(value.File{Name: path, Text: r.content(path), Uses: uses}))
	}
	return r.facts[path]
}

// Around gives the surroundings of a file whose facts are known.
func (r *Repository) Around(path string) set.Surroundings { return place{r, path} }

// place is one file of a repository.
type place struct {
	*Repository
	path string
}

func (p place) IsKustomized() bool {
	return p.isManifest() && !p.graph().IsKustomization(p.path) && (p.graph().IsListed(p.path) || len(p.layout().syncsOf(p.path)) > 0)
}

// isManifest reports whether a file is read as objects, and not only as the bytes of a generator's entry.
func (p place) isManifest() bool {
	return !(&value.File{Uses: p.graph().Uses[p.path]}).IsGenerated()
}

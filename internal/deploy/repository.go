package deploy

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Repository is the builds of one snapshot. Once all units are added, it is safe for concurrent use.
type Repository struct {
	repo.Snapshot
	Builds  []*Build
	Remotes Remotes
	// Archives gives the folder of chart archives for the releases in a file, or nothing. It may be nil.
	Archives func(file string) string
	// CRDs are those in the repository.
	CRDs schema.CRDs

	cache  *Cache
	inputs map[string][]*Input
	// readers has the builds that each file has a part in.
	readers        map[string][]*Build
	streams        repo.Memo[string, *repo.Weak[Stream]]
	searches       repo.Memo[string, []string]
	searchedWords  atomic.Int64
	yamlFiles      func() []*yamlFile
	vocabulary     func() *vocabulary
	derived        repo.Memo[cacheKey, any]
	hasDeepCluster bool
	followed       map[buildKey]followed
	// split cuts a file into documents.
	split func(string) []text.Span
	// twin is another state that differs only at some paths, if there is one.
	twin        *Repository
	differences repo.Paths
}

// Open has no builds yet.
func Open(s repo.Snapshot, cache *Cache) *Repository {
	r := &Repository{Snapshot: s, cache: cache, followed: map[buildKey]followed{}, split: document.Split, inputs: map[string][]*Input{}, readers: map[string][]*Build{}}
	r.CRDs, r.yamlFiles = r.definitionsOf, sync.OnceValue(r.readYAMLFiles)
	r.vocabulary = sync.OnceValue(func() *vocabulary { return vocabularyOf(r.yamlFiles()) })
	return r
}

// OpenBeside is Open for a snapshot that differs from this one only at some paths. It searches only those.
func (r *Repository) OpenBeside(s repo.Snapshot, differences repo.Paths) *Repository {
	other := Open(s, r.cache)
	other.twin, other.differences, other.Remotes = r, differences, r.Remotes
	return other
}

// Add builds some units, and follows none that they declare.
func (r *Repository) Add(units ...Unit) {
	for _, unit := range units {
		r.register([]*Build{r.build(unit)})
	}
}

func (r *Repository) register(builds []*Build) {
	r.Builds = append(r.Builds, builds...)
	for _, b := range builds {
		for _, in := range b.Inputs {
			r.inputs[in.Path] = append(r.inputs[in.Path], in)
		}
		for _, path := range b.Blamable() {
			if known := r.readers[path]; len(known) == 0 || known[len(known)-1] != b {
				r.readers[path] = append(known, b)
			}
		}
	}
}

func (r *Repository) build(unit Unit) *Build {
	b := &Build{Root: unit.Root, Name: unit.Name, Assumed: unit.Assumed, repository: r}
	b.inputs = sync.OnceValue(func() map[string][]*Input {
		byPath := map[string][]*Input{}
		for _, in := range b.Inputs {
			byPath[in.Path] = append(byPath[in.Path], in)
		}
		return byPath
	})
	for _, step := range unit.Steps {
		step(b)
	}
	return b
}

// Rendering is the unit of what a chart prints, where each template's output is a file.
func (r *Repository) Rendering() Unit {
	r.split = document.SplitRendering
	asRendered := func(b *Build) {
		for _, in := range b.Inputs {
			in.Part = value.ChartRendering
		}
	}
	return Unit{Steps: []Step{r.ReadStep(Place{}, r.Files()...), asRendered}}
}

// Inputs are the ways in which the builds read a file.
func (r *Repository) Inputs(path string) []*Input { return r.inputs[path] }

// Readers are the builds that a file has a part in.
func (r *Repository) Readers(path string) []*Build { return r.readers[path] }

// Describe says what the builds take a file for. It leaves Text empty.
func (r *Repository) Describe(path string) value.File {
	file := value.File{Name: path}
	for _, in := range r.inputs[path] {
		if in.Use != nil && !slices.Contains(file.Uses, *in.Use) {
			file.Uses = append(file.Uses, *in.Use)
		}
		if file.Part == 0 || (file.Part == value.ChartFile && in.Part != 0) {
			file.Part = in.Part
		}
	}
	// A finding names the first use, which must not depend on the order of the builds.
	slices.SortStableFunc(file.Uses, func(a, b value.Use) int { return strings.Compare(a.Object.Kustomization, b.Object.Kustomization) })
	return file
}

// Decoded is a file as its reader decodes it.
func (r *Repository) Decoded(path string) (source string, err error) {
	file := value.File{Name: path}
	file.Text, err = repo.ReadPlain(r, path)
	if err != nil {
		return "", err
	}
	if _, err := file.Decode(); err != nil {
		return "", err
	}
	return file.Text, nil
}

// Text is Decoded, and empty for a file that cannot be read, whose own check says why.
func (r *Repository) Text(path string) string {
	source, _ := r.Decoded(path)
	return source
}

// IsUnknown reports whether a file's content is not at hand, as in a merge conflict or a sparse checkout.
func (r *Repository) IsUnknown(path string) bool {
	_, err := r.Read(path)
	return errors.Is(err, repo.ErrUnknown)
}

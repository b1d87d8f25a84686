package deploy

import (
	"errors"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Search lists the YAML files that may have one of some words.
func (r *Repository) Search(words ...string) []string {
	return r.searches.Get(strings.Join(words, "\x00"), func() (found []string) {
		if r.twin != nil {
			found = repo.Filter(r.twin.Search(words...), func(path string) bool { return !r.differences[path] })
		}
		for _, file := range *r.searched.Get(r.readSearched) {
			source := file.source
			if !file.isKept {
				source, _ = r.Read(file.path) // one that cannot be read has no words
			}
			if file.isHidden || text.ContainsAny(source, words...) {
				found = append(found, file.path)
			}
		}
		slices.Sort(found)
		return found
	})
}

// searchedFile is a YAML file that no twin answers for.
type searchedFile struct {
	path, source string
	// isHidden says that it may have any word, though its text does not show that.
	isKept, isHidden bool
}

// Texts are kept, since each search would read them all again. A large one costs little more to read than to search.
const (
	maxKeptFile = 1 << 20
	maxKept     = 32 << 20
)

func (r *Repository) readSearched() *[]searchedFile {
	paths := r.Files()
	if r.twin != nil {
		paths = r.differences.Sorted()
	}
	paths = repo.Filter(paths, value.IsYAMLFile)
	r.Prefetch(paths)
	files := make([]searchedFile, len(paths))
	for i, path := range paths {
		source, err := r.Read(path)
		files[i].path = path
		files[i].isHidden = errors.Is(err, repo.ErrUnknown) || value.EscapesLetters(source) || value.IsUTF16(source)
		if _, isKept := r.contents.Load(path); isKept {
			files[i].source, files[i].isKept = source, true
		}
	}
	return &files
}

// Read is that of the snapshot.
func (r *Repository) Read(path string) (string, error) {
	if content, isKept := r.contents.Load(path); isKept {
		return content.(string), nil
	}
	content, err := r.Snapshot.Read(path)
	if err == nil && len(content) <= maxKeptFile && r.kept.Add(int64(len(content))) <= maxKept {
		r.contents.Store(path, content)
	}
	return content, err
}

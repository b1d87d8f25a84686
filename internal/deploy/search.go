package deploy

import (
	"errors"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// yamlFile is one that has been read for searching.
type yamlFile struct {
	path string
	// source is empty unless it is kept.
	source string
	// isHidden says that it may have any word, though its text does not show that.
	isHidden bool
}

// Texts are kept, since each search would read them all again. A large one costs little more to read than to search.
const (
	maxKeptFile = 1 << 20
	maxKept     = 32 << 20
)

// readYAMLFiles reads, in order, those that no twin answers for.
func (r *Repository) readYAMLFiles() []*yamlFile {
	paths := r.Files()
	if r.twin != nil {
		paths = r.differences.Sorted()
	}
	paths = repo.Filter(paths, value.IsYAMLFile)
	r.Prefetch(paths)
	files, kept := make([]*yamlFile, len(paths)), 0
	for i, path := range paths {
		source, err := r.Snapshot.Read(path)
		files[i] = &yamlFile{path: path, isHidden: errors.Is(err, repo.ErrUnknown) || value.EscapesLetters(source) || value.IsUTF16(source)}
		if err == nil && len(source) <= maxKeptFile && kept+len(source) <= maxKept {
			files[i].source, kept = source, kept+len(source)
		}
	}
	return files
}

// Read is that of the snapshot.
func (r *Repository) Read(path string) (string, error) {
	if source := r.keptText(path); source != "" {
		return source, nil
	}
	return r.Snapshot.Read(path)
}

func (r *Repository) keptText(path string) string {
	if r.twin != nil && !r.differences[path] {
		return r.twin.keptText(path)
	}
	files := r.yamlFiles()
	i, isYAML := slices.BinarySearchFunc(files, path, func(file *yamlFile, path string) int { return strings.Compare(file.path, path) })
	if !isYAML {
		return ""
	}
	return files[i].source
}

// fewWords cost less to search for than a vocabulary does to make.
const fewWords = 32

// Search lists the YAML files that may have one of some words.
func (r *Repository) Search(words ...string) []string {
	return r.searches.Get(strings.Join(words, "\x00"), func() (found []string) {
		if r.twin != nil {
			found = repo.Filter(r.twin.Search(words...), func(path string) bool { return !r.differences[path] })
		}
		unsearched := r.yamlFiles()
		if r.searchedWords.Add(int64(len(words))) > fewWords && !slices.ContainsFunc(words, func(word string) bool { return !isName(word) }) {
			unsearched = r.vocabulary().others
			for _, word := range words {
				found = append(found, r.vocabulary().filesWith(word)...)
			}
		}
		for _, file := range unsearched {
			source := file.source
			if source == "" {
				source, _ = r.Snapshot.Read(file.path) // one that cannot be read has no words
			}
			if file.isHidden || text.ContainsAny(source, words...) {
				found = append(found, file.path)
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	})
}

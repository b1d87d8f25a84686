package repo

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Walker lists the files under a folder where git cannot be asked. It reads .gitignore itself, and follows no symbolic link.
type Walker struct {
	// Selects is asked about each file, and Prunes about each folder.
	Selects func(path string) bool
	Prunes  func(path string) bool
	// Ignored says that a pattern has left something out.
	Ignored bool
	// Found is called for each selected file, with an error for one that cannot be read.
	Found func(path string, err error)
}

// Walk visits root, which is in the repository at repository, or in none if that is empty.
func (w *Walker) Walk(root, repository string) {
	var patterns []gitignore.Pattern
	var at []string
	if repository != "" {
		patterns = readPatterns(filepath.Join(repository, ".git", "info", "exclude"), nil)
		dir := repository
		for name := range strings.FieldsFuncSeq(root[len(repository):], func(r rune) bool { return r == filepath.Separator }) {
			patterns = append(patterns, readPatterns(filepath.Join(dir, ".gitignore"), at)...)
			dir = filepath.Join(dir, name)
			at = append(at, name)
			// Whoever names an ignored folder, such as rendered output, wants it checked.
			if gitignore.NewMatcher(patterns).Match(at, true) {
				patterns = nil
			}
		}
	}
	w.walk(root, at, patterns)
}

func (w *Walker) walk(dir string, at []string, patterns []gitignore.Pattern) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.Found(dir, err)
		return
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" && e.Type().IsRegular() }) {
		patterns = slices.Concat(patterns, readPatterns(filepath.Join(dir, ".gitignore"), at))
	}
	ignored := gitignore.NewMatcher(patterns)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		switch {
		case name == ".git" || !entry.IsDir() && !w.Selects(path):
		case ignored.Match(append(at, name), entry.IsDir()):
			w.Ignored = true
		case !entry.IsDir():
			w.Found(path, Irregular(entry.Type()))
		case !w.Prunes(path):
			w.walk(path, append(at, name), patterns)
		}
	}
}

// Irregular says why a walk does not read a file of this mode, or is nil if it does.
func Irregular(mode fs.FileMode) error {
	switch {
	case mode&fs.ModeSymlink != 0:
		return ErrSymlink
	case !mode.IsRegular():
		return ErrSpecial
	}
	return nil
}

// readPatterns takes an ignore file that cannot be read for an empty one, as git does.
func readPatterns(path string, domain []string) []gitignore.Pattern {
	content, _ := Disk{}.Read(path)
	var patterns []gitignore.Pattern
	for line := range strings.Lines(strings.TrimPrefix(content, text.BOM)) {
		line = strings.TrimRight(line, text.Breaks)
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, slices.Clone(domain)))
		}
	}
	return patterns
}

// maxLooseFolders bounds List outside a repository, where the folder may be a whole disk.
const maxLooseFolders = 20_000

// List leaves out what is ignored. Past maxLooseFolders it gives nothing, since a part would mislead.
func (Disk) List(root string, selects func(path string) bool) []string {
	var files []string
	repository, folders := RepositoryRoot(root), 0
	tooMany := func() bool { return repository == "" && folders > maxLooseFolders }
	walker := Walker{Selects: selects}
	walker.Prunes = func(dir string) bool {
		folders++
		return tooMany() || IsRepository(dir)
	}
	walker.Found = func(path string, err error) {
		if err == nil {
			files = append(files, path)
		}
	}
	walker.Walk(root, repository)
	if tooMany() {
		return nil
	}
	return files
}

// Contents passes over what cannot be listed, and git's own folder.
func (Disk) Contents(dir string, most int) (files []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case len(files) == most:
			return fs.SkipAll
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	return files
}

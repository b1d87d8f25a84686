package repo

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Walked is what Walk found.
type Walked struct {
	// Files are sorted. A repository inside, and a folder that cannot be listed, stand among them.
	Files []string
	// Ignored says that a pattern left something out, and Cut that the limit did.
	Ignored, Cut bool
}

// Walk lists a folder under a root where git cannot be asked. It reads the ignore files itself, and follows no link.
// Whoever names an ignored folder wants it checked, so no pattern that matches dir counts.
func Walk(root, dir string, maxFolders int) Walked {
	w := walker{root: root, maxFiles: math.MaxInt, maxFolders: maxFolders}
	patterns := w.readPatterns(".git/info/exclude", ".")
	for _, above := range slices.Backward(slices.Collect(Ancestors(dir))) {
		if above != "." && gitignore.NewMatcher(patterns).Match(steps(above), true) {
			patterns = nil
		}
		if above != dir {
			patterns = append(patterns, w.readPatterns(path.Join(above, ignoreFile), above)...)
		}
	}
	w.walk(dir, patterns)
	slices.Sort(w.files)
	return Walked{w.files, w.ignored, w.maxFolders < 0}
}

const ignoreFile = ".gitignore"

type walker struct {
	root                 string
	maxFiles, maxFolders int
	// takesAll reads no ignore file, and enters other repositories.
	takesAll bool

	files   []string
	ignored bool
}

func (w *walker) walk(dir string, patterns []gitignore.Pattern) {
	w.maxFolders--
	entries, err := os.ReadDir(Absolute(w.root, dir))
	has := func(name string) bool {
		return !w.takesAll && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if (err != nil && !errors.Is(err, fs.ErrNotExist)) || (dir != "." && has(".git")) {
		w.files = append(w.files, dir)
		return
	}
	if has(ignoreFile) {
		patterns = slices.Concat(patterns, w.readPatterns(path.Join(dir, ignoreFile), dir))
	}
	matcher := gitignore.NewMatcher(patterns)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git" || w.maxFolders < 0 || len(w.files) > w.maxFiles:
		case len(patterns) > 0 && matcher.Match(steps(name), entry.IsDir()):
			w.ignored = true
		case entry.IsDir():
			w.walk(name, patterns)
		default:
			w.files = append(w.files, name)
		}
	}
}

func steps(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}

// readPatterns takes an ignore file that cannot be read for an empty one, as git does.
func (w *walker) readPatterns(file, dir string) []gitignore.Pattern {
	content, _ := read(Absolute(w.root, file), os.O_RDONLY|syscall.O_NONBLOCK)
	return ParseIgnores(content, dir)
}

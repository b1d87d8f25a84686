package scan

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// walk selects the files under a folder that was named.
func (sel *selection) walk(dir string) {
	repository := repo.RepositoryRoot(dir)
	w := walk{selection: sel, boundary: cmp.Or(repository, dir), folders: map[string]bool{}}
	if repository == "" {
		w.byPatterns(dir, "")
	} else {
		w.byGit(dir, repository)
	}
	sel.wanted[dir], sel.named[repository], sel.boundaries[w.boundary] = true, true, true
	sel.generators.SearchUpward(filepath.Dir(dir), w.boundary)
}

type walk struct {
	*selection
	boundary string
	folders  map[string]bool // whether each is a real one, reached through no link
}

// byGit takes the files that git tracks or would add.
func (w walk) byGit(dir, repository string) {
	w.boundaries[repository] = true
	checkout := git.Checkout{Root: repository, Trusted: w.Trusted}
	paths, err := checkout.Files(dir)
	if err != nil {
		if w.byPatterns(dir, repository) {
			w.add(dir, skipReason("what its ignore files match, even if it is tracked, since git failed: "+err.Error()))
		}
		return
	}
	// Whoever names an ignored folder, such as rendered output, wants it checked.
	if checkout.Ignores(dir) {
		w.byPatterns(dir, repository)
	}
	for _, path := range paths {
		w.listed(path, dir)
	}
}

func (w walk) listed(path, top string) {
	selected := value.Selects(path)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || path == top || !w.isRealFolder(filepath.Dir(path), top):
	case err == nil && info.IsDir():
		if !w.Settings.Excludes(path) && repo.IsRepository(path) {
			w.byGit(path, path)
		}
	case selected && err != nil:
		w.found(path, err)
	case selected:
		w.found(path, repo.Irregular(info.Mode()))
	}
}

// isRealFolder matters where a link has taken the place of a tracked folder.
func (w walk) isRealFolder(dir, top string) bool {
	isReal, known := w.folders[dir]
	if !known && len(dir) > len(top) {
		info, err := os.Lstat(dir)
		isReal = (err != nil || info.IsDir()) && w.isRealFolder(filepath.Dir(dir), top)
		w.folders[dir] = isReal
	}
	return isReal || len(dir) <= len(top)
}

// byPatterns walks the disk, and reports whether an ignore file left anything out.
func (w walk) byPatterns(dir, repository string) bool {
	walker := repo.Walker{Selects: value.Selects, Found: w.found, Prunes: func(path string) bool {
		excluded := w.Settings.Excludes(path)
		nested := repo.IsRepository(path)
		if nested && !excluded {
			w.byGit(path, path)
		}
		return excluded || nested
	}}
	walker.Walk(dir, repository)
	return walker.Ignored
}

func (w walk) found(path string, err error) {
	w.add(path, err)
	switch {
	case !value.IsKustomization(filepath.Base(path)):
	case err == nil:
		w.generators.ReadResolved(path, path, w.boundary)
	default:
		w.generators.Read(path, w.boundary)
	}
}

var errOtherRepository = errors.New("it is in a submodule or another nested repository; name that to fix it")

// lockNested keeps fixes out of the repositories inside one that was named, whose changes its commit would not hold.
func (sel *selection) lockNested() {
	nested := map[string]bool{}
	var isNested func(dir string) bool
	isNested = func(dir string) bool {
		answer, known := nested[dir]
		switch {
		case known:
		case sel.named[dir] || dir == filepath.Dir(dir):
		case repo.IsRepository(dir):
			answer = repo.RepositoryRoot(filepath.Dir(dir)) != ""
		default:
			answer = isNested(filepath.Dir(dir))
		}
		nested[dir] = answer
		return answer
	}
	for _, t := range sel.targets {
		if !t.named && isNested(filepath.Dir(t.path)) {
			t.lock = errOtherRepository
		}
	}
}

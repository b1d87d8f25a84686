package git

import (
	"cmp"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// ErrUnmerged is why a file with a merge conflict has no content in the index.
var ErrUnmerged = errors.New("in an unresolved merge conflict")

// entry is a row of a tree or of the index. The zero value stands for no row.
type entry struct {
	mode, id string
	unmerged bool
}

func (e entry) isFile() bool   { return strings.HasPrefix(e.mode, "100") }
func (e entry) isLink() bool   { return e.mode == "120000" }
func (e entry) isFolder() bool { return e.mode == "40000" }

// unreadable says why the entry is no file, or is nil if it is one.
func (e entry) unreadable() error {
	switch {
	case e.unmerged:
		return ErrUnmerged
	case e.isFile():
		return nil
	case e.isLink():
		return repo.ErrSymlink
	case e.isFolder():
		return repo.ErrSpecial
	}
	return fs.ErrNotExist
}

// snapshot is the source.Tree of a commit, with some entries replaced.
// It follows tree objects itself, so that no file name is ever a part of a request to git.
type snapshot struct {
	repo    *Repo
	commit  string
	overlay map[string]entry
	// checkedOut says that the work tree may stand in for a blob that cannot be fetched.
	checkedOut bool

	mutex   sync.Mutex
	folders map[string]map[string]entry
}

func (s *snapshot) Read(path string) (string, error) {
	e, err := s.entry(path)
	err = cmp.Or(err, e.unreadable())
	if err != nil {
		return "", err
	}
	_, content, err := s.repo.objects.read(e.id)
	if errors.Is(err, ErrNotFetched) && s.checkedOut {
		if resolved, diskErr := (repo.Disk{}).Resolve(path, s.repo.Root); diskErr == nil && resolved == path {
			return repo.Disk{}.Read(path)
		}
	}
	return content, err
}

// Expect fetches the paths together, if a partial clone lacks them. Reading one says whether that failed.
func (s *snapshot) Expect(paths []string) { _ = s.repo.Prefetch(paths, s) }

// List passes over a folder that cannot be read.
func (s *snapshot) List(root string, selects func(path string) bool) []string {
	return s.list(root, func(path string, e entry) bool { return e.unreadable() == nil && selects(path) })
}

func (s *snapshot) Contents(dir string, most int) []string {
	files := s.list(dir, func(_ string, e entry) bool { return e.isFile() || e.isLink() })
	return files[:min(len(files), most)]
}

func (s *snapshot) list(root string, selects func(path string, e entry) bool) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var files []string
	for dirs := []string{root}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := s.folder(dirs[0])
		for name, e := range entries {
			path := filepath.Join(dirs[0], name)
			_, replaced := s.overlay[path]
			if e.isFolder() {
				dirs = append(dirs, path)
			} else if !replaced && selects(path, e) {
				files = append(files, path)
			}
		}
	}
	for path, e := range s.overlay {
		if repo.Within(path, root) && selects(path, e) {
			files = append(files, path)
		}
	}
	return files
}

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// Resolve follows the snapshot's own symbolic links, so that it finds what the disk would after a checkout.
func (s *snapshot) Resolve(path, boundary string) (string, error) {
	for range maxLinks {
		if !repo.Within(path, boundary) {
			return "", repo.ErrOutside
		}
		at := path
		e, err := s.entry(at)
		if err != nil || e.unreadable() == nil {
			return path, err
		}
		refusal := e.unreadable()
		for err == nil && !e.isLink() && len(at) > len(boundary) {
			at = filepath.Dir(at)
			e, err = s.entry(at)
		}
		if err != nil || !e.isLink() {
			return "", cmp.Or(err, refusal)
		}
		_, target, err := s.repo.objects.read(e.id)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(at), target)
		}
		path = filepath.Join(target, path[len(at):])
	}
	return "", repo.ErrSymlink
}

func (s *snapshot) entry(path string) (entry, error) {
	if e, replaced := s.overlay[path]; replaced {
		return e, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entries, err := s.folder(filepath.Dir(path))
	return entries[filepath.Base(path)], err
}

func (s *snapshot) folder(dir string) (map[string]entry, error) {
	if entries, known := s.folders[dir]; known || !repo.Within(dir, s.repo.Root) {
		return entries, nil
	}
	name := s.commit + "^{tree}"
	if dir != s.repo.Root {
		parent, err := s.folder(filepath.Dir(dir))
		if err != nil || !parent[filepath.Base(dir)].isFolder() {
			return nil, err
		}
		name = parent[filepath.Base(dir)].id
	}
	id, tree, err := s.repo.objects.read(name)
	if err != nil {
		return nil, err
	}
	// A tree is rows of mode, space, name, NUL and the id in binary.
	entries := map[string]entry{}
	for size := len(id) / 2; tree != ""; {
		row, rest, _ := strings.Cut(tree, "\x00")
		mode, base, _ := strings.Cut(row, " ")
		size = min(size, len(rest))
		entries[base] = entry{mode: mode, id: hex.EncodeToString([]byte(rest[:size]))}
		tree = rest[size:]
	}
	if s.folders == nil {
		s.folders = map[string]map[string]entry{}
	}
	s.folders[dir] = entries
	return entries, nil
}

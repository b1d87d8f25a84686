package git

import (
	"encoding/hex"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/source"
)

// entry is a row of a tree or of the index.
type entry struct{ mode, id string }

func (e entry) isFile() bool { return strings.HasPrefix(e.mode, "100") }

// snapshot is the source.Tree of a commit, with some entries replaced.
// It follows tree objects itself, so that no file name is ever a part of a request to git.
type snapshot struct {
	repo    *Repo
	commit  string
	overlay map[string]entry

	mutex   sync.Mutex
	folders map[string]map[string]entry
}

func (s *snapshot) Read(path string) (string, error) {
	e, err := s.file(path)
	if err != nil {
		return "", err
	}
	_, content, err := s.repo.objects.read(e.id)
	return content, err
}

func (s *snapshot) Resolve(path, boundary string) (string, error) {
	if !source.Within(path, boundary) {
		return "", source.ErrOutside
	}
	_, err := s.file(path)
	return path, err
}

func (s *snapshot) file(path string) (entry, error) {
	e, replaced := s.overlay[path]
	if !replaced {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		entries, err := s.folder(filepath.Dir(path))
		if err != nil {
			return e, err
		}
		e = entries[filepath.Base(path)]
	}
	switch {
	case e.isFile():
		return e, nil
	case e.mode == "120000":
		return e, source.ErrSymlink
	}
	return e, fs.ErrNotExist
}

func (s *snapshot) folder(dir string) (map[string]entry, error) {
	if entries, known := s.folders[dir]; known || !source.Within(dir, s.repo.Root) {
		return entries, nil
	}
	name := s.commit + "^{tree}"
	if dir != s.repo.Root {
		parent, err := s.folder(filepath.Dir(dir))
		if err != nil || parent[filepath.Base(dir)].mode != "40000" {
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
		entries[base], tree = entry{mode, hex.EncodeToString([]byte(rest[:size]))}, rest[size:]
	}
	if s.folders == nil {
		s.folders = map[string]map[string]entry{}
	}
	s.folders[dir] = entries
	return entries, nil
}

package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// errUnmerged is why a file with a merge conflict has no content in the index.
var errUnmerged = fmt.Errorf("in an unresolved merge conflict, so %w", repo.ErrUnknown)

// row is an entry of a tree or of the index.
type row struct {
	path, mode, id string
	unmerged       bool
}

func (r row) kind() repo.Kind {
	switch {
	case strings.HasPrefix(r.mode, "100") || r.unmerged:
		return repo.File
	case r.mode == "120000":
		return repo.Link
	case r.mode == "160000":
		return repo.Special
	}
	return repo.Missing
}

// snapshot is the index, a commit, or some paths of one. It reads by id, so no file name is ever a part of a request to git.
type snapshot struct {
	repo.Listing
	git  *Repo
	rows []row // one for each path of the listing
	next atomic.Int64
	// checkedOut says that the work tree may stand in for a blob that cannot be fetched.
	checkedOut bool
}

// snapshotOf takes rows in the order of their paths, which is git's own.
func (r *Repo) snapshotOf(rows []row) *snapshot {
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.kind() == repo.Missing })
	s := &snapshot{git: r, rows: slices.CompactFunc(rows, func(a, b row) bool { return a.unmerged && a.path == b.path })}
	s.Listing = make(repo.Listing, len(s.rows))
	for i := range s.rows {
		s.Listing[i] = s.rows[i].path
	}
	return s
}

// list reads records of some fields with spaces between them, a tab, a path and NUL.
func (r *Repo) list(read func(first, second, third string) row, args ...string) (*snapshot, error) {
	out, err := r.run(args...)
	rows := make([]row, 0, strings.Count(out, "\x00"))
	for record := range strings.SplitSeq(out, "\x00") {
		fields, path, _ := strings.Cut(record, "\t")
		first, fields, _ := strings.Cut(fields, " ")
		second, third, _ := strings.Cut(fields, " ")
		next := read(first, second, third)
		next.path = path
		rows = append(rows, next)
	}
	return r.snapshotOf(rows), err
}

func (r *Repo) index() (*snapshot, error) {
	read := func(mode, id, stage string) row { return row{mode: mode, id: id, unmerged: stage > "0"} }
	return r.list(read, "ls-files", "-z", "--stage", "--full-name", "--", r.top())
}

// row tries the one after the last first, since most callers go through the listing in order.
func (s *snapshot) row(path string) row {
	i := int(s.next.Load())
	if i >= len(s.rows) || s.rows[i].path != path {
		var found bool
		i, found = slices.BinarySearch(s.Listing, path)
		if !found {
			return row{}
		}
	}
	s.next.Store(int64(i + 1))
	return s.rows[i]
}

func (s *snapshot) Stat(path string) repo.Entry {
	switch r := s.row(path); r.kind() {
	case repo.Missing:
		return s.Implied(path)
	case repo.Link:
		target, err := s.git.objects.read(r.id)
		if err != nil {
			return repo.Entry{Kind: repo.Special}
		}
		return repo.LinkTo(target, repo.Absolute(s.git.Root, path))
	default:
		return repo.Entry{Kind: r.kind()}
	}
}

func (s *snapshot) Read(path string) (string, error) {
	r := s.row(path)
	if r.unmerged {
		return "", errUnmerged
	}
	if err := r.kind().Err(); err != nil {
		return "", err
	}
	content, err := s.git.objects.read(r.id)
	if errors.Is(err, errNotFetched) && s.checkedOut {
		if onDisk, diskErr := repo.ReadPlain(repo.Disk(s.git.Root, nil), path); diskErr == nil {
			return onDisk, nil
		}
	}
	return content, err
}

// Prefetch leaves it to Read to say what failed.
func (s *snapshot) Prefetch(paths []string) { s.git.objects.load(s.idsOf(paths)) }

func (s *snapshot) idsOf(paths []string) []string {
	ids := make([]string, 0, len(paths))
	for _, path := range paths {
		if r := s.row(path); r.kind() == repo.File && !r.unmerged {
			ids = append(ids, r.id)
		}
	}
	return ids
}

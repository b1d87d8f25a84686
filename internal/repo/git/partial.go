package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// ErrNotFetched is why a file of a partial clone cannot be read.
var ErrNotFetched = errors.New("not in this partial clone, and could not be fetched")

// blobs are those that a partial clone lacks. Left to itself, git would fetch them one by one.
type blobs struct {
	mutex   sync.Mutex
	missing map[string]bool
	// failure is that of the first fetch that failed. No other is tried.
	failure error
}

// FindMissing notes which blobs of some commits a partial clone lacks, without fetching any.
func (r *Repo) FindMissing(commits ...string) error {
	if promisor, _ := r.line("config", "--get-regexp", `^(remote\.origin\.promisor|extensions\.partialclone)$`); promisor == "" {
		return nil
	}
	listed, err := r.run(slices.Concat([]string{"rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk"}, commits, []string{"--"})...)
	r.blobs.missing = map[string]bool{}
	for line := range strings.SplitSeq(listed, "\n") {
		if id, missing := strings.CutPrefix(line, "?"); missing {
			r.blobs.missing[id] = true
		}
	}
	return err
}

// Prefetch gets in one request what a partial clone lacks of the paths in the trees. If that fails, it gives git's reason.
func (r *Repo) Prefetch(paths []string, trees ...repo.Tree) error {
	var ids []string
	for _, tree := range trees {
		if s, stored := tree.(*snapshot); stored && r.blobs.missing != nil {
			ids = append(ids, s.ids(paths)...)
		}
	}
	return r.fetchBlobs(ids...)
}

func (s *snapshot) ids(paths []string) []string {
	var ids []string
	for _, path := range paths {
		if e, err := s.entry(path); err == nil && e.isFile() {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// fetchBlobs asks for those that are missing, as git itself would.
func (r *Repo) fetchBlobs(ids ...string) error {
	b := &r.blobs
	b.mutex.Lock()
	defer b.mutex.Unlock()
	ids = slices.DeleteFunc(ids, func(id string) bool { return !b.missing[id] })
	if len(ids) == 0 {
		return nil
	}
	if b.failure == nil {
		fetcher := &Repo{dir: r.dir, options: append(slices.Clip(r.options), "-c", "fetch.negotiationAlgorithm=noop")}
		_, b.failure = fetcher.feed(strings.Join(ids, "\n")+"\n", slices.Concat(fetchCommand, []string{"--filter=blob:none", "--stdin", "origin"})...)
	}
	if b.failure != nil {
		return fmt.Errorf("%w (%w)", ErrNotFetched, b.failure)
	}
	for _, id := range ids {
		delete(b.missing, id)
	}
	return nil
}

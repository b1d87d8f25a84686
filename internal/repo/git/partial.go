package git

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// errNotFetched is why a file of a partial clone cannot be read.
var errNotFetched = fmt.Errorf("not in this partial clone, so %w", repo.ErrUnknown)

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

// FetchAhead gets in one request the blobs of the changed files, also as another commit has them, and of any others that are wanted.
// Each read says so if that failed.
func (r *Repo) FetchAhead(c *Changes, commit string, isWanted func(path string) bool) {
	if len(r.blobs.missing) == 0 {
		return
	}
	other, _ := r.tree(commit)
	wanted := slices.Concat(c.Changed, repo.Filter(c.stored.Files(), isWanted))
	_ = r.fetchBlobs(slices.Concat(c.stored.idsOf(wanted), c.old.idsOf(c.old.Files()), other.idsOf(c.Changed))...)
}

// fetchBlobs asks for those that are missing, as git itself would.
func (r *Repo) fetchBlobs(ids ...string) error {
	b := &r.blobs
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.missing) == 0 {
		return nil
	}
	ids = repo.Filter(ids, func(id string) bool { return b.missing[id] })
	if len(ids) == 0 {
		return nil
	}
	if b.failure == nil {
		fetcher := &Repo{dir: r.dir, options: append(slices.Clip(r.options), "-c", "fetch.negotiationAlgorithm=noop")}
		_, b.failure = fetcher.feed(strings.Join(ids, "\n")+"\n", slices.Concat(fetchCommand, []string{"--filter=blob:none", "--stdin", "origin"})...)
	}
	if b.failure != nil {
		return errNotFetched
	}
	for _, id := range ids {
		delete(b.missing, id)
	}
	return nil
}

// FetchFailure says why some blobs of a partial clone could not be read, or is nil.
func (r *Repo) FetchFailure() error {
	return r.blobs.failure
}

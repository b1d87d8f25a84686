package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Changes are two states of a repository, and the paths at which they differ.
type Changes struct {
	Root string
	// Changed files were added or modified, or have a conflict.
	Changed, Removed, Submodules []string
	// After is nil for the work tree.
	After repo.Snapshot

	old, stored *snapshot
}

// Before is a snapshot of the state after the changes, with some of them undone.
func (c *Changes) Before(after repo.Snapshot, undone []string) repo.Snapshot {
	return repo.Overlay(after, c.old, undone)
}

// Staged compares the index with HEAD.
func (r *Repo) Staged() (*Changes, error) {
	diff := func(base string) (*Changes, error) {
		return r.compare("diff-index", "--cached", "--ita-invisible-in-index", base)
	}
	c, err := diff("HEAD")
	if err != nil && !r.hasCommit() {
		// Before the first commit, the base is the empty tree, whose id depends on the hash function.
		emptyTree, _ := r.line("hash-object", "-t", "tree", "--stdin")
		c, err = diff(emptyTree)
	}
	if err != nil {
		return nil, err
	}
	c.stored, err = r.index()
	c.After = r.withUntracked(c.stored)
	// A hook asks no server for what a partial clone lacks.
	r.blobs.failure = errNotFetched
	if r.FindMissing("HEAD") != nil {
		r.blobs.missing = nil // there is no commit yet
	}
	return c, err
}

// Since compares the work tree, untracked files included, with the merge base of HEAD and ref.
func (r *Repo) Since(ref string) (*Changes, error) {
	base, err := r.MergeBase(ref, "HEAD")
	if err != nil {
		return nil, err
	}
	c, err := r.compare("diff", "--no-relative", "--no-ext-diff", "--ignore-submodules=dirty", base)
	if err != nil {
		return nil, err
	}
	untracked, err := r.run("ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", r.top())
	for name := range strings.SplitSeq(untracked, "\x00") {
		// A name that ends in a slash is a nested repository.
		if name != "" && !strings.HasSuffix(name, "/") {
			c.Changed = append(c.Changed, name)
		}
	}
	return c, err
}

// Between compares two commits, by their ids.
func (r *Repo) Between(base, tip string) (*Changes, error) {
	c, err := r.compare("diff-tree", "-r", base, tip)
	if err != nil {
		return nil, err
	}
	c.stored, err = r.tree(tip)
	c.After = r.withUntracked(c.stored)
	return c, err
}

// Tree is the snapshot of a commit, by its id.
func (r *Repo) Tree(commit string) (repo.Snapshot, error) { return r.tree(commit) }

func (r *Repo) tree(commit string) (*snapshot, error) {
	read := func(mode, _, id string) row { return row{mode: mode, id: id} }
	s, err := r.list(read, "ls-tree", "-z", "-r", "--full-tree", commit)
	s.checkedOut = true
	return s, err
}

func (r *Repo) compare(command string, args ...string) (*Changes, error) {
	out, err := r.run(slices.Concat([]string{command, "--raw", "-z", "--no-renames", "--no-abbrev"}, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	c := &Changes{Root: r.Root}
	var old []row
	// Each record is ":oldmode newmode oldid newid status", NUL, the path, NUL.
	for records := strings.Split(out, "\x00"); len(records) > 2; records = records[2:] {
		fields, path := strings.Fields(strings.TrimPrefix(records[0], ":")), records[1]
		if len(fields) != 5 {
			return nil, fmt.Errorf("git %s printed output in an unexpected format", command)
		}
		old = append(old, row{path: path, mode: fields[0], id: fields[2]})
		switch status, now := fields[4], (row{mode: fields[1]}); {
		case status == "D":
			c.Removed = append(c.Removed, path)
		case now.kind() == repo.Special:
			c.Submodules = append(c.Submodules, path)
		default:
			c.Changed = append(c.Changed, path)
		}
	}
	slices.SortFunc(old, func(a, b row) int { return strings.Compare(a.path, b.path) })
	c.old = r.snapshotOf(old)
	return c, nil
}

func (r *Repo) hasCommit() bool {
	_, found := r.Commit("HEAD")
	return found
}

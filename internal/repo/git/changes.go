package git

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Changes are the files that differ between two states of a repository. All paths are absolute.
type Changes struct {
	Root string
	// Changed files were added or modified. Submodules are left out.
	Changed, Removed, Unmerged []string
	Before, After              repo.Tree
}

// Staged compares the index with HEAD.
func (r *Repo) Staged() (*Changes, error) {
	base, err := r.objects.id("HEAD^{tree}")
	if err != nil {
		// Before the first commit, the base is the empty tree, whose id depends on the hash function.
		base, err = r.line("hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
	}
	c, entries, err := r.compare(base, "diff-index", "--cached", "--ita-invisible-in-index", base)
	if err == nil {
		// Reading HEAD plus the differences spares git a second load of the index.
		c.After = &snapshot{repo: r, commit: base, overlay: entries}
	}
	return c, err
}

// Since compares the work tree, untracked files included, with the merge base of HEAD and ref.
func (r *Repo) Since(ref string) (*Changes, error) {
	base, err := r.MergeBase(ref, "HEAD")
	if err != nil {
		return nil, err
	}
	c, _, err := r.compare(base, "diff", "--no-relative", "--no-ext-diff", "--ignore-submodules", base)
	if err != nil {
		return nil, err
	}
	// As a pathspec, the root's own name could be a glob, and ":/" fails under GIT_LITERAL_PATHSPECS.
	top, err := filepath.Rel(r.dir, r.Root)
	if err != nil {
		return nil, err
	}
	untracked, err := r.run("ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", top)
	for name := range strings.SplitSeq(untracked, "\x00") {
		// A name that ends in a slash is a nested repository.
		if name != "" && !strings.HasSuffix(name, "/") {
			c.Changed = append(c.Changed, r.path(name))
		}
	}
	c.After = repo.Disk{}
	return c, err
}

// MergeBase finds the commit where two refs parted. Its errors say how to get what is missing.
func (r *Repo) MergeBase(ref, other string) (string, error) {
	var ids []string
	for _, name := range []string{ref, other} {
		id, ok := r.Commit(name)
		if !ok {
			return "", r.unknownRef(name)
		}
		ids = append(ids, id)
	}
	base, err := r.line("merge-base", ids[0], ids[1])
	switch {
	case err == nil:
		return base, nil
	case r.IsShallow():
		return "", fmt.Errorf("this shallow clone has no merge base with %q: run git fetch --unshallow, or check out with fetch-depth: 0", ref)
	}
	return "", fmt.Errorf("%q shares no history with %s: name the branch that this one was started from", ref, other)
}

func (r *Repo) unknownRef(name string) error {
	switch {
	case name == "HEAD":
		return errors.New("this branch has no commit yet, so there is nothing to compare with: use --staged, or check the whole folder")
	case r.IsShallow():
		// A shallow clone follows one branch, so a plain git fetch would not bring another.
		return fmt.Errorf("%q names no commit in this shallow clone: check its spelling, or run "+
			"git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*', or check out with fetch-depth: 0", name)
	}
	return fmt.Errorf("%q names no commit in this repository: check its spelling, or get it with git fetch", name)
}

// Between lists the files that differ between the commits base and tip, to be read from the commit content.
// All three are ids. For a pull request, tip is the test merge and content its head.
func (r *Repo) Between(base, tip, content string) (*Changes, error) {
	c, _, err := r.compare(base, "diff-tree", "-r", base, tip)
	if err == nil {
		c.After = &snapshot{repo: r, commit: content, checkedOut: true}
	}
	return c, err
}

func (r *Repo) path(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// compare runs a diff command, and also returns the new entry of each path that it lists.
func (r *Repo) compare(base, command string, args ...string) (*Changes, map[string]entry, error) {
	args = append([]string{command, "--raw", "-z", "--no-renames", "--no-abbrev"}, args...)
	out, err := r.run(append(args, "--")...)
	if err != nil {
		return nil, nil, err
	}
	c := &Changes{Root: r.Root, Before: &snapshot{repo: r, commit: base}}
	entries := map[string]entry{}
	// Each record is ":oldmode newmode oldid newid status", NUL, the path, NUL.
	for records := strings.Split(out, "\x00"); len(records) > 2; records = records[2:] {
		fields := strings.Fields(records[0])
		path := r.path(records[1])
		if len(fields) != 5 {
			return nil, nil, fmt.Errorf("git %s gave a record of an unknown form", command)
		}
		now := entry{mode: fields[1], id: fields[3], unmerged: fields[4] == "U"}
		switch entries[path] = now; {
		case now.unmerged:
			c.Unmerged = append(c.Unmerged, path)
		case fields[4] == "D":
			c.Removed = append(c.Removed, path)
		case now.isFile() || now.isLink():
			c.Changed = append(c.Changed, path)
		}
	}
	return c, entries, nil
}

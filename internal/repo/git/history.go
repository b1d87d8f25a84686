package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// isID reports whether s is a full SHA-1 or SHA-256 id, which git cannot take for an option or a refspec.
func isID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// Parents reads them from the commit itself, since at the edge of a shallow clone git says that there are none.
func (r *Repo) Parents(id string) ([]string, error) {
	commit, err := r.run("cat-file", "commit", id)
	header, _, _ := strings.Cut(commit, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// has keeps a partial clone from fetching the object by itself, which would bring its whole history.
func (r *Repo) has(id string) bool {
	cmd := r.command("cat-file", "-e", id)
	cmd.Env = append(cmd.Environ(), "GIT_NO_LAZY_FETCH=1")
	return cmd.Run() == nil
}

var fetchCommand = []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"}

// Fetch gets those of the commits that are missing from origin, in one request.
// It moves no ref, and leaves a full clone full.
func (r *Repo) Fetch(ids ...string) error {
	var missing []string
	for _, id := range ids {
		if !isID(id) {
			return fmt.Errorf("%q is not a commit id", id)
		}
		if !r.has(id) {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	args := slices.Clone(fetchCommand)
	if r.IsShallow() {
		args = append(args, "--depth=1")
	}
	_, err := r.run(slices.Concat(args, []string{"origin"}, missing)...)
	return err
}

// Obtain gives the id of the commit that an untrusted name means here or at origin, and fetches it if need be.
func (r *Repo) Obtain(name string) (string, error) {
	id, err := name, error(nil)
	if !isID(name) {
		for _, local := range []string{name, "refs/remotes/origin/" + name} {
			if commit, ok := r.Commit(local); ok {
				return commit, nil
			}
		}
		id, err = r.remoteID(strings.TrimPrefix(name, "origin/"))
	}
	if err == nil {
		err = r.Fetch(id)
	}
	if err != nil {
		return "", err
	}
	commit, ok := r.Commit(id)
	if !ok {
		return "", fmt.Errorf("%s is not a commit", id)
	}
	return commit, nil
}

func (r *Repo) remoteID(name string) (string, error) {
	refs := []string{"refs/" + strings.TrimPrefix(name, "refs/"), "refs/tags/" + name, "refs/heads/" + name}
	listed, err := r.run(append([]string{"ls-remote", "origin"}, refs...)...)
	if err != nil {
		return "", err
	}
	// git takes the refs for patterns, so only an exact match counts.
	for line := range strings.SplitSeq(listed, "\n") {
		if id, ref, _ := strings.Cut(line, "\t"); slices.Contains(refs, ref) {
			return id, nil
		}
	}
	return "", fmt.Errorf("origin has no branch or tag named %q", name)
}

// Tracks reports whether the index has the file at an absolute path, or any file under it.
func (r *Repo) Tracks(path string) bool {
	_, err := r.run("ls-files", "--error-unmatch", "--", ":(literal)"+path)
	return err == nil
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
	return "", fmt.Errorf("%q shares no history with %s: use the branch that this one was created from", ref, other)
}

func (r *Repo) unknownRef(name string) error {
	switch {
	case name == "HEAD":
		return errors.New("this branch has no commit yet, so there is nothing to compare with: use --staged, or check the whole folder")
	case r.IsShallow():
		// A shallow clone follows one branch, so a plain git fetch would not bring another.
		return fmt.Errorf("%q is not a commit in this shallow clone: check its spelling, or run "+
			"git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*', or check out with fetch-depth: 0", name)
	}
	return fmt.Errorf("%q is not a commit in this repository: check its spelling, or get it with git fetch", name)
}

// Package git asks the git program what has changed, and reads files from the index and from commits.
// go-git cannot stand in for it: it reads the wrong index under git commit -a, and no sparse checkout.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/source"
)

// Repo is a repository with a work tree. Close it when done.
type Repo struct {
	// Root is the real absolute path of the work tree.
	Root string

	dir     string
	options []string
	objects *objects
}

// Open finds the repository around dir. Each setting, such as safe.directory=PATH, is passed to git with -c.
// git inherits the environment, which in a hook names the index.
func Open(dir string, settings ...string) (*Repo, error) {
	r := &Repo{}
	r.objects = &objects{repo: r}
	for _, setting := range settings {
		r.options = append(r.options, "-c", setting)
	}
	var err error
	if r.dir, err = realPath(dir); err != nil {
		return nil, err
	}
	root, err := r.line("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	if r.Root, err = realPath(root); err != nil {
		return nil, err
	}
	// The hooks of a linked worktree get GIT_DIR, and with it git takes any folder that they change to for the top.
	if top := source.RepositoryRoot(r.Root); top != "" && top != r.Root && r.isTop(top) {
		r.Root, r.dir = top, top
	}
	return r, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(filepath.FromSlash(path))
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// isTop reports whether the .git in dir leads to this repository.
func (r *Repo) isTop(dir string) bool {
	ours, err := r.line("rev-parse", "--absolute-git-dir")
	theirs, theirErr := r.line("rev-parse", "--resolve-git-dir", filepath.Join(dir, ".git"))
	return err == nil && theirErr == nil && ours == theirs
}

// Close ends the process that reads objects.
func (r *Repo) Close() { r.objects.close() }

func (r *Repo) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append(r.options[:len(r.options):len(r.options)], args...)...)
	cmd.Dir = r.dir
	return cmd
}

func (r *Repo) run(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		// Warnings may come before the reason, and a remedy after it.
		reason := string(exit.Stderr)
		if _, fatal, found := strings.Cut(reason, "fatal: "); found {
			reason = fatal
		}
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(reason), " "), exit.Error()))
	}
	return string(out), err
}

func (r *Repo) line(args ...string) (string, error) {
	out, err := r.run(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Commit gives the id of the commit that a ref names, and reports whether the repository has it.
func (r *Repo) Commit(ref string) (id string, ok bool) {
	id, err := r.line("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	return id, err == nil && !strings.HasPrefix(id, "^")
}

// IsShallow reports whether the history has been cut, as by actions/checkout.
func (r *Repo) IsShallow() bool {
	answer, _ := r.line("rev-parse", "--is-shallow-repository")
	return answer == "true"
}

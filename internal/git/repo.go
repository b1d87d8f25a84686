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
	r := &Repo{dir: dir}
	for _, setting := range settings {
		r.options = append(r.options, "-c", setting)
	}
	root, err := r.line("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r.objects = &objects{repo: r}
	r.Root, err = filepath.EvalSymlinks(filepath.FromSlash(root))
	return r, err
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
		reason, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimPrefix(reason, "fatal: "), exit.Error()))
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

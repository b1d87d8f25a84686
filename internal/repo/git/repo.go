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

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Repo is a repository with a work tree. Close it when done.
type Repo struct {
	// Root is the real absolute path of the work tree.
	Root string

	dir     string
	options []string
	env     []string // nil is this process's
	objects *objects
	blobs   blobs
}

// Open finds the repository around dir. git inherits the environment, which in a hook names the index.
func Open(dir string) (*Repo, error) { return open(dir, nil) }

// OpenTrusted opens the repository at root, even if another user owns it, as in a container job.
func OpenTrusted(root string) (*Repo, error) { return open(root, trust(root)) }

// trust names the repository, since git checks the owner only of one that it finds by itself.
// safe.directory would not do: before 2.38, git ignores it on the command line.
func trust(root string) []string {
	return []string{"--git-dir=" + filepath.Join(root, ".git"), "--work-tree=" + root}
}

func open(dir string, options []string) (*Repo, error) {
	r := &Repo{options: options}
	r.objects = &objects{repo: r, loaded: map[string]string{}}
	var err error
	r.dir, err = realPath(dir)
	if err != nil {
		return nil, err
	}
	root, err := r.line("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r.Root, err = realPath(root)
	if err != nil {
		return nil, err
	}
	// The hooks of a linked worktree get GIT_DIR, and with it git takes any folder that they change to for the top.
	if top := repo.RepositoryRoot(r.Root); top != "" && top != r.Root && r.isTop(top) {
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
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

func (r *Repo) run(args ...string) (string, error) { return r.feed("", args...) }

// feed runs git with the given standard input.
func (r *Repo) feed(input string, args ...string) (string, error) {
	cmd := r.command(args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		return string(out), err
	}
	if exit.ExitCode() == usageStatus && TooOld() != nil {
		return "", TooOld()
	}
	// Warnings may come before the reason, and a remedy after it.
	reason := string(exit.Stderr)
	if _, fatal, found := strings.Cut(reason, "fatal: "); found {
		reason = fatal
	}
	return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(reason), " "), exit.Error()))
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

// top is the pathspec of the whole work tree. The root's own name could be a glob, and ":/" fails under GIT_LITERAL_PATHSPECS.
func (r *Repo) top() string { return repo.Relative(r.dir, r.Root) }

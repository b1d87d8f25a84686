package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Checkout is a work tree that is only asked which files and remotes it has. It may be another repository than the one
// that a hook runs for, so git gets none of the variables that name that one.
type Checkout struct {
	Root string
	// Trusted lets git read it even if another user owns it.
	Trusted bool
}

func (c Checkout) repo() *Repo {
	r := &Repo{Root: c.Root, dir: c.Root, options: []string{"-c", "core.fsmonitor="}}
	r.env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_LITERAL_PATHSPECS"}, name)
	})
	// A .git that is no repository must not lead git to one above it.
	r.env = append(r.env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(c.Root))
	if c.Trusted {
		r.options = append(r.options, trust(c.Root)...)
	}
	return r
}

var errNotCheckedOut = fmt.Errorf("left out of this sparse checkout, so %w", repo.ErrUnknown)

// Snapshot lists what is there of what git tracks or would add: files, links, and the folders of other repositories.
// A file with the name kept is listed even if git ignores it.
func (c Checkout) Snapshot(kept string) (repo.Snapshot, error) {
	listed, err := c.repo().run("ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard", "--exclude=!"+kept)
	var paths, skipped []string
	deleted := repo.Paths{}
	for record := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }) {
		tag, name, _ := strings.Cut(record, " ")
		paths = append(paths, strings.TrimSuffix(name, "/"))
		switch tag {
		case "S":
			skipped = append(skipped, name)
		case "R":
			deleted[name] = true
		}
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return deleted[name] })
	slices.Sort(paths)
	disk := repo.Disk(c.Root, slices.Compact(paths))
	absent := repo.Filter(skipped, func(name string) bool { return disk.Stat(name).Kind == repo.Missing })
	if absent == nil {
		return disk, err
	}
	return repo.Overlay(disk, repo.Unreadable(absent, errNotCheckedOut), absent), err
}

// Remotes lists the URLs that git fetches from or pushes to. They may hold passwords.
func (c Checkout) Remotes() (urls []string) {
	listed, _ := c.repo().run("remote", "--verbose")
	for line := range strings.Lines(listed) {
		if fields := strings.Fields(line); len(fields) > 1 {
			urls = append(urls, fields[1])
		}
	}
	return urls
}

// Ignores reports whether git's patterns leave out a file or a folder.
func (c Checkout) Ignores(dir string) bool {
	if dir == "." {
		return false
	}
	_, err := c.repo().run("check-ignore", "--quiet", "--no-index", "--", "./"+dir)
	return err == nil
}

package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Checkout is a work tree that is only asked which files it has. It may be another repository than the one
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

// Files lists what git tracks or would add, in order: files, links, and the folders of other repositories.
// A tracked one need not be on disk.
func (c Checkout) Files() ([]string, error) {
	listed, err := c.repo().run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	var paths []string
	for name := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }) {
		paths = append(paths, strings.TrimSuffix(name, "/"))
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Ignores reports whether git's patterns leave out a folder.
func (c Checkout) Ignores(dir string) bool {
	if dir == "." {
		return false
	}
	_, err := c.repo().run("check-ignore", "--quiet", "--no-index", "--", "./"+dir)
	return err == nil
}

package git

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// untracked is the index or a commit, with what neither can hold but a build reads all the same:
// the files that git ignores, such as a chart's dependencies, and those of submodules. They come from the disk.
type untracked struct {
	*snapshot
	disk   repo.Snapshot
	onDisk repo.Memo[string, bool]
	// entries are remembered, since each path that is followed asks for every folder on its way.
	entries repo.Memo[string, repo.Entry]
}

func (r *Repo) withUntracked(s *snapshot) repo.Snapshot {
	return &untracked{snapshot: s, disk: repo.Disk(r.Root, nil)}
}

func (u *untracked) isOnDisk(name string) bool {
	switch kind := u.snapshot.Stat(name).Kind; {
	case kind != repo.Missing:
		return kind == repo.Special && u.disk.Stat(name).Kind == repo.Folder
	case u.disk.Stat(name).Kind == repo.Missing:
		return false
	}
	return u.onDisk.Get(name, func() bool {
		return u.isOnDisk(path.Dir(name)) || u.ignoresItself(name) || Checkout{u.git.Root, true}.Ignores(name)
	})
}

// ignoresItself is true of a folder such as a cache, whose own ignore file names all in it.
func (u *untracked) ignoresItself(dir string) bool {
	patterns, _ := repo.ReadPlain(u.disk, path.Join(dir, ".gitignore")) // most have none
	return strings.TrimSpace(patterns) == "*"
}

func (u *untracked) Stat(name string) repo.Entry {
	return u.entries.Get(name, func() repo.Entry {
		if u.isOnDisk(name) {
			return u.disk.Stat(name)
		}
		return u.snapshot.Stat(name)
	})
}

func (u *untracked) Read(name string) (string, error) {
	content, err := u.snapshot.Read(name)
	if err != nil && u.isOnDisk(name) {
		return u.disk.Read(name)
	}
	return content, err
}

func (u *untracked) Under(dir string, limit int) []string {
	return slices.Sorted(slices.Values(slices.Concat(u.snapshot.Under(dir, limit), repo.Filter(u.disk.Under(dir, limit), u.isOnDisk))))
}

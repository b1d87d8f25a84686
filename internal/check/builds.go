package check

import (
	"slices"
	"sync/atomic"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// usedBuild is a build that some files of a scope have a part in. Its objects go once the last of those is checked,
// so that a large repository's trees are never all in memory.
type usedBuild struct {
	*deploy.Build
	pending atomic.Int64
	gaps    []deploy.Gap
}

// usedBuilds are in the order of the repository's, and by file.
type usedBuilds struct {
	all    []*usedBuild
	byFile map[string][]*usedBuild
	scope  scope
}

func (r *run) usedBuilds(s scope, files []string) *usedBuilds {
	u := &usedBuilds{byFile: map[string][]*usedBuild{}, scope: s}
	isChecked := repo.PathsOf(files)
	for _, b := range r.repository.Builds {
		used := &usedBuild{Build: b}
		for file := range repo.PathsOf(b.Blamable()) {
			if isChecked[file] {
				used.pending.Add(1)
				u.byFile[file] = append(u.byFile[file], used)
			}
		}
		if used.pending.Load() > 0 {
			u.all = append(u.all, used)
		}
	}
	return u
}

// done says that a file is checked.
func (u *usedBuilds) done(file string) {
	for _, b := range u.byFile[file] {
		if b.pending.Add(-1) == 0 {
			if slices.ContainsFunc(b.Paths(), func(file string) bool { return u.scope[file] }) {
				b.gaps = b.AllGaps()
			}
			b.Forget()
		}
	}
}

// gapsOf are those of the builds that are about a selected file, or about one that such a file names.
func (r *run) gapsOf(u *usedBuilds) (gaps []deploy.Gap) {
	for _, b := range u.all {
		for _, gap := range b.gaps {
			isNamed := slices.ContainsFunc(gap.Via, func(place deploy.Place) bool { return u.scope[place.Path] })
			if (u.scope[gap.Path] || r.Paths[gap.Path] || isNamed) && !r.state.Settings.Excludes(gap.Path) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

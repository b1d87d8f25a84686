package scan

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// root is one snapshot, and what is asked of it: a repository, a folder outside any, or a file by itself.
type root struct {
	check.Request
	// dir is the real absolute path that the snapshot's paths start at.
	dir string
	// nested says that it is a repository inside another, whose commit would not hold its fixes.
	nested bool
	// given has the names that a user gave, where they differ from the real ones.
	given map[string]string
	gaps  []deploy.Gap
	// stream is the path that standard input stands for, and content its text.
	stream, content string

	result *check.Result
}

// maxLooseFolders bounds the search around a named file outside a repository, where the folder may be a whole disk.
const maxLooseFolders = 2000

var (
	errOtherRepository = errors.New("it is in a submodule or another nested repository; pass that repository's path to fix it")
	errSharedValues    = errors.New("charts in several folders read it; pass a folder that contains them all")
)

func (s *scanner) newRoot(dir string, snapshot repo.Snapshot) *root {
	r := &root{dir: dir, given: map[string]string{}}
	r.Snapshot, r.Paths, r.Named = snapshot, repo.Paths{}, repo.Paths{}
	r.Options, r.Query, r.Progress = s.Options, s.Query, s.Progress
	if repo.IsRepository(dir) {
		r.Remotes = func() []string { return s.remotes.Get(dir, git.Checkout{Root: dir, Trusted: s.Trusted}.Remotes) }
	} else {
		r.Folder = filepath.Base(dir)
	}
	prefix := repo.Relative(s.Dir, dir)
	r.Name = func(name string) string {
		if prefix != "." {
			return cmp.Or(r.given[name], repo.Relative(s.Dir, repo.Absolute(dir, name)))
		}
		return cmp.Or(r.given[name], name)
	}
	r.Lock = func(name string) error {
		switch isNamed := r.Named[name] || s.named[repo.Absolute(dir, name)]; {
		case !isNamed && (r.nested || r.isInOtherRepository(name)):
			return errOtherRepository
		case len(s.roots) > 1 && slices.Contains(r.Values, name):
			return errSharedValues
		}
		return nil
	}
	return r
}

// isInOtherRepository is true of a file that a build reads from a submodule. git lists that as one path.
func (r *root) isInOtherRepository(name string) bool {
	for dir := range repo.Ancestors(path.Dir(name)) {
		if repo.Has(r, dir) {
			return true
		}
	}
	return false
}

// openRoot lists a folder, unless that has been done. isWalked says that all in it is wanted, however much that is.
func (s *scanner) openRoot(dir string, isWalked bool) *root {
	if s.roots[dir] == nil {
		snapshot, gap := list(dir, s.Trusted, isWalked)
		s.roots[dir] = s.newRoot(dir, snapshot)
		if gap != "" {
			s.roots[dir].gaps = []deploy.Gap{{Path: ".", Reason: gap}}
		}
	}
	return s.roots[dir]
}

// list has git say which files a repository has. gap says what is left out otherwise.
func list(dir string, trusted, isWalked bool) (snapshot repo.Snapshot, gap string) {
	if repo.IsRepository(dir) {
		snapshot, err := git.Checkout{Root: dir, Trusted: trusted}.Snapshot(config.FileName)
		if err == nil {
			return snapshot, ""
		}
		walked := repo.Walk(dir, ".", math.MaxInt)
		if walked.Ignored {
			gap = "everything that its ignore files match, including tracked files, because git failed: " + err.Error()
		}
		return repo.Disk(dir, walked.Files), gap
	}
	limit := maxLooseFolders
	if isWalked {
		limit = math.MaxInt
	}
	walked := repo.Walk(dir, ".", limit)
	if walked.Cut {
		return repo.Disk(dir, nil), "it is not a git repository and has over 2,000 folders, so it was not searched for builds that use the named files"
	}
	return repo.Disk(dir, walked.Files), ""
}

// rootOf is the folder that the builds around a file or folder may not leave: its repository.
// Outside one it is a named folder itself, and for a file the current folder if that has it. A chart is never cut in two.
func rootOf(dir, current string, isWalked bool) string {
	if repository := repo.RepositoryRoot(dir); repository != "" {
		return repository
	}
	top := dir
	if !isWalked && repo.Within(dir, current) {
		top = current
	}
	for above := filepath.Dir(top); above != filepath.Dir(above); above = filepath.Dir(above) {
		_, err := os.Stat(filepath.Join(above, helm.MetadataFile))
		if err == nil && repo.Within(dir, filepath.Join(above, helm.TemplatesFolder)) {
			return above
		}
	}
	return top
}

// include lists some files on disk though git ignores them, and the kustomizations, charts and settings above them.
func (r *root) include(names []string) {
	wanted := slices.Concat(names, repo.Above(names, append(value.KustomizationNames[:], config.FileName)...))
	for _, metadata := range repo.Above(names, helm.MetadataFile) {
		if chart := path.Dir(metadata); !repo.Has(r, metadata) && helm.IsChart(r, chart) {
			wanted = append(append(wanted, metadata), repo.Walk(r.dir, chart, maxLooseFolders).Files...)
		}
	}
	r.Snapshot = repo.Overlay(r.Snapshot, repo.Disk(r.dir, nil), repo.Filter(wanted, func(name string) bool { return !repo.Has(r, name) }))
}

// compare gives the root the state before some changes.
func (r *root) compare(changes *git.Changes, changed []string) {
	r.Changed = repo.PathsOf(changed)
	r.Base = &check.State{Snapshot: changes.Before(r.Snapshot, changed)}
}

// lay adds some files from outside to each state of the root.
func (r *root) lay(contents map[string]string) {
	if len(contents) == 0 {
		return
	}
	r.Snapshot = repo.With(r.Snapshot, contents)
	if r.Base != nil {
		r.Base.Snapshot = repo.With(r.Base.Snapshot, contents)
	}
}

// single is the snapshot of one file of the system under a name. It is read at once, since it may be a pipe.
func single(name, file string) repo.Snapshot {
	content, err := repo.ReadFile(file)
	if err != nil {
		return repo.Unreadable([]string{name}, err)
	}
	return repo.Texts(map[string]string{name: content})
}

package scan

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
)

// selectRoots sorts what is asked for by the snapshots that have it, outer ones first.
func (s *scanner) selectRoots() ([]*root, error) {
	var err error
	switch {
	case s.Stream != nil:
		err = s.selectStream()
	case s.Changes != nil:
		err = s.selectChanged()
	default:
		err = s.selectArguments()
	}
	var roots []*root
	for queue := slices.Sorted(maps.Keys(s.roots)); len(queue) > 0 && err == nil; queue = queue[1:] {
		r := s.roots[queue[0]]
		roots = append(roots, r)
		err = cmp.Or(s.addValues(r), s.readSettings(r))
		queue = append(queue, s.selectNested(r)...)
	}
	return roots, err
}

// argument is a file or a folder that a user named.
type argument struct {
	name string
	// place is where the name stands, and path what it leads to. Both are real and absolute.
	place, path string
	mode        fs.FileMode
}

func (a argument) staysInRoot(current string) bool {
	return !repo.IsOutside(repo.Relative(rootOf(filepath.Dir(a.place), current, false), a.path))
}

func (s *scanner) locate(name string) (a argument, err error) {
	given := repo.Absolute(s.Dir, name)
	a = argument{name: repo.Relative(s.Dir, given), place: repo.InRealFolder(given)}
	a.path = a.place
	stat := os.Lstat
	if !s.AsWalk {
		a.path, stat = repo.RealPath(given), os.Stat
	}
	info, err := stat(given)
	if err != nil {
		return a, fmt.Errorf("%s: %w", name, repo.Cause(err))
	}
	a.mode = info.Mode()
	return a, nil
}

func (s *scanner) selectArguments() error {
	var folders, files []argument
	for _, name := range s.Paths {
		a, err := s.locate(name)
		switch {
		case err != nil:
			return err
		case a.mode.IsDir():
			folders = append(folders, a)
		default:
			files = append(files, a)
		}
	}
	slices.SortFunc(folders, func(a, b argument) int { return strings.Compare(a.path, b.path) })
	included := map[*root][]string{}
	for _, a := range folders {
		// Outside a repository, several folders may need each other's files.
		sharesRoot := len(s.Paths) > 1 && repo.Within(filepath.Dir(a.path), s.Dir)
		r := s.rootAround(a.path, !sharesRoot)
		dir := repo.Relative(r.dir, a.path)
		r.Paths[dir] = true
		included[r] = append(included[r], path.Join(dir, config.FileName))
		// Whoever names an ignored folder, such as rendered output, wants it checked.
		if dir != "." && (len(repo.Below(r.Files(), dir)) == 0 || git.Checkout{Root: r.dir, Trusted: s.Trusted}.Ignores(dir)) {
			included[r] = append(included[r], repo.Walk(r.dir, dir, math.MaxInt).Files...)
		}
	}
	for _, a := range files {
		r, name := s.selectFile(a)
		included[r] = append(included[r], name)
	}
	if s.Deleted && repo.RepositoryRoot(s.Dir) != "" {
		s.rootAround(s.Dir, false)
	}
	for dir, r := range s.roots {
		if dir == r.dir {
			r.include(included[r])
		}
		if s.AsWalk {
			s.findBase(r)
		}
	}
	return nil
}

// rootAround prefers a folder that is being walked, so that no file has two roots.
func (s *scanner) rootAround(dir string, isWalked bool) *root {
	top := rootOf(dir, s.Dir, isWalked)
	for known, r := range s.roots {
		if r.Paths["."] && repo.Within(dir, known) && !repo.IsRepository(top) {
			return r
		}
	}
	return s.openRoot(top, isWalked)
}

// selectFile takes a pipe, or a file that a link leads out to, by itself, so that it brings no generator's source along.
func (s *scanner) selectFile(a argument) (r *root, name string) {
	if s.AsWalk || (a.mode.IsRegular() && a.staysInRoot(s.Dir)) {
		r = s.rootAround(filepath.Dir(a.path), false)
	} else {
		r = s.newRoot(filepath.Dir(a.path), single(filepath.Base(a.path), repo.Absolute(s.Dir, a.name)))
		s.roots[a.path] = r
	}
	name = repo.Relative(r.dir, a.path)
	r.Paths[name], r.given[name] = true, a.name
	if !s.AsWalk {
		r.Named[name], s.named[a.path] = true, true
	}
	return r, name
}

// findBase tells what the named files have caused from what was there before. Without a commit to compare with, it adds nothing.
func (s *scanner) findBase(r *root) {
	if r.dir != repo.RepositoryRoot(s.Dir) {
		return
	}
	repository, err := git.Open(s.Dir)
	if err != nil {
		return
	}
	s.repositories = append(s.repositories, repository)
	changes, err := repository.Since(cmp.Or(s.Since, "HEAD"))
	if err != nil {
		return
	}
	if s.Deleted {
		maps.Copy(r.Paths, repo.PathsOf(changes.Removed, changes.Submodules))
	}
	r.compare(changes, repo.Filter(slices.Concat(changes.Changed, changes.Removed), r.Paths.Covers))
}

// selectNested adds the repositories in a root's folders, and gives those that are new.
func (s *scanner) selectNested(r *root) (dirs []string) {
	if s.Changes != nil {
		return nil
	}
	for selected := range r.Paths {
		for _, name := range repo.Below(r.Files(), selected) {
			dir := repo.Absolute(r.dir, name)
			switch {
			case r.Stat(name).Kind != repo.Folder || r.Settings.Excludes(name):
			case !repo.IsRepository(dir):
				r.noteUnlisted(name)
			case s.roots[dir] == nil:
				dirs = append(dirs, dir)
				s.openRoot(dir, true).nested = r.nested || repo.IsRepository(r.dir)
				fallthrough
			default:
				s.roots[dir].Paths["."] = true
			}
		}
	}
	slices.Sort(dirs)
	return dirs
}

func (r *root) noteUnlisted(folder string) {
	if _, err := os.ReadDir(repo.Absolute(r.dir, folder)); err != nil {
		r.gaps = append(r.gaps, deploy.Gap{Path: folder, Reason: repo.Cause(err).Error()})
	}
}

// selectStream makes standard input the one file. With a name, it stands for that file.
func (s *scanner) selectStream() error {
	const nameless = "<stdin>"
	content, err := repo.ReadAll(s.Stream, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(s.StreamName, nameless), err)
	}
	r, name := s.newRoot(s.Dir, repo.Texts(nil)), nameless
	if s.StreamName != "" {
		place := repo.InRealFolder(repo.Absolute(s.Dir, s.StreamName))
		r = s.rootAround(filepath.Dir(place), false)
		name = repo.Relative(r.dir, place)
		r.given[name] = repo.Relative(s.Dir, repo.Absolute(s.Dir, s.StreamName))
		r.include([]string{name})
	}
	s.roots[r.dir] = r
	r.stream, r.content = name, content
	r.Snapshot = repo.With(r.Snapshot, map[string]string{name: content})
	r.Alone, r.Options.Piped = true, true
	if strings.TrimSpace(content) == "" {
		r.gaps = append(r.gaps, deploy.Gap{Path: name, Reason: "it is empty; did the command before the pipe fail?", Always: true})
	} else {
		r.Paths[name], r.Named[name] = true, true
	}
	return nil
}

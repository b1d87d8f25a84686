package olddeploy

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/flux"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// layout is which of Flux's syncs deploy which folders.
type layout struct {
	*Repository
	syncs      []*placedSync
	byFolder   map[string][]*placedSync
	postBuilds []placedPatch
}

// placedSync is a sync, the file that it stands in, and the folders that it deploys.
type placedSync struct {
	flux.Sync
	file    string
	folders []string

	variables *set.Variables // found on first use
}

type placedPatch struct {
	set.PostBuildPatch
	file string
}

func (r *Repository) readLayout() *layout {
	l := &layout{Repository: r, byFolder: map[string][]*placedSync{}}
	r.learn(r.files(), flux.Group, "postBuild")
	for _, file := range slices.Sorted(maps.Keys(r.facts)) {
		for _, s := range r.facts[file].Syncs {
			l.syncs = append(l.syncs, &placedSync{Sync: s, file: file})
		}
		for _, patch := range r.facts[file].PostBuilds {
			l.postBuilds = append(l.postBuilds, placedPatch{patch, file})
		}
	}
	if len(l.syncs) == 0 || r.Root == "" {
		return l
	}
	l.locate()
	l.learnProviders()
	return l
}

// locate finds the folders of the syncs whose source is this repository. No file says which that is, but a source is
// taken to be if Flux's bootstrap names it so, or if a path of two steps or more leads somewhere in here.
// A shorter path may be one of any repository, and counts only if no source is known to be this one.
func (l *layout) locate() {
	folders := l.folders()
	ours := map[string]bool{}
	for _, s := range l.syncs {
		s.folders = folders.find(s, l.Root)
		if s.Source == "flux-system" || steps(s.Path) > 1 && len(s.folders) > 0 {
			ours[s.Source] = true
		}
	}
	for _, s := range l.syncs {
		if !ours[s.Source] && s.Source != "" && (len(ours) > 0 || steps(s.Path) == 0) {
			s.folders = nil
		}
		for _, folder := range slices.Clone(s.folders) {
			for _, component := range s.Components {
				s.folders = append(s.folders, filepath.Join(folder, filepath.FromSlash(component)))
			}
		}
		for _, folder := range s.folders {
			l.byFolder[folder] = append(l.byFolder[folder], s)
		}
	}
}

func steps(name string) int {
	return len(strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' }))
}

// folderIndex has the folders with YAML in or under them, by their last name.
type folderIndex map[string][]string

func (l *layout) folders() folderIndex {
	index, seen := folderIndex{}, map[string]bool{l.Root: true}
	for _, file := range l.files() {
		for dir := filepath.Dir(file); !seen[dir]; dir = filepath.Dir(dir) {
			index[filepath.Base(dir)] = append(index[filepath.Base(dir)], dir)
			seen[dir] = true
		}
	}
	return index
}

var variableInPath = text.Pattern(`\$\{[^}]*\}`)

// find takes a variable in a sync's path for any name. The path starts at the repository's root, or else at that of
// an artifact: the nearest folder around the sync's own file, or the only one from which the path leads anywhere.
func (index folderIndex) find(s *placedSync, root string) []string {
	if steps(s.Path) == 0 {
		return []string{root}
	}
	pattern := filepath.FromSlash(variableInPath().ReplaceAllString(path.Clean("/"+s.Path), "*"))
	candidates := index[filepath.Base(pattern)]
	if strings.Contains(filepath.Base(pattern), "*") {
		candidates = slices.Concat(slices.Collect(maps.Values(index))...)
	}
	byStart := map[string][]string{}
	for _, folder := range candidates {
		start := folder
		for range steps(s.Path) {
			start = filepath.Dir(start)
		}
		if matches, _ := filepath.Match(pattern, folder[len(start):]); matches && repo.Within(start, root) {
			byStart[start] = append(byStart[start], folder)
		}
	}
	for start := filepath.Dir(s.file); byStart[root] == nil && repo.Within(start, root) && start != root; start = filepath.Dir(start) {
		if byStart[start] != nil {
			return byStart[start]
		}
	}
	if byStart[root] == nil && len(byStart) == 1 && steps(s.Path) > 1 {
		return slices.Concat(slices.Collect(maps.Values(byStart))...)
	}
	return byStart[root]
}

// syncsOf lists the syncs that deploy a file. For a folder with no kustomization, Flux writes one that lists all in it.
func (l *layout) syncsOf(file string) []*placedSync {
	if len(l.byFolder) == 0 {
		return nil
	}
	var syncs []*placedSync
	for _, entry := range l.graph().Above(file) {
		dir := filepath.Dir(entry)
		if l.graph().IsKustomization(entry) {
			syncs = append(syncs, l.byFolder[dir]...)
			dir = filepath.Dir(dir)
		}
		for ; repo.Within(dir, l.Root) && l.graph().In(dir) == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			syncs = append(syncs, l.byFolder[dir]...)
		}
	}
	return syncs
}

// filesOf lists the files that a sync deploys, and for a folder with no kustomization perhaps some more.
func (l *layout) filesOf(s *placedSync) []string {
	var files []string
	for _, folder := range s.folders {
		if kustomization := l.graph().In(folder); kustomization != "" {
			files = append(files, l.graph().Below(kustomization)...)
		} else {
			files = append(files, slices.DeleteFunc(slices.Clone(l.files()), func(file string) bool { return !repo.Within(file, folder) })...)
		}
	}
	return files
}

package flux

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// locate finds the folders of the syncs whose source is this repository. No file says which that is, but a source is
// taken to be if Flux's bootstrap names it so, or if a path of two steps or more leads somewhere in here.
// A shorter path may be one of any repository, and counts only if no source is known to be this one.
func (l *layout) locate() {
	index := l.indexFolders()
	ours := map[string]bool{}
	for _, s := range l.syncs {
		s.folders = index.find(s)
		if s.source == "flux-system" || (len(steps(s.path)) > 1 && len(s.folders) > 0) {
			ours[s.source] = true
		}
	}
	for _, s := range l.syncs {
		isElsewhere := !ours[s.source] && s.source != ""
		if isElsewhere && (len(ours) > 0 || len(steps(s.path)) == 0) {
			s.folders = nil
		}
		for _, folder := range slices.Clone(s.folders) {
			for _, component := range s.components {
				s.folders = append(s.folders, path.Join(folder, component))
			}
		}
	}
}

func steps(name string) []string {
	return strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' })
}

// folderIndex has the folders with YAML in or under them, by their last name.
type folderIndex map[string][]string

func (l *layout) indexFolders() folderIndex {
	index, seen := folderIndex{}, repo.Paths{".": true}
	for _, file := range l.repository.Files() {
		if !value.IsYAMLFile(file) {
			continue
		}
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			index[path.Base(dir)] = append(index[path.Base(dir)], dir)
			seen[dir] = true
		}
	}
	return index
}

var variableInPath = text.Pattern(`\$\{[^}]*\}`)

// find takes a variable in a sync's path for any name. The path starts at the repository's root, or else at that of
// an artifact: the nearest folder around the sync's own file, or the only one from which the path leads anywhere.
func (index folderIndex) find(s *placedSync) []string {
	wanted := steps(variableInPath().ReplaceAllString(s.path, "*"))
	if len(wanted) == 0 {
		return []string{"."}
	}
	last := wanted[len(wanted)-1]
	candidates := index[last]
	if strings.Contains(last, "*") {
		candidates = slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(index))...)))
	}
	byStart := map[string][]string{}
	for _, folder := range candidates {
		have := steps(folder)
		above := max(len(have)-len(wanted), 0)
		if matches, _ := path.Match(path.Join(wanted...), path.Join(have[above:]...)); matches {
			start := path.Clean(path.Join(have[:above]...))
			byStart[start] = append(byStart[start], folder)
		}
	}
	if byStart["."] != nil {
		return byStart["."]
	}
	for start := range repo.Ancestors(s.at.Path) {
		if byStart[start] != nil {
			return byStart[start]
		}
	}
	if len(byStart) == 1 && len(wanted) > 1 {
		return slices.Concat(slices.Collect(maps.Values(byStart))...)
	}
	return nil
}

// contents are what Flux deploys of a sync's folders. For one with no kustomization it writes one,
// which lists the YAML files below, and a subfolder's kustomization in their place.
func (l *layout) contents(s *placedSync) (kustomized, files []string) {
	for _, folder := range s.folders {
		if l.graph.Has(folder) {
			kustomized = append(kustomized, folder)
			continue
		}
		for _, file := range repo.Below(l.repository.Files(), folder) {
			outermost := ""
			for dir := path.Dir(file); dir != folder && dir != "." && dir != "/"; dir = path.Dir(dir) {
				if l.graph.Has(dir) {
					outermost = dir
				}
			}
			if outermost != "" {
				kustomized = append(kustomized, outermost)
			} else if value.IsYAMLFile(file) {
				files = append(files, file)
			}
		}
	}
	return slices.Compact(kustomized), files
}

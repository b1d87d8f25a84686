package repo

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Join is where a name that a manifest gives leads from a folder. An absolute one stays, and so is outside.
func Join(dir, name string) string {
	name = filepath.ToSlash(name)
	if path.IsAbs(name) || filepath.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// IsOutside reports whether a clean path leaves the root, or enters a .git in any spelling that macOS and Windows take for it.
func IsOutside(name string) bool {
	for step := range strings.SplitSeq(name, "/") {
		if step == "" || step == ".." || strings.EqualFold(step, ".git") {
			return true
		}
	}
	return filepath.IsAbs(name)
}

// Below is the part of some sorted paths that is in or under a folder.
func Below(sorted []string, dir string) []string {
	if dir == "." {
		return sorted
	}
	const afterSlash = string('/' + 1)
	start, _ := slices.BinarySearch(sorted, dir+"/")
	end, _ := slices.BinarySearch(sorted, dir+afterSlash)
	return sorted[start:end]
}

// Ancestors yields a path, and then each folder above it.
func Ancestors(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(name) && name != "." {
			slash := strings.LastIndexByte(name, '/')
			if slash < 0 && name == ".." {
				return
			}
			name = cmp.Or(name[:max(slash, 0)], ".")
		}
	}
}

// Above lists the paths that some names have in each folder above some files.
func Above(files []string, names ...string) (paths []string) {
	seen := Paths{}
	for _, file := range files {
		for dir := range Ancestors(path.Dir(file)) {
			if seen[dir] {
				break
			}
			seen[dir] = true
			for _, name := range names {
				paths = append(paths, path.Join(dir, name))
			}
		}
	}
	return paths
}

// Paths is a set of files and folders.
type Paths map[string]bool

// PathsOf makes a set.
func PathsOf(lists ...[]string) Paths {
	set := Paths{}
	for _, name := range slices.Concat(lists...) {
		set[name] = true
	}
	return set
}

// Covers reports whether the set has a path or a folder above it. It has no empty path.
func (set Paths) Covers(name string) bool {
	for above := range Ancestors(name) {
		if set[above] && name != "" {
			return true
		}
	}
	return false
}

// Sorted lists the set.
func (set Paths) Sorted() []string { return slices.Sorted(maps.Keys(set)) }

// Filter lists the paths that keep accepts, and leaves the given list as it is.
func Filter(paths []string, keep func(path string) bool) (kept []string) {
	for _, path := range paths {
		if keep(path) {
			kept = append(kept, path)
		}
	}
	return kept
}

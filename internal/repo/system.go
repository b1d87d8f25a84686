package repo

import (
	"os"
	"path/filepath"
	"strings"
)

// This file has the paths of the operating system. Those of a Snapshot are in paths.go.

// Within reports whether a clean absolute path is the folder dir or inside it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || (dir != "" && os.IsPathSeparator(dir[len(dir)-1])))
}

// IsRepository reports whether a folder has a .git.
func IsRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// IsSubmodule reports whether a repository keeps its history in another's.
func IsSubmodule(dir string) bool {
	pointer, _ := ReadFile(filepath.Join(dir, ".git"))
	return strings.Contains(pointer, "/modules/")
}

// RepositoryRoot is the nearest folder from dir upward that has a .git, or nothing.
func RepositoryRoot(dir string) string {
	for {
		if IsRepository(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// InRealFolder resolves the links on the way to a file, but not the file itself.
func InRealFolder(path string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

// RealPath resolves the file's own link too, if that leads anywhere.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return InRealFolder(filepath.Clean(path))
}

// Relative names an absolute path from a folder, with slashes.
func Relative(dir, path string) string {
	if name, err := filepath.Rel(dir, path); err == nil {
		path = name
	}
	return filepath.ToSlash(path)
}

// Absolute is where a name leads from a folder.
func Absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

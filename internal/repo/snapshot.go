// Package repo gives one state of a repository's files, and writes a file back safely.
package repo

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Snapshot is one state of the files under a root: the disk, the index or a commit, perhaps with an overlay.
// Paths have slashes and start at the root, which is ".". It is safe for concurrent use.
type Snapshot interface {
	// Files lists all but the folders, in order. It leaves out what git ignores, which can be read all the same.
	Files() []string
	// Under lists all that is below a folder and is no folder, ignored or not, in order. It may stop after limit files.
	Under(dir string, limit int) []string
	// Stat and Read follow no link. Their path leads through none, as one from Resolve does not.
	Stat(path string) Entry
	Read(path string) (string, error)
	// Prefetch says which files are about to be read.
	Prefetch(paths []string)
}

// Entry is what stands at a path.
type Entry struct {
	Kind Kind
	// Target is that of a Link, as a path from its folder.
	Target string
}

// Kind is that of an Entry.
type Kind uint8

// The kinds. Special is anything else, such as a pipe, or a submodule in a commit.
const (
	Missing Kind = iota
	File
	Folder
	Link
	Special
)

// Reasons for which a file is not read.
var (
	ErrTooLarge = errors.New("larger than the limit of 64 MiB")
	ErrSymlink  = errors.New("a symbolic link, which is not followed")
	ErrLinkLoop = errors.New("reached through too many symbolic links")
	ErrOutside  = errors.New("outside the repository or the scanned folder")
	ErrSpecial  = errors.New("not a regular file")
	// ErrUnknown is wrapped for a file that belongs to the snapshot, and whose content is not at hand.
	ErrUnknown = errors.New("its content is not known")
)

// Err says why an entry of this kind cannot be read, and is nil for a File.
func (k Kind) Err() error {
	return [...]error{Missing: fs.ErrNotExist, Folder: ErrSpecial, Link: ErrSymlink, Special: ErrSpecial}[k]
}

// Has reports whether a snapshot lists a path.
func Has(s Snapshot, name string) bool {
	_, isListed := slices.BinarySearch(s.Files(), name)
	return isListed
}

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// Resolve follows the links on a path to a file or a folder. It never leaves the root, nor enters git's own folder.
func Resolve(s Snapshot, name string) (resolved string, kind Kind, err error) {
	for range maxLinks {
		if IsOutside(name) {
			// Only an overlay has such a file, and only if a user named it.
			if s.Stat(name).Kind == File {
				return name, File, nil
			}
			return "", Missing, ErrOutside
		}
		end, entry := firstStop(s, name)
		switch {
		case entry.Kind == Link:
			name = path.Join(Join(path.Dir(name[:end]), entry.Target), name[end:])
		case entry.Kind == Special:
			return "", Missing, ErrSpecial
		case entry.Kind == Missing || end < len(name):
			return "", Missing, fs.ErrNotExist
		default:
			return name, entry.Kind, nil
		}
	}
	return "", Missing, ErrLinkLoop
}

// firstStop is the first step of a path that is no folder, or its last.
func firstStop(s Snapshot, name string) (end int, entry Entry) {
	for end := range text.Occurrences(name, "/") {
		if entry := s.Stat(name[:end]); entry.Kind != Folder {
			return end, entry
		}
	}
	return len(name), s.Stat(name)
}

// ResolveFile is Resolve for a path that has to lead to a file.
func ResolveFile(s Snapshot, name string) (string, error) {
	resolved, kind, err := Resolve(s, name)
	return resolved, cmp.Or(err, kind.Err())
}

// Follow reads the file that a path leads to.
func Follow(s Snapshot, name string) (string, error) {
	resolved, err := ResolveFile(s, name)
	if err != nil {
		return "", err
	}
	return s.Read(resolved)
}

// ReadPlain reads a file that is reached through no link.
func ReadPlain(s Snapshot, name string) (string, error) {
	if end, entry := firstStop(s, name); end < len(name) && entry.Kind == Link {
		return "", fs.ErrNotExist
	}
	return s.Read(name)
}

// Package repo finds files, reads them, and writes them back safely.
package repo

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 64 << 20

// Reasons for which a file is not read.
var (
	ErrTooLarge = errors.New("larger than the limit of 64 MiB")
	ErrSymlink  = errors.New("a symbolic link, which is not followed")
	ErrOutside  = errors.New("outside the repository or the scanned folder")
	ErrSpecial  = errors.New("not a regular file")
)

// Tree is a set of files by absolute path: the disk, or a state of a repository.
type Tree interface {
	Read(path string) (string, error)
	// Resolve gives the real path of a regular file, which has to be inside the folder boundary.
	Resolve(path, boundary string) (string, error)
	// Expect says which files are about to be read.
	Expect(paths []string)
	// List gives the regular files that it is asked for in a folder and under it, but not those of a repository inside.
	List(root string, selects func(path string) bool) []string
	// Contents gives all that is under a folder and is no folder, whether or not git ignores it. It stops after most files.
	Contents(dir string, most int) []string
}

// Disk is the Tree of the file system.
type Disk struct{}

// Read returns the bytes of a regular file. For those O_NONBLOCK changes nothing,
// but it spares os.OpenFile four system calls, which is a twentieth of a large scan.
func (Disk) Read(path string) (string, error) { return read(path, os.O_RDONLY|syscall.O_NONBLOCK) }

// Expect has nothing to prepare.
func (Disk) Expect([]string) {}

// ReadFile returns the bytes of whatever a user named, which may be a pipe that has no writer yet.
func ReadFile(path string) (string, error) { return read(path, os.O_RDONLY) }

func read(path string, flags int) (string, error) {
	file, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // nothing was written
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return ReadAll(file, info.Size())
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// ReadAll reads a stream that is expected to have size bytes, up to MaxSize.
func ReadAll(r io.Reader, size int64) (string, error) {
	if size > MaxSize {
		return "", ErrTooLarge
	}
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	var content strings.Builder
	content.Grow(int(size))
	if _, err := io.CopyBuffer(&content, io.LimitReader(r, MaxSize+1), buffer[:]); err != nil {
		return "", err
	}
	if content.Len() > MaxSize {
		return "", ErrTooLarge
	}
	return content.String(), nil
}

// Resolve follows symbolic links, and refuses to end up outside boundary or in git's own folder.
func (Disk) Resolve(path, boundary string) (string, error) {
	if !Within(path, boundary) {
		return "", ErrOutside
	}
	// Most calls ask for a kustomization that is not there, and this answers them at once.
	if _, err := os.Lstat(path); err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if !Within(resolved, boundary) || Within(resolved, filepath.Join(boundary, ".git")) {
		return "", ErrOutside
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return "", ErrSpecial
	}
	return resolved, nil
}

// Within reports whether a clean absolute path is the folder dir or inside it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || dir != "" && os.IsPathSeparator(dir[len(dir)-1]))
}

// IsRepository reports whether a folder has a .git.
func IsRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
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

// Cause strips the operation and the absolute paths from a file system error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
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

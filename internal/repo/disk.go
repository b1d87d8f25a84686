package repo

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Disk is the snapshot of a folder, whose real absolute path is root. files are sorted, and need not all be there.
func Disk(root string, files []string) Snapshot { return &disk{root: root, files: files} }

type disk struct {
	root    string
	files   []string
	entries Memo[string, Entry]
}

func (d *disk) Files() []string { return d.files }

func (d *disk) Prefetch([]string) {}

func (d *disk) Under(dir string, limit int) []string {
	w := walker{root: d.root, maxFiles: limit, maxFolders: math.MaxInt, takesAll: true}
	w.walk(dir, nil)
	slices.Sort(w.files)
	return w.files
}

func (d *disk) Stat(path string) Entry {
	return d.entries.Get(path, func() Entry {
		if IsOutside(path) {
			return Entry{}
		}
		absolute := Absolute(d.root, path)
		info, err := os.Lstat(absolute)
		switch {
		case errors.Is(err, fs.ErrPermission):
			return Entry{Kind: File} // reading it gives the reason
		case err != nil:
			return Entry{}
		case info.IsDir():
			return Entry{Kind: Folder}
		case info.Mode().IsRegular():
			return Entry{Kind: File}
		}
		if target, err := os.Readlink(absolute); err == nil {
			return LinkTo(target, absolute)
		}
		return Entry{Kind: Special}
	})
}

// LinkTo is the entry of a link that stands at an absolute path.
func LinkTo(target, link string) Entry {
	if filepath.IsAbs(target) {
		target = Relative(filepath.Dir(link), target)
	}
	return Entry{Kind: Link, Target: filepath.ToSlash(target)}
}

// Read passes O_NONBLOCK, which changes nothing for a regular file.
// It spares os.OpenFile four system calls, which is a twentieth of a large scan.
func (d *disk) Read(path string) (string, error) {
	if err := d.Stat(path).Kind.Err(); err != nil {
		return "", err
	}
	return read(Absolute(d.root, path), os.O_RDONLY|syscall.O_NONBLOCK)
}

//go:build unix

package repo

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters when root fixes a user's files, as in a container.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may give a file away
	}
}

//go:build !linux

package repo

import (
	"io/fs"
	"os"
)

// copyAttributes declines, since access lists are no extended attributes here.
func copyAttributes(string, fs.FileInfo, *os.File) bool { return false }

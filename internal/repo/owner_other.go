//go:build !unix

package repo

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}

package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// ErrChanged is the answer to a write when someone else has edited the file since it was read.
var ErrChanged = errors.New("it changed while it was being checked")

// Replace gives the file at a real path new content, if it still has the old. It goes through a
// temporary file and a rename, so whatever fails, the file is whole and the temporary one is gone.
func Replace(ctx context.Context, path, old, content string) (err error) {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if err := Irregular(info.Mode()); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".manifest-guard-*.tmp")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(temporary.Name()) // the first error is the one to report
		}
	}()
	keepOwner(temporary, info)
	_, err = temporary.WriteString(content)
	for _, step := range []error{err, temporary.Chmod(info.Mode()), temporary.Sync(), temporary.Close(), ctx.Err()} {
		if step != nil {
			return step
		}
	}
	if now, err := (Disk{}).Read(path); err != nil || now != old {
		return ErrChanged
	}
	return os.Rename(temporary.Name(), path)
}

package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrChanged is the answer to a write when someone else has edited the file since it was read.
var ErrChanged = errors.New("it changed while it was being checked")

// Replace gives the file at a real path new content, if it still has the old, and keeps all else about it.
// The new content is safe on disk before the old is touched.
func Replace(ctx context.Context, path, old, content string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || RealPath(path) != path {
		return ErrSpecial
	}
	spare, err := os.CreateTemp(filepath.Dir(path), ".manifest-guard-*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(spare.Name()) }() // a rename has left nothing to remove
	_, err = spare.WriteString(content)
	isReplaceable := copyAttributes(path, info, spare)
	if err := cmp.Or(err, spare.Sync(), spare.Close(), ctx.Err()); err != nil {
		return err
	}
	if now, err := ReadFile(path); err != nil || now != old {
		return ErrChanged
	}
	if isReplaceable {
		return os.Rename(spare.Name(), path)
	}
	return overwrite(path, old, content)
}

// overwrite is for a file that a rename would rob of its other names, its owner or its access list.
// If the process is killed meanwhile, the spare file still has the whole content.
func overwrite(path, old, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("it has to be written in place, to keep its links, owner and permissions: %w", Cause(err))
	}
	write := func(text string) error {
		if _, err := file.WriteAt([]byte(text), 0); err != nil {
			return err
		}
		return cmp.Or(file.Truncate(int64(len(text))), file.Sync())
	}
	err = write(content)
	if err != nil {
		_ = write(old) // this needs no new room on the disk, and the first error is the one to report
	}
	return cmp.Or(err, file.Close())
}

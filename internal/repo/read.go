package repo

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 64 << 20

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

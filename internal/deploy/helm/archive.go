package helm

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strings"
)

var errArchive = errors.New("not a chart archive")

// unpack reads a packaged chart. The names lose the folder that holds them all.
func unpack(archive string, b *budget) (Files, error) {
	unzipped, err := gzip.NewReader(strings.NewReader(archive))
	if err != nil {
		return nil, errArchive
	}
	files := Files{}
	entries := tar.NewReader(countedReader{unzipped, b})
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, errArchive
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		b.allowFile(header.Size)
		b.allocate(int(header.Size))
		content, err := io.ReadAll(entries)
		if err != nil {
			return nil, errArchive
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		files[path.Clean(name)] = string(content)
	}
}

// countedReader counts all that is unzipped, since headers and skipped entries can be a bomb too.
type countedReader struct {
	reader io.Reader
	budget *budget
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	r.budget.read(n)
	r.budget.unpacked += n
	if r.budget.unpacked > maxArchiveBytes {
		r.budget.exceed("archives that unpack to more than %d MiB", maxArchiveBytes/mebibyte)
	}
	return n, err
}

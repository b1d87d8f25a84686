package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/value"
)

// folderFiles reads what a walk would take from the folder in MANIFEST_GUARD_CORPUS, or else from testdata.
func folderFiles(t testing.TB) []value.File {
	var files []value.File
	err := filepath.WalkDir(cmp.Or(os.Getenv("MANIFEST_GUARD_CORPUS"), "../../../testdata"), func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !value.Selects(entry.Name()) {
			return err
		}
		content, err := os.ReadFile(path)
		files = append(files, value.File{Name: filepath.ToSlash(path), Text: string(content)})
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatal(len(files), "files:", err)
	}
	return files
}

// BenchmarkFolder is for profiles of the engine without any I/O.
func BenchmarkFolder(b *testing.B) {
	files := folderFiles(b)
	for b.Loop() {
		for _, file := range files {
			checker.Check(file, Options{})
		}
	}
}

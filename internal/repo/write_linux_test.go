package repo

import (
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestReplaceKeepsHardLinks(t *testing.T) {
	dir := RealPath(t.TempDir())
	testkit.Write(t, dir, testkit.Files{"a": "the old text"})
	if err := os.Link(filepath.Join(dir, "a"), filepath.Join(dir, "b")); err != nil {
		t.Fatal(err)
	}
	err := Replace(t.Context(), filepath.Join(dir, "a"), "the old text", "new")
	entries, _ := os.ReadDir(dir)
	if other, _ := ReadFile(filepath.Join(dir, "b")); err != nil || other != "new" || len(entries) != 2 {
		t.Errorf("the other name has %q, among %v: %v", other, entries, err)
	}
}

// oneReader is an access list in the kernel's form: the owner reads and writes, user 4242 reads, and the group gets nothing.
const oneReader = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\x92\x10\x00\x00" +
	"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func TestReplaceKeepsAttributes(t *testing.T) {
	for name, value := range map[string]string{"user.origin": "kiln", "system.posix_acl_access": oneReader} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(RealPath(t.TempDir()), "a")
			testkit.Write(t, filepath.Dir(file), testkit.Files{"a": "old"})
			if err := syscall.Setxattr(file, name, []byte(value), 0); err != nil {
				t.Skip("this file system has none:", err)
			}
			before, _ := attributesOf(file)
			err := Replace(t.Context(), file, "old", "new")
			if after, _ := attributesOf(file); err != nil || after[name] == "" || !maps.Equal(before, after) {
				t.Errorf("%q became %q: %v", before, after, err)
			}
		})
	}
}

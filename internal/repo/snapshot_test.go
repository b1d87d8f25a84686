package repo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestResolveStaysInTheRoot(t *testing.T) {
	dir := RealPath(t.TempDir())
	testkit.Write(t, dir, testkit.Files{"real/a": "", ".git/config": ""})
	for link, target := range map[string]string{"folder": "real", "chain": "folder/a", "absolute": filepath.Join(dir, "real/a"), "out": "..", "loop": "loop", "history": ".git/config"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	s := Disk(dir, nil)
	for name, want := range map[string]error{"chain": nil, "absolute": nil, "out/a": ErrOutside, "history": ErrOutside, "loop": ErrLinkLoop, "real": ErrSpecial, "real/a/b": fs.ErrNotExist} {
		if file, err := ResolveFile(s, name); !errors.Is(err, want) || (want == nil && file != "real/a") {
			t.Errorf("%s leads to %q: %v", name, file, err)
		}
	}
}

func TestAnOverlayAddsReplacesAndRemoves(t *testing.T) {
	s := Overlay(Texts(testkit.Files{"a": "1", "b": "1", "c": "1"}), Texts(testkit.Files{"b": "2", "d/e": "2", "../f": "2"}), []string{"b", "c", "d/e", "../f"})
	if content, _ := s.Read("b"); content != "2" || s.Stat("d").Kind != Folder || !slices.Equal(s.Files(), []string{"a", "b", "d/e"}) {
		t.Errorf("b is %q among %q", content, s.Files())
	}
}

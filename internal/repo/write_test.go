package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReplace(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx        context.Context
		read, want string
		err        error
	}{
		"as it was read":        {t.Context(), "old", "new", nil},
		"edited during the run": {t.Context(), "older", "old", ErrChanged},
		"interrupted":           {cancelled, "old", "old", context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, strings.Repeat("n", 250))
			if err := os.WriteFile(path, []byte("old"), 0o700); err != nil {
				t.Fatal(err)
			}
			before, _ := os.Stat(path)
			err := Replace(c.ctx, path, c.read, "new")
			content, _ := os.ReadFile(path)
			after, _ := os.Stat(path)
			entries, _ := os.ReadDir(dir)
			if !errors.Is(err, c.err) || string(content) != c.want || after.Mode() != before.Mode() || len(entries) != 1 {
				t.Errorf("error %v, content %q, mode %v, %d files", err, content, after.Mode(), len(entries))
			}
		})
	}
}

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{{"/a/b", "/a"}: true, {"/a", "/a"}: true, {"/a", "/"}: true, {"/ab", "/a"}: false, {"/", "/a"}: false} {
		if Within(pair[0], pair[1]) != want {
			t.Errorf("%q is %v", pair, !want)
		}
	}
}

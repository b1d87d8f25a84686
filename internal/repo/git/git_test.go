package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func committed(t *testing.T, files testkit.Files) *Repo {
	dir := t.TempDir()
	testkit.Write(t, dir, files)
	testkit.Git(t, dir, "init", "-q")
	testkit.Git(t, dir, "add", "-A")
	testkit.Git(t, dir, "commit", "-qm", "files")
	r, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func holds(t *testing.T, s repo.Snapshot, want testkit.Files) {
	t.Helper()
	for name, content := range want {
		got, err := repo.Follow(s, name)
		if got != content || (content == "") != errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is %q: %v", name, got, err)
		}
	}
}

func TestStagedIsTheIndexWithWhatGitIgnores(t *testing.T) {
	const odd = "-odd\n*.yaml"
	r := committed(t, testkit.Files{".gitignore": "vendor/\n", "kept": "1", "edited": "1", "gone": "1"})
	testkit.Write(t, r.Root, testkit.Files{"edited": "2", odd: "2"})
	if err := errors.Join(os.Remove(filepath.Join(r.Root, "gone")), os.Symlink("kept", filepath.Join(r.Root, "link"))); err != nil {
		t.Fatal(err)
	}
	testkit.Git(t, r.Root, "add", "-A")
	testkit.Write(t, r.Root, testkit.Files{"edited": "unstaged", "untracked": "3", "vendor/a": "3"})
	c, err := r.Staged()
	if err != nil || !slices.Equal(c.Changed, []string{odd, "edited", "link"}) || !slices.Equal(c.Removed, []string{"gone"}) {
		t.Fatalf("%+v: %v", c, err)
	}
	holds(t, c.After, testkit.Files{"kept": "1", "link": "1", "edited": "2", odd: "2", "gone": "", "untracked": "", "vendor/a": "3"})
	holds(t, c.Before(c.After, slices.Concat(c.Changed, c.Removed)), testkit.Files{"kept": "1", "edited": "1", "gone": "1", odd: "", "link": ""})
	if all := c.After.Under(".", 100); repo.Has(c.After, "vendor/a") || !slices.Contains(all, "vendor/a") || slices.Contains(all, "untracked") {
		t.Errorf("%q", all)
	}
}

func TestSinceTakesUntrackedFilesAndRefusesAnUnknownRef(t *testing.T) {
	r := committed(t, testkit.Files{".gitignore": "ignored\n", "a": "1"})
	testkit.Write(t, r.Root, testkit.Files{"a": "2", "b": "2", "ignored": "2"})
	if c, err := r.Since("HEAD"); err != nil || !slices.Equal(c.Changed, []string{"a", "b"}) {
		t.Errorf("%+v: %v", c, err)
	}
	if _, err := r.Since("--output=x"); err == nil {
		t.Error("a flag is taken for a ref")
	}
}

func TestAFileThatASparseCheckoutLacksIsUnknown(t *testing.T) {
	r := committed(t, testkit.Files{".gitignore": "settings\n", "a/a": "1", "b/b": "1", "a/settings": "1"})
	testkit.Git(t, r.Root, "sparse-checkout", "set", "a")
	s, err := Checkout{Root: r.Root}.Snapshot("settings")
	if err != nil || !slices.Equal(s.Files(), []string{".gitignore", "a/a", "a/settings", "b/b"}) {
		t.Fatalf("%q: %v", s.Files(), err)
	}
	if _, err := repo.Follow(s, "b/b"); !errors.Is(err, repo.ErrUnknown) {
		t.Error(err)
	}
}

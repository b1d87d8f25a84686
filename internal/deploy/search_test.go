package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 500) }

func TestASearchIsTheSameWithAVocabulary(t *testing.T) {
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("ab1-./: \né")), 0, 20, -1)
	words := rapid.StringOfN(rapid.RuneFrom([]rune("ab1-./")), 1, 3, -1)
	rapid.Check(t, func(t *rapid.T) {
		files := map[string]string{"escaped.yaml": `"\x61"`}
		for i, content := range rapid.SliceOfN(texts, 1, 8).Draw(t, "files") {
			files[fmt.Sprint(i, ".yaml")] = content
		}
		r := Open(repo.Texts(files), &Cache{})
		r.searchedWords.Store(fewWords)
		sought := rapid.SliceOfN(words, 1, 2).Draw(t, "words")
		want := repo.Filter(r.Files(), func(file string) bool {
			return file == "escaped.yaml" || slices.ContainsFunc(sought, func(word string) bool { return strings.Contains(files[file], word) })
		})
		if got := r.Search(sought...); !slices.Equal(got, want) {
			t.Fatalf("found %q, want %q", got, want)
		}
	})
}

func TestAStateBesideAnotherReadsAndSearchesItsOwnFiles(t *testing.T) {
	first := repo.Texts(map[string]string{"a.yaml": "old", "b.yaml": "old"})
	r := Open(first, &Cache{}).OpenBeside(repo.With(first, map[string]string{"a.yaml": "new", "c.yaml": "old"}), repo.Paths{"a.yaml": true, "c.yaml": true})
	if got := r.Search("old"); !slices.Equal(got, []string{"b.yaml", "c.yaml"}) || r.Text("a.yaml") != "new" || r.Text("b.yaml") != "old" {
		t.Errorf("found %q, and read %q and %q", got, r.Text("a.yaml"), r.Text("b.yaml"))
	}
}

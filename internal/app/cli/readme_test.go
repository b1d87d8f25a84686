package cli

import (
	"os"
	"strings"
	"testing"
)

func TestReadmeShowsRealOutput(t *testing.T) { showsRealOutput(t, "README.md") }

func TestRecipesShowRealOutput(t *testing.T) { showsRealOutput(t, "docs/recipes.md") }

func showsRealOutput(t *testing.T, page string) {
	t.Chdir("../../..")
	t.Setenv("GITHUB_ACTIONS", "")
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir("testdata/showcase")
	sessions := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "```console\n$ manifest-guard ")[1:]
	if len(sessions) == 0 {
		t.Fatal(page, "shows no run")
	}
	for _, session := range sessions {
		session, _, _ = strings.Cut(session, "```")
		args, want, _ := strings.Cut(session, "\n")
		var out strings.Builder
		Main(strings.Fields(args), nil, &out, &out)
		if out.String() != want {
			t.Errorf("the program prints:\n%s", out.String())
		}
	}
}

package cli

import (
	"os"
	"strings"
	"testing"
)

func TestReadmeShowsRealOutput(t *testing.T) {
	t.Chdir("../../..")
	t.Setenv("GITHUB_ACTIONS", "")
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir("testdata/showcase")
	sessions := strings.Split(strings.ReplaceAll(string(readme), "\r\n", "\n"), "```console\n$ manifest-guard ")[1:]
	if len(sessions) == 0 {
		t.Fatal("the README shows no run")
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

package cli

import (
	"os"
	"strings"
	"testing"
)

func TestReadmeShowsRealOutput(t *testing.T) {
	t.Chdir("../..")
	t.Setenv("GITHUB_ACTIONS", "")
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, session, _ := strings.Cut(strings.ReplaceAll(string(readme), "\r\n", "\n"), "```console\n$ manifest-guard ")
	session, _, _ = strings.Cut(session, "```")
	args, want, _ := strings.Cut(session, "\n")
	var out strings.Builder
	if Main(strings.Fields(args), nil, &out, &out); out.String() != want {
		t.Errorf("the program prints:\n%s", out.String())
	}
}

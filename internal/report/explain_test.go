package report

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "write docs/rules.md")

func TestRulesPage(t *testing.T) {
	const path = "../../docs/rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(RulesPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != RulesPage() {
		t.Errorf("docs/rules.md is stale: run make docs (%v)", err)
	}
}

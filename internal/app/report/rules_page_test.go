package report

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/rules"
)

var update = flag.Bool("update", false, "write docs/rules.md")

func TestRulesPage(t *testing.T) {
	const path = "../../../docs/rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(rulesPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != rulesPage() {
		t.Errorf("docs/rules.md is stale: run make docs (%v)", err)
	}
}

// rulesPage is docs/rules.md.
func rulesPage() string {
	var out strings.Builder
	out.WriteString(`# Rules

<!-- Generated from internal/rules by make docs. -->

| Severity | Meaning |
|---|---|
| error | A real consumer rejects or misreads the value today |
| warning | It applies cleanly, but drifts, is very likely not what was meant, or breaks at the next ordinary step |
| note | Cosmetic. It never fails a run, and ` + "`--fix`" + ` leaves it unless the settings raise it |

| Fix | Meaning |
|---|---|
| safe | The consumer gets the same bytes, the same parsed PEM or JSON, or the only reading that can work |
| unsafe | It changes a value that might have been meant, such as a password |

| Rule | Finds |
|---|---|
`)
	for _, rule := range rules.All() {
		fmt.Fprintf(&out, "| [%s](#%[1]s) | %s |\n", rule.Name, rule.Summary)
	}
	for _, rule := range rules.All() {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n\n| Fires on | Severity | Fix |\n|---|---|---|\n", rule.Name, rule.Why)
		for _, c := range rule.Cases {
			fmt.Fprintf(&out, "| %s | %s | %s |\n", strings.ReplaceAll(c.Trigger(), "|", `\|`), c.Severity, c.Fix)
		}
		fmt.Fprintf(&out, "\nStays silent on: %s\n", rule.Silent)
		for _, file := range exampleFiles(rule) {
			fmt.Fprintf(&out, "\n%s:\n\n```yaml\n%s```\n", file.title, file.text)
		}
	}
	return out.String()
}

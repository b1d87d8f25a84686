package report_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const paddedSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  password: c3RvbmV3YXJl==\n"

// reportOn checks one file and writes its findings in a format.
func reportOn(t *testing.T, format report.Format, name, content string) string {
	t.Helper()
	deployed := deploy.Open(repo.Texts(nil), &deploy.Cache{}).File(name)
	findings := engine.Check(value.File{Name: name, Text: content}, engine.Options{Schema: &schema.Schema{}, Deployed: deployed}).Findings
	var out strings.Builder
	if err := format(&out, &scan.Result{Folder: ".", Files: 1, Findings: findings}, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGitHubLetsNoTextForgeACommand(t *testing.T) {
	content := strings.Replace(paddedSecret, "{name: db}", `{name: "x\n::add-mask::y\r::group::##[group]z"}`, 1)
	for _, name := range []string{"::stop-commands::a.yaml", "  ::error::a.yaml", "a\n::error::b.yaml", "a\r::error::b.yaml", "a ##[error]b.yaml"} {
		lines := strings.FieldsFunc(reportOn(t, report.GitHub, name, content), func(r rune) bool { return r == '\n' || r == '\r' })
		commands := slices.DeleteFunc(lines, func(line string) bool {
			return !strings.HasPrefix(strings.TrimSpace(line), "::") && !strings.Contains(line, "##[")
		})
		if len(commands) != 1 || !regexp.MustCompile(`^::error file=[^:,]+,line=5,`).MatchString(commands[0]) {
			t.Errorf("for the file %q a runner would see %q", name, commands)
		}
	}
}

func TestFingerprintsFollowTheFieldAlone(t *testing.T) {
	for name, format := range map[string]report.Format{"sarif": report.SARIF, "gitlab": report.GitLab} {
		prints := func(content string) []string {
			return regexp.MustCompile(`"[0-9a-f]{32}"`).FindAllString(reportOn(t, format, "db.yaml", content), -1)
		}
		first := prints(paddedSecret)
		if len(first) != 1 {
			t.Fatalf("%s has the fingerprints %q for one finding", name, first)
		}
		if got := prints("# moved\n\n" + strings.Replace(paddedSecret, "c3RvbmV3YXJl", "cG9yY2VsYWlu", 1)); !slices.Equal(got, first) {
			t.Errorf("%s: another line and value change %q to %q", name, first, got)
		}
		if got := prints(strings.Replace(paddedSecret, "password", "token", 1)); len(got) != 1 || got[0] == first[0] {
			t.Errorf("%s: another field has %q", name, got)
		}
		if got := prints(paddedSecret + "---\n" + paddedSecret); len(got) != 2 || got[0] == got[1] {
			t.Errorf("%s: two findings of one key have %q", name, got)
		}
	}
}

package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

func TestSARIFKeepsTheMostSevereResultsThatGitHubTakes(t *testing.T) {
	var warning, failure engine.Diagnostic
	warning.Severity = rules.Warning
	failure.Severity, failure.Headline = rules.Error, "has ${A}"
	var out strings.Builder
	err := SARIF(&out, &scan.Result{Findings: append(slices.Repeat([]engine.Diagnostic{warning}, maxSARIFResults+1), failure)}, Options{})
	var log struct{ Runs []sarifRun }
	if err != nil || json.Unmarshal([]byte(out.String()), &log) != nil {
		t.Fatal(err)
	}
	results, notice := log.Runs[0].Results, log.Runs[0].Invocations[0].Notifications[0].Message.Text
	if last := results[len(results)-1]; len(results) != maxSARIFResults || !strings.HasPrefix(last.Message.Text, "has ${{A}}") || !strings.Contains(notice, "2 findings") {
		t.Errorf("%d results end with %+v: %s", len(results), last, notice)
	}
}

package report

import (
	"io"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

// GitLab writes a Code Quality report.
func GitLab(w io.Writer, result *scan.Result, _ Options) error {
	issues := make([]gitLabIssue, len(result.Findings))
	for i, fingerprint := range fingerprints(result) {
		f, issue := &result.Findings[i], &issues[i]
		issue.Description = f.Message()
		issue.CheckName = f.Key.Rule
		issue.Fingerprint = fingerprint
		issue.Severity = [...]string{rules.Note: "info", rules.Warning: "minor", rules.Error: "major"}[f.Severity]
		issue.Location.Path = HostPath(result, f.File)
		issue.Location.Lines.Begin, issue.Location.Lines.End = f.Start.Line, f.End.Line
	}
	return writeJSON(w, issues)
}

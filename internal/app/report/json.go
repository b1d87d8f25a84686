package report

import (
	"io"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

const jsonVersion = 1

type jsonFinding struct {
	Rule      string        `json:"rule"`
	Severity  string        `json:"severity"`
	Fix       string        `json:"fix"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Column    int           `json:"column"`
	EndLine   int           `json:"endLine"`
	EndColumn int           `json:"endColumn"`
	Object    string        `json:"object"`
	Namespace string        `json:"namespace"`
	Path      string        `json:"path"`
	Template  string        `json:"template,omitempty"`
	Layers    []value.Layer `json:"layers"`
	Message   string        `json:"message"`
	Command   string        `json:"command,omitempty"`
	Unit      string        `json:"unit,omitempty"`
	Related   []jsonRelated `json:"related,omitempty"`
	Edits     []jsonEdit    `json:"edits"`
}

type jsonRelated struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

type jsonEdit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Offset    int    `json:"offset"`
	Length    int    `json:"length"`
	Text      string `json:"text"`
}

func jsonFindings(all []engine.Diagnostic) []jsonFinding {
	findings := make([]jsonFinding, len(all))
	for i := range all {
		f := &all[i]
		findings[i] = jsonFinding{
			Rule: f.Key.Rule, Severity: f.Severity.String(), Fix: f.Fix.String(), File: f.File,
			Line: f.Start.Line, Column: f.Start.Column, EndLine: f.End.Line, EndColumn: f.End.Column,
			Object: f.Object, Namespace: f.Namespace, Path: f.Path, Template: f.Template, Layers: append([]value.Layer{}, f.Layers...), Message: f.Message(),
			Command: f.Command, Unit: f.Unit, Edits: []jsonEdit{},
		}
		for _, related := range f.Related {
			findings[i].Related = append(findings[i].Related, jsonRelated(related))
		}
		for _, e := range f.Suggestion.Edits {
			findings[i].Edits = append(findings[i].Edits, jsonEdit{e.From.Line, e.From.Column, e.To.Line, e.To.Column, e.Start, e.Len(), e.Text})
		}
	}
	return findings
}

type jsonSkip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

type jsonUnprobed struct {
	File   string `json:"file"`
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

func jsonSkips(result *scan.Result) []jsonSkip {
	skips := make([]jsonSkip, len(result.Skipped))
	for i, skip := range result.Skipped {
		skips[i] = jsonSkip{skip.Path, skip.Reason}
	}
	return skips
}

// JSON writes the report for programs.
func JSON(w io.Writer, result *scan.Result, options Options) error {
	unprobed := make([]jsonUnprobed, len(result.Unprobed))
	for i, input := range result.Unprobed {
		unprobed[i] = jsonUnprobed{input.Path, input.Input, input.Reason}
	}
	return writeJSON(w, struct {
		Version  int            `json:"version"`
		Findings []jsonFinding  `json:"findings"`
		Skipped  []jsonSkip     `json:"skipped"`
		Unprobed []jsonUnprobed `json:"unprobed"`
		Summary  Summary        `json:"summary"`
	}{jsonVersion, jsonFindings(result.Findings), jsonSkips(result), unprobed, Summarise(result, options)})
}

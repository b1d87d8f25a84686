package report

import (
	"cmp"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/version"
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Short         sarifText `json:"shortDescription"`
	Full          sarifText `json:"fullDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

type sarifLocation struct {
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Fixes        []sarifFix        `json:"fixes,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations,omitempty"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

// maxSARIFResults is what GitHub takes. It refuses a log with more.
const maxSARIFResults = 25_000

// SARIF writes a SARIF 2.1.0 log, with what GitHub's code scanning requires of one.
func SARIF(w io.Writer, result *scan.Result, _ Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver, indexOf := &run.Tool.Driver, map[string]int{}
	driver.Name = "manifest-guard"
	driver.Version = version.Number()
	for i, rule := range rules.All() {
		described := sarifRule{
			ID: rule.Name, Short: sarifMessage(rule.Summary), Full: sarifMessage(rule.Why),
			Help: sarifMessage(rule.Why + " For an example, run: manifest-guard explain " + rule.Name),
		}
		described.Configuration.Level = rule.Cases[0].Severity.String()
		driver.Rules = append(driver.Rules, described)
		indexOf[rule.Name] = i
	}
	room := roomBySeverity(result)
	for i, fingerprint := range fingerprints(result) {
		f := &result.Findings[i]
		if room[f.Severity] == 0 {
			continue
		}
		room[f.Severity]--
		place := sarifPlace(result, f.File, sarifRegion{f.Start.Line, f.Start.Column, f.End.Line, f.End.Column})
		run.Results = append(run.Results, sarifResult{
			RuleID: f.Key.Rule, RuleIndex: indexOf[f.Key.Rule], Level: f.Severity.String(), Message: sarifMessage(f.Message()),
			Locations: []sarifLocation{place}, Related: sarifRelated(result, f), Fixes: sarifFixes(f, place.Physical.Artifact),
			// upload-sarif adds its own primaryLocationLineHash, and warns about any other.
			Fingerprints: map[string]string{"manifestGuard/v1": fingerprint},
		})
	}
	if leftOut := len(result.Findings) - len(run.Results); leftOut > 0 {
		notice := sarifMessage("GitHub accepts at most 25,000 results, so this log leaves out the least severe " + text.Count(leftOut, "finding") + ".")
		run.Invocations = []sarifInvocation{{len(result.Errors) == 0, []sarifNotification{{"warning", notice}}}}
	}
	return writeJSON(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// roomBySeverity counts the findings that fit, the most severe first.
func roomBySeverity(result *scan.Result) map[rules.Severity]int {
	room := map[rules.Severity]int{}
	for _, f := range BySeverity(result)[:min(len(result.Findings), maxSARIFResults)] {
		room[f.Severity]++
	}
	return room
}

// sarifMessage keeps text from being read as a placeholder in braces, or as a link in brackets.
func sarifMessage(message string) sarifText {
	escapes := []string{"{", "{{", "}", "}}"}
	if strings.Contains(message, "](") {
		escapes = append(escapes, `[`, `\[`, `]`, `\]`)
	}
	return sarifText{strings.NewReplacer(escapes...).Replace(message)}
}

// sarifPlace also names what the code host does not have, such as standard input, since GitHub wants a location for each result.
func sarifPlace(result *scan.Result, name string, region sarifRegion) (place sarifLocation) {
	file := cmp.Or(HostPath(result, name), strings.Trim(path.Base(name), "<>"))
	place.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: file}).EscapedPath(), ":", "%3A")
	place.Physical.Region = region
	return place
}

func sarifRelated(result *scan.Result, f *engine.Diagnostic) (places []sarifLocation) {
	for _, related := range f.Related {
		places = append(places, sarifPlace(result, related.File, sarifRegion{related.Line, 1, related.Line, 1}))
	}
	return places
}

func sarifFixes(f *engine.Diagnostic, file sarifArtifact) []sarifFix {
	change := sarifChange{Artifact: file}
	for _, e := range f.Suggestion.Edits {
		change.Replacements = append(change.Replacements, sarifReplacement{sarifRegion{e.From.Line, e.From.Column, e.To.Line, e.To.Column}, sarifText{e.Text}})
	}
	if change.Replacements == nil {
		return nil
	}
	return []sarifFix{{sarifMessage(f.FixTitle()), []sarifChange{change}}}
}

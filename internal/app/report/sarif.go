package report

import (
	"io"
	"net/url"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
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
	Locations    []sarifLocation   `json:"locations,omitempty"`
	Fixes        []sarifFix        `json:"fixes,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

// SARIF writes a SARIF 2.1.0 log, with what GitHub's code scanning requires of one.
func SARIF(w io.Writer, result *scan.Result, _ Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(result.Findings))}
	driver, indexOf := &run.Tool.Driver, map[string]int{}
	driver.Name = "manifest-guard"
	driver.Version = version.Number()
	for i, rule := range rules.All() {
		described := sarifRule{
			ID: rule.Name, Short: sarifText{rule.Summary}, Full: sarifText{rule.Why},
			Help: sarifText{rule.Why + " For an example, run: manifest-guard explain " + rule.Name},
		}
		described.Configuration.Level = rule.Cases[0].Severity.String()
		driver.Rules = append(driver.Rules, described)
		indexOf[rule.Name] = i
	}
	// In a SARIF message, brackets make a link.
	literal := strings.NewReplacer(`[`, `\[`, `]`, `\]`)
	for i, fingerprint := range fingerprints(result) {
		f := &result.Findings[i]
		message := f.Message()
		if strings.Contains(message, "](") {
			message = literal.Replace(message)
		}
		run.Results[i] = sarifResult{
			RuleID: f.Key.Rule, RuleIndex: indexOf[f.Key.Rule], Level: f.Severity.String(), Message: sarifText{message},
			// upload-sarif adds its own primaryLocationLineHash, and warns about any other.
			Fingerprints: map[string]string{"manifestGuard/v1": fingerprint},
		}
		if file := HostPath(result, f.File); file != "" {
			var place sarifLocation
			place.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: file}).EscapedPath(), ":", "%3A")
			place.Physical.Region = sarifRegion{f.Start.Line, f.Start.Column, f.End.Line, f.End.Column}
			run.Results[i].Locations = []sarifLocation{place}
			run.Results[i].Fixes = sarifFixes(f, place.Physical.Artifact)
		}
	}
	return writeJSON(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifFixes(f *engine.Finding, file sarifArtifact) []sarifFix {
	change := sarifChange{Artifact: file}
	for _, e := range f.Suggestion.Edits {
		change.Replacements = append(change.Replacements, sarifReplacement{sarifRegion{e.From.Line, e.From.Column, e.To.Line, e.To.Column}, sarifText{e.Text}})
	}
	if change.Replacements == nil {
		return nil
	}
	return []sarifFix{{sarifText{f.FixTitle()}, []sarifChange{change}}}
}

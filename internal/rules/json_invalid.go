package rules

import (
	"encoding/json"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var jsonInvalid = &Rule{
	Name:    "json-invalid",
	Summary: "Invalid JSON in a value that must be JSON",
	Why: "The API server rejects a Docker config that is not a JSON object. A broken `last-applied-configuration` " +
		"makes `kubectl apply` fail once it is stored. A broken `*.json` entry is stored without complaint, and fails in the program that reads it.",
	Cases: []*Case{brokenDockerConfig, brokenLastApplied, brokenJSON, brokenJSONFile, forgivenComma},
	Silent: "Empty values and placeholders. A `*.json` key with comments, template actions, variables, several values or a BOM. " +
		"Other text that only happens to start with `{`.",
	Example: Example{
		Bad:  sampleConfigMap(`limits.json: '{"heat": 1200,}'`),
		Good: sampleConfigMap(`limits.json: '{"heat": 1200}'`),
	},
	Value: checkJSONInvalid,
}

var (
	brokenDockerConfig = &Case{
		Severity: Error, When: "a Docker config that is not one JSON object",
		Headline:    "is {not JSON}",
		Consequence: "the API server rejects the Secret",
		Remedy:      "correct the JSON",
	}
	brokenLastApplied = &Case{
		Severity: Error, When: "`last-applied-configuration` that does not parse",
		Headline:    "is {not JSON}",
		Consequence: "once it is stored, kubectl apply and kubectl diff fail on this object",
		Remedy:      "remove the annotation; kubectl apply writes it again",
	}
	brokenJSON = &Case{
		Severity: Error, When: "invalid JSON in the `config` of a NetworkAttachmentDefinition or an Argo CD cluster, or in an AWS load balancer's `actions.*` or `conditions.*`",
		Headline:    "is {not JSON}",
		Consequence: "the controller that reads it fails",
		Remedy:      "correct the JSON",
	}
	brokenJSONFile = &Case{
		Severity: Warning, When: "a `*.json` key, or an annotation that holds JSON, that starts as JSON and does not parse",
		Headline:    "is {not JSON}",
		Consequence: "the manifest applies, but the program that reads this value fails",
		Remedy:      "correct the JSON",
	}
	forgivenComma = &Case{
		Severity: Note, When: "a comma before a closing bracket where the usual reader allows it, as in `appsettings.json`",
		Headline:    "is {not JSON}",
		Consequence: "the program that usually reads this file allows that, but most JSON parsers do not",
		Remedy:      "remove the comma",
	}
)

func checkJSONInvalid(p *Pass, v *value.Value) {
	if !mustBeJSON(v) || strings.Trim(v.Text, text.Spaces) == "" || (v.IsJSON && (v.Holds != schema.DockerConfig || strings.HasPrefix(strings.TrimSpace(v.Text), "{"))) {
		return
	}
	if _, mended := document.BrokenStrings(v.Text); mended != nil {
		return
	}
	found := Finding{Case: brokenJSONCase(v), Words: Words{"not JSON": "not one JSON object"}}
	doc, err := document.Parse(v.Text, document.JSON)
	switch {
	case found.Case == nil, err == nil && (v.Holds == schema.JSONFile || (len(doc.Roots) == 1 && doc.Roots[0].Type == document.Null)):
		return
	case strings.HasPrefix(v.Text, text.BOM):
		found.At, found.Words["not JSON"] = text.Span{End: 1}, "not valid JSON: it starts with a byte order mark"
	case err != nil:
		found.At = text.Span{Start: err.Offset, End: min(err.Offset+1, len(v.Text))}
		found.Words["not JSON"] = "not valid JSON: " + err.Reason
		if allowsTrailingCommas(v.Name) && json.Valid([]byte(trailingComma().ReplaceAllString(v.Text, "$1"))) {
			found.Case = forgivenComma
		}
	}
	p.Report(found)
}

var trailingComma = text.Pattern(`,(\s*[}\]])`)

// brokenJSONCase is nil for a value that another tool may yet turn into JSON, or that is meant in another format.
func brokenJSONCase(v *value.Value) *Case {
	isAnnotation := v.Type.Role == schema.Annotation && strings.HasPrefix(strings.Join(strings.Fields(v.Text), ""), "[{")
	strict := (startsAsJSON(v.Text) || isAnnotation) && !v.IsLooseJSON()
	switch {
	case v.Holds == schema.JSONFile && strict && !strings.Contains(v.Text, "{{"):
		return brokenJSONFile
	case v.Holds == schema.JSONFile, !strict && v.Unknown():
		return nil
	case v.Holds == schema.DockerConfig:
		return brokenDockerConfig
	case v.Holds == schema.LastApplied:
		return brokenLastApplied
	}
	return brokenJSON
}

package rules

import (
	"cmp"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// ParseError is about a whole document, so its headline names no field.
var ParseError = &Rule{
	Name:    "parse-error",
	Summary: "A syntax error in a manifest, a values file or a chart",
	Why: "kubectl rejects it, and none of its values can be checked. Base64 or PEM that is pasted without " +
		"indentation is the usual cause. The other documents of the file are still checked.",
	Cases: []*Case{brokenDocument, brokenValues, BrokenChart},
	Silent: "Templates outside a chart, and documents that fail to parse because of another tool's syntax: they are counted as " +
		"skipped. Other YAML and JSON.",
	Example: Example{
		Bad:  sampleSecret("licence: c3RvbmV3YXJl\nc3RvbmV3YXJl\n  user: cG90dGVy"),
		Good: sampleSecret("licence: c3RvbmV3YXJlc3RvbmV3YXJl\n  user: cG90dGVy"),
	},
	Unparsed: checkParseError,
}

var brokenDocument = &Case{
	Severity: Error, When: "an object, a kustomization, a patch file, or a YAML or JSON file with PEM in it, that does not parse",
	Headline:    "the document does not parse: {reason}",
	Consequence: "kubectl and kustomize may fail to read it, and its values were not checked",
	Remedy:      "{advice}",
}

var brokenValues = &Case{
	Severity: Error, When: "Helm values that do not parse",
	Headline:    brokenDocument.Headline,
	Consequence: "Helm rejects the file, and its values were not checked",
	Remedy:      "{advice}",
}

// BrokenChart is raised by loading a chart.
var BrokenChart = &Case{
	Severity: Error, When: "a chart's template that Go cannot parse, or its `Chart.yaml` or values where Helm cannot read them",
	Headline:    "Helm cannot read the file: {reason}",
	Consequence: "the chart does not install, and what it renders was not checked",
	Remedy:      "correct the syntax at or just before this line",
}

func checkParseError(p *Pass, d *value.Document) {
	switch {
	case d.Layer != "" || d.OtherTool():
	case d.Manifest:
		p.Report(Finding{Case: brokenDocument, Words: syntaxWords(d.Err)})
	case d.Values:
		p.Report(Finding{Case: brokenValues, Words: syntaxWords(d.Err)})
	}
}

func syntaxWords(err *document.SyntaxError) Words {
	return Words{"reason": err.Reason, "advice": cmp.Or(err.Advice, "correct the syntax at or just after this place")}
}

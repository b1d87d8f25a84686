package rules

import (
	"cmp"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// ParseError is about a whole document, so its headline names no field.
var ParseError = &Rule{
	Name:    "parse-error",
	Summary: "An object that does not parse",
	Why: "kubectl rejects it, and none of its values can be checked. Base64 or PEM that is pasted without " +
		"indentation is the usual cause. The other documents of the file are still checked.",
	Cases:  []*Case{brokenDocument},
	Silent: "Templates, and documents that another tool's syntax keeps from parsing: they are counted as skipped. Other YAML and JSON. The schemas of a CRD.",
	Example: Example{
		Bad:  sampleSecret("licence: c3RvbmV3YXJl\nc3RvbmV3YXJl\n  user: cG90dGVy"),
		Good: sampleSecret("licence: c3RvbmV3YXJlc3RvbmV3YXJl\n  user: cG90dGVy"),
	},
	Unparsed: checkParseError,
}

var brokenDocument = &Case{
	Severity: Error, When: "an object, a kustomization, a patch file, or a YAML or JSON file with PEM in it, that does not parse",
	Headline:    "the document does not parse: {reason}",
	Consequence: "kubectl and kustomize cannot be relied on to read it, and its values were not checked",
	Remedy:      "{advice}",
}

func checkParseError(p *Pass, d *value.Document) {
	if d.Layer == "" && d.Manifest && !d.OtherTool() {
		p.Report(Finding{Case: brokenDocument, Words: syntaxWords(d.Err)})
	}
}

func syntaxWords(err *document.SyntaxError) Words {
	return Words{"reason": err.Reason, "advice": cmp.Or(err.Advice, "correct the syntax at or just after this place")}
}

package rules

import "github.com/manifest-guard/manifest-guard/internal/document"

// ParseError is raised by the engine, since there is no value to look at.
var ParseError = &Rule{
	Name:    "parse-error",
	Summary: "A document that needs checking and does not parse",
	Why: "kubectl rejects it, and none of its values can be checked. Base64 or PEM that is pasted without " +
		"indentation is the usual cause. The other documents of the file are still checked.",
	Cases: []Case{
		{"a document that shows a sign of some rule, is no template and does not parse", Error, NoFix},
	},
	Silent: "Documents with nothing to check, which are never parsed. Templates, and files that are no manifests: they are counted as skipped.",
	Example: Example{
		Bad:  sampleSecret("licence: c3RvbmV3YXJl\nc3RvbmV3YXJl\n  user: cG90dGVy"),
		Good: sampleSecret("licence: c3RvbmV3YXJlc3RvbmV3YXJl\n  user: cG90dGVy"),
	},
}

// Unparsable describes a syntax error.
func Unparsable(err *document.SyntaxError) Problem {
	return Problem{
		Severity: Error, Defect: "the document does not parse: " + err.Reason,
		Consequence: "kubectl and kustomize cannot be relied on to read it, and its values were not checked",
		Remedy:      "correct the syntax at or just after this place",
	}
}

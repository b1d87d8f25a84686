package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var jsonFolded = &Rule{
	Name:    "json-folded",
	Summary: "A `last-applied-configuration` in a `>` block, wrapped inside a JSON string",
	Why: "The value is valid today. But tools and people change `>` to `|` and leave the wrapping, and each fold " +
		"inside a string then becomes a raw line break. Never repair it by changing only the header.",
	Cases:   []*Case{foldInString},
	Silent:  "A `>` block of one line, or one that folds only between JSON tokens. Any other JSON.",
	Example: Example{Bad: sampleApplied(">", "\n      "), Good: sampleApplied("|", " ")},
	Value:   checkJSONFolded,
}

var foldInString = &Case{
	Severity: Warning, Fix: Safe, When: "`last-applied-configuration` in a `>` block, folded inside a JSON string",
	Headline:    "is in a > block that wraps inside a JSON string",
	Consequence: "it is valid now, but changing the header to | corrupts it",
	Remedy:      "write it as one line under |; the value stays the same",
}

func checkJSONFolded(p *Pass, v *value.Value) {
	if v.Holds != schema.LastApplied || !v.IsJSON || !inFoldedBlock(v) {
		return
	}
	tokens := document.JSONStrings(v.Text)
	if slices.ContainsFunc(v.Folds(), func(fold int) bool { return text.Covers(tokens, fold) }) {
		p.Report(Finding{Case: foldInString, ByStyle: true, Repaired: v.Text})
	}
}

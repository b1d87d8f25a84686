package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var jsonLineBreak = &Rule{
	Name:    "json-line-break",
	Summary: "A raw line break inside a JSON string",
	Why: "JSON that was wrapped for a `>` block and then put under `|` keeps its line breaks, and no longer parses. " +
		"Helm and server-side apply store such a `last-applied-configuration`, and every later `kubectl apply` fails. " +
		"A space, `\\n` or simply joining the lines would each make it parse, so the fix is safe only when the object itself shows which is right.",
	Cases:   []*Case{witnessedBreak, appliedBreak, otherBreak},
	Silent:  "Text that would still not be JSON without those line breaks. YAML files, whose quoted strings may span lines.",
	Example: Example{Bad: sampleApplied("|", "\n      "), Good: sampleApplied("|", " ")},
	Value:   checkJSONLineBreak,
}

var (
	witnessedBreak = &Case{
		Severity: Error, Fix: Safe, When: "in `last-applied-configuration`, when the object's own value shows what belongs between the two words",
		Headline:    rawBreak,
		Consequence: applyFails,
		Remedy:      "join the lines to match the same value in the object itself",
	}
	appliedBreak = &Case{
		Severity: Error, Fix: Unsafe, When: "in `last-applied-configuration` otherwise, where the fix writes a space",
		Headline:    rawBreak,
		Consequence: applyFails,
		Remedy:      joinLines,
	}
	otherBreak = &Case{
		Severity: Error, Fix: Unsafe, When: "anywhere else, where the fix writes a space",
		Headline:    rawBreak,
		Consequence: "JSON parsers reject the value",
		Remedy:      joinLines,
	}
)

const (
	rawBreak   = "has a raw line break inside a JSON string"
	applyFails = "once it is stored, kubectl apply and kubectl diff fail on this object: invalid JSON document"
	joinLines  = `join the lines with a space, or write \n if the break is intended`
)

func mustBeJSON(v *value.Value) bool { return v.Delivered && v.Holds.IsJSON() }

func checkJSONLineBreak(p *Pass, v *value.Value) {
	mayBeJSON := (isEntry(v) || isSetting(v)) && text.Is(v.Text, 0, "{[") && !namesFile(v.Name) && !v.Holds.IsYAML()
	if v.IsJSON || (!mustBeJSON(v) && !mayBeJSON) {
		return
	}
	gaps, mended := document.BrokenStrings(v.Text)
	if mended == nil || (v.Holds != schema.LastApplied && breaksInActions(v.Text, gaps)) {
		return
	}
	found, joints := Finding{Case: otherBreak, At: gaps[0]}, map[text.Span]string{}
	if v.Holds == schema.LastApplied {
		found.Case = appliedBreak
		if len(v.Text) <= maxAnnotation && v.Object != nil {
			witness{v.Text, gaps, joints}.compare(mended.Roots[0], v.Object.Field.Node)
		}
	}
	if len(joints) == len(gaps) {
		found.Case = witnessedBreak
	}
	edits := make([]text.Edit, len(gaps))
	for i, gap := range gaps {
		edits[i] = text.Edit{Span: gap, Text: " "}
		if joint, known := joints[gap]; known {
			edits[i].Text = joint
		}
	}
	found.Repaired = text.Apply(v.Text, edits)
	p.Report(found)
}

// breaksInActions reports whether a line break is inside {{ … }}, which is gone before the JSON is read.
func breaksInActions(s string, gaps []text.Span) bool {
	before := s[:gaps[0].Start]
	return strings.LastIndex(before, "{{") > strings.LastIndex(before, "}}") || strings.HasSuffix(before, "-}}") ||
		strings.HasPrefix(s[gaps[0].End:], "{{")
}

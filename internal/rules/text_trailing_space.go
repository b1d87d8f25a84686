package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var textTrailingSpace = &Rule{
	Name:    "text-trailing-space",
	Summary: "A space before a line break in a ConfigMap value",
	Why: "The YAML writer in kubectl will not use a block for such text. `kubectl get -o yaml` and `kubectl edit` " +
		"then show the whole file as one quoted line full of `\\n`.",
	Cases: []*Case{trailingSpace},
	Silent: "Markdown, where two spaces are a line break. A space after a backslash, which `script-continuation` reports. Secrets " +
		"and binary data.",
	Example: Example{
		Bad:  sampleConfigMap(`app.ini: "heat = 1200 \nsoak = 20\n"`),
		Good: sampleConfigMap(`app.ini: "heat = 1200\nsoak = 20\n"`),
	},
	Value: checkTextTrailingSpace,
}

var trailingSpace = &Case{
	Severity: Note, Fix: Unsafe, When: "a space before a line break in a ConfigMap value",
	Headline:    "has a space before a line break",
	Consequence: "kubectl prints the whole value as one quoted line",
	Remedy:      "remove the spaces at the ends of its lines",
}

func checkTextTrailingSpace(p *Pass, v *value.Value) {
	if !v.Delivered || v.Type.Role != schema.ConfigEntry || !strings.Contains(v.Text, " \n") || isMarkdown(v.Name) || !text.IsText(v.Text) {
		return
	}
	var edits []text.Edit
	for at := range text.Occurrences(v.Text, " \n") {
		if start := text.SkipBack(v.Text, at, text.Blanks); !text.Is(v.Text, start-1, `\`) {
			edits = append(edits, text.Replace(start, at+1, ""))
		}
	}
	if len(edits) > 0 {
		p.Report(Finding{Case: trailingSpace, At: edits[0].Span, Repaired: text.Apply(v.Text, edits)})
	}
}

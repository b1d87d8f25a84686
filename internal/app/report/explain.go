package report

import (
	"fmt"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// RuleList is one line for each rule.
func RuleList() string {
	var out strings.Builder
	for _, rule := range rules.All() {
		fmt.Fprintf(&out, "%-20s %s\n", rule.Name, rule.Summary)
	}
	return out.String() + "\nRun manifest-guard explain RULE for details and an example.\n"
}

// Explanation is all about one rule, for a terminal.
func Explanation(rule *rules.Rule) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n\n%s\n\nFires on:\n", rule.Name, rule.Summary, fill(rule.Why, ""))
	for _, c := range rule.Cases {
		fmt.Fprintf(&out, "  - %s\n", fill(fmt.Sprintf("%s (%s; fix: %s)", c.Trigger(), c.Severity, c.Fix), "    "))
	}
	fmt.Fprintf(&out, "\nStays silent on:\n  %s\n", fill(rule.Silent, "  "))
	for _, file := range exampleFiles(rule) {
		fmt.Fprintf(&out, "\n%s:\n\n    %s\n", file.title, strings.ReplaceAll(strings.TrimSuffix(file.text, "\n"), "\n", "\n    "))
	}
	return out.String()
}

type exampleFile struct{ title, text string }

func exampleFiles(rule *rules.Rule) []exampleFile {
	e := rule.Example
	files := []exampleFile{{strings.TrimSpace("Bad " + e.File), e.Bad}, {strings.TrimSpace("Repaired " + e.File), e.Good}}
	if e.Kustomization != "" {
		return append([]exampleFile{{"kustomization.yaml", e.Kustomization}}, files...)
	}
	if e.Template != "" {
		return append([]exampleFile{{"templates/config.yaml", e.Template}}, files...)
	}
	return files
}

// fill wraps a paragraph for a terminal, with a margin on the lines after the first.
func fill(paragraph, margin string) string {
	const lineWidth = 76
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(paragraph) {
		if line != "" && len(line)+len(word) >= lineWidth {
			lines = append(lines, line)
			line = ""
		}
		line = strings.TrimSpace(line + " " + word)
	}
	return strings.Join(append(lines, line), "\n"+margin)
}

package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var scriptContinuation = &Rule{
	Name:    "script-continuation",
	Summary: "A multi-line shell command with a broken line continuation",
	Why: "A backslash continues a line only when the line break follows it directly. After a stray space, or once " +
		"YAML has folded the break into a space, it escapes that space instead. And `>` does not fold a line that " +
		"is indented further, so the shell runs its flag as a command.",
	Cases: []*Case{spaceAfterBackslash, foldedBackslash, strayFlag},
	Silent: "Text that is not known to be a shell script. Only these are checked: the argument of `sh -c` or similar, a Secret or " +
		"ConfigMap entry named `*.sh`, and an entry or a `script` field with a shell's `#!` line. Quotes, comments and " +
		"here-documents. An escaped space within a line. A script that bash could not parse, or that has over 128 KiB or 10,000 " +
		"opening brackets.",
	Example: Example{Bad: samplePod(">-", "\\\n  --heat 1200"), Good: samplePod("|-", "\\\n  --heat 1200")},
	Value:   checkScriptContinuation,
}

var (
	spaceAfterBackslash = &Case{
		Severity: Warning, Fix: Unsafe,
		Headline:    "has a space after the backslash that should continue a line",
		Consequence: "the command ends there, and the next line runs as a separate command",
		Remedy:      "remove the white space",
	}
	foldedBackslash = &Case{
		Severity: Warning, Fix: Unsafe,
		Headline:    "continues a line with a backslash, but YAML has already joined the lines",
		Consequence: "the backslash escapes a space, which becomes part of the next argument",
		Remedy:      "use a | block",
	}
	strayFlag = &Case{
		Severity: Warning, Fix: Unsafe,
		Headline:    "has a flag that is indented further, so the > block does not join it to its command",
		Consequence: "the shell runs the flag as a command",
		Remedy:      "indent all lines equally, so that the flag joins its command",
	}
)

func isShellScript(v *value.Value) bool {
	return v.Delivered && (v.Holds == schema.Shell || ((isEntry(v) || v.Type.Role == schema.Script) && shell.HasShebang(v.Text)))
}

func checkScriptContinuation(p *Pass, v *value.Value) {
	if !isShellScript(v) || harmfulFold(v) != nil {
		return
	}
	var found Finding
	var edits []text.Edit
	add := func(c *Case, gap text.Span, with string) {
		if found.Case == nil {
			found = Finding{Case: c, At: gap, ByStyle: c == foldedBackslash}
		}
		edits = append(edits, text.Edit{Span: gap, Text: with})
	}
	gaps, parses := shell.BrokenContinuations(v.Text, v.Folds())
	if !parses {
		p.Gaps = append(p.Gaps, "a script with a space after a backslash does not parse as bash, or is too long")
	}
	for _, gap := range gaps {
		if text.Is(v.Text, gap.End, "\n") {
			add(spaceAfterBackslash, gap, "")
		} else {
			add(foldedBackslash, gap, "\n")
		}
	}
	// The stray flags are looked for once the backslashes are sound, since those cause some of them.
	if len(edits) == 0 && inFoldedBlock(v) {
		for _, gap := range shell.StrayFlags(v.Text) {
			add(strayFlag, gap, " ")
		}
	}
	if len(edits) > 0 {
		found.Repaired = text.Apply(v.Text, edits)
		p.Report(found)
	}
}

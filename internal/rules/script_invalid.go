package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var scriptInvalid = &Rule{
	Name:    "script-invalid",
	Summary: "A syntax error in a shell script",
	Why: "Kubernetes treats a script as a string, so it applies cleanly and fails when the container starts. The most common " +
		"mistake in YAML is to indent the closing word of a here-document along with the loop around it, so that the " +
		"here-document never ends.",
	Cases: []*Case{unendedHereDocument, unparsedScript},
	Silent: "Text that is not the argument of `sh -c` or similar, and not an entry or a `script` field with a shell's `#!` line. " +
		"zsh, ksh and Bats. A script that either bash or a POSIX shell can parse, or that a placeholder may complete. Errors in " +
		"arithmetic, tests and expansions, and anything after a final `exit` or `exec`. A script with over 128 KiB or 10,000 " +
		"opening brackets.",
	Example: Example{Bad: samplePod("|", "<<END\n  heat: 1200\n    END\n  cool"), Good: samplePod("|", "<<END\n  heat: 1200\n  END\n  cool")},
	Value:   checkScriptInvalid,
}

var (
	unendedHereDocument = &Case{
		Severity:    Error,
		Headline:    "has a here-document that never ends",
		Consequence: "the shell treats the rest of the script as part of the here-document",
		Remedy:      "put its closing delimiter alone on a line, indented no further than the script's first line",
	}
	unparsedScript = &Case{
		Severity: Error, When: "a quote, a bracket, an `if` or a loop that is never closed, or is closed without being opened",
		Headline:    "has {fault}",
		Consequence: "the shell stops there with a syntax error",
		Remedy:      "{advice}",
	}
)

func checkScriptInvalid(p *Pass, v *value.Value) {
	if !isShellScript(v) || !shell.RunsBourne(interpreterOf(v)) || v.IsEncrypted() {
		return
	}
	fault := shell.FindFault(v.Text)
	if fault == nil || harmfulFold(v) != nil {
		return
	}
	if gaps, _ := shell.BrokenContinuations(v.Text, v.Folds()); len(gaps) > 0 {
		return // script-continuation has the likely cause
	}
	found := Finding{Case: unparsedScript, Words: Words{"fault": fault.What, "advice": "fix the syntax, and check it with sh -n"}}
	found.At = text.Span{Start: fault.Offset, End: text.LineEnd(v.Text, fault.Offset)}
	switch {
	case fault.IsHereDocument:
		found.Case = unendedHereDocument
	case len(v.Folds()) > 0:
		found.Words["advice"] = "use a | block, since YAML joins these lines with spaces"
	}
	p.Report(found)
}

// interpreterOf gives the words that say which program reads a script.
func interpreterOf(v *value.Value) []string {
	if words, index := commandAround(v.Field); index >= 0 && v.IsScalar() {
		return words[:index]
	}
	return shell.Shebang(v.Text)
}

// commandAround gives a container's command and args in one, and the index of a script among them. That is -1 for any other field.
func commandAround(script *value.Field) (words []string, index int) {
	if script.Type.Role != schema.Script || script.Key != nil || script.Parent == nil || script.Parent.Parent == nil {
		return nil, -1
	}
	container := script.Parent.Parent.Node
	command := container.Get("command").Texts()
	if script.Parent.Name == "args" {
		index = len(command)
	}
	words = slices.Concat(command, container.Get("args").Texts())
	if index += script.Index; index >= len(words) {
		return nil, -1 // another branch of a template has the same key
	}
	return words, index
}

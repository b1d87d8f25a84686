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
	Summary: "A shell script that its shell cannot parse",
	Why: "To Kubernetes a script is a string, so it applies cleanly and fails when the container starts. YAML invites one slip " +
		"above all: the last line of a here-document is indented with the loop around it, and so does not end it.",
	Cases: []*Case{unendedHereDocument, unparsedScript},
	Silent: "Text that is neither the argument of `sh -c` and the like, nor an entry or a `script` field with a shell's `#!` line. " +
		"zsh and ksh. A script that either bash or a POSIX shell can parse, or that a placeholder may complete. Faults in arithmetic, " +
		"tests and expansions, and all after a last `exit` or `exec`. A script of over 128 KiB or 10,000 opening brackets.",
	Example: Example{Bad: samplePod("|", "<<END\n  heat: 1200\n    END\n  cool"), Good: samplePod("|", "<<END\n  heat: 1200\n  END\n  cool")},
	Value:   checkScriptInvalid,
}

var (
	unendedHereDocument = &Case{
		Severity:    Error,
		Headline:    "has a here-document that never ends",
		Consequence: "the shell takes the rest of the script as its text",
		Remedy:      "put its end word alone on a line, indented no further than the script's first line",
	}
	unparsedScript = &Case{
		Severity: Error, When: "a quote, a bracket, an `if` or a loop that is left open, or a stray end of one",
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
	found := Finding{Case: unparsedScript, Words: Words{"fault": fault.What, "advice": "mend it, and try it with sh -n"}}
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

package rules

import (
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var argumentLost = &Rule{
	Name:    "argument-lost",
	Summary: "Arguments after an `sh -c` script, which the shell ignores",
	Why: "`sh -c` runs only the next item. Later items become `$0`, `$1` and so on, so `[sh, -c, sleep, \"5\"]` runs `sleep` " +
		"with no argument, and a second command in `args` never runs.",
	Cases: []*Case{lostArgument},
	Silent: "A script that may read its arguments, with `$1`, `$@`, `shift` or `getopts`, or through `source`, `eval` or a " +
		"placeholder. A single word that only sets `$0`, such as `--` or `sh`. A shell that `find` starts.",
	Example: Example{Bad: sampleContainer(`command: [sh, -c, sleep, "5"]`), Good: sampleContainer("command: [sh, -c, sleep 5]")},
	Field:   checkArgumentLost,
}

var lostArgument = &Case{
	Severity: Warning, When: "a script followed by items that it does not use",
	Headline:    "is an sh -c script followed by extra arguments",
	Consequence: "the shell neither runs them nor passes them to the command",
	Remedy:      "move them into the script",
}

func checkArgumentLost(p *Pass, f *value.Field) {
	words, index := commandAround(f)
	if index < 0 || f.Value == nil || !shell.IgnoresArguments(f.Value.Text) || f.Value.IsEncrypted() || inTemplate(f) {
		return
	}
	rest := slices.DeleteFunc(words[index+1:], func(word string) bool { return word == "" })
	isStartedByFind := slices.ContainsFunc(words[:index], func(word string) bool { return path.Base(word) == "find" })
	if len(rest) > 0 && !isStartedByFind && (len(rest) > 1 || !namesScript(rest[0])) {
		p.Report(Finding{Case: lostArgument, In: f.Value})
	}
}

// namesScript reports whether a word is one that is given as $0 by habit.
func namesScript(word string) bool {
	return word == "--" || word == "-" || word == "_" || shell.IsShell(word)
}

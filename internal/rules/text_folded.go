package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var textFolded = &Rule{
	Name:    "text-folded",
	Summary: "A `>` block that joins the lines of a file",
	Why: "`>` turns each single line break into a space. A script that opens with `#!` becomes one long comment, a comment " +
		"swallows the line after it, and two settings become one.",
	Cases: []*Case{foldedShebang, foldedComment, foldedEntries},
	Silent: "Long lines that a serialiser has wrapped. Lines that end in `,`, `;` or a backslash. Prose, flags and other values " +
		"that are not files. PEM and JSON, which have their own rules.",
	Example: Example{Bad: sampleConfigMap("run.sh: >\n    #!/bin/sh\n    fire"), Good: sampleConfigMap("run.sh: |\n    #!/bin/sh\n    fire")},
	Value:   checkTextFolded,
}

var (
	foldedShebang = &Case{
		Severity: Error, Fix: Unsafe, When: "a `#!` line with a line right after it",
		Headline:    "is a script in a > block, which joins its #! line with the next line",
		Consequence: "the commands become part of that line, and never run",
		Remedy:      "use a | block",
	}
	foldedComment = &Case{
		Severity: Warning, Fix: Unsafe, When: "a comment and the line after it, in a script, in YAML, or in an entry that is named like a file",
		Headline:    "is in a > block, which joins a comment with the next line",
		Consequence: "that line becomes part of the comment",
		Remedy:      "use a | block",
	}
	foldedEntries = &Case{
		Severity: Warning, Fix: Unsafe, When: "entries of YAML or `KEY=value`, in YAML or an entry that is named like a file",
		Headline:    "is in a > block, which joins its entries into one line",
		Consequence: "its consumer gets one entry where several were meant",
		Remedy:      "use a | block",
	}
)

func checkTextFolded(p *Pass, v *value.Value) {
	if c := harmfulFold(v); c != nil {
		p.Report(Finding{Case: c, ByStyle: true, Repaired: v.Doc.Tree.Unfolded(v.Node)})
	}
}

// harmfulFold is the case of the first fold that joins what belongs apart, or nil.
func harmfulFold(v *value.Value) *Case {
	if !v.Delivered || !inFoldedBlock(v) || v.Node.IsRewritten() || v.PEM != nil || v.IsJSON {
		return nil
	}
	isScript := v.Holds == schema.Shell || v.Type.Role == schema.Script || strings.HasPrefix(v.Text, "#!")
	isFile := v.Holds.IsYAML() || (isEntry(v) && namesFile(v.Name) && !isMarkdown(v.Name))
	if !isScript && !isFile {
		return nil
	}
	for fold := range v.Doc.Tree.Joins(v.Node) {
		isComment := strings.HasPrefix(fold.Above, "#")
		switch {
		case fold.IsFirst && strings.HasPrefix(fold.Above, "#!"):
			return foldedShebang
		case fold.IsWrap:
		case isComment && !strings.HasPrefix(fold.Below, "#"):
			return foldedComment
		case !isScript && readAsEntries(fold.Above, fold.Below):
			return foldedEntries
		}
	}
	return nil
}

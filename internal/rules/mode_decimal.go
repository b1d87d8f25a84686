package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var modeDecimal = &Rule{
	Name:    "mode-decimal",
	Summary: "A file mode without its leading zero",
	Why: "Without the zero, YAML reads a mode as a decimal number. `644` then exceeds the largest mode, 511. `400` is stored as " +
		"0620, which lets the group write the file but not read it.",
	Cases: []*Case{modeRefused, modeMisread},
	Silent: "Decimal numbers that are common modes, such as 420, 493 and 511, which is how kubectl prints them. Numbers that are " +
		"not a valid mode in octal either.",
	Example: Example{Bad: sampleVolume("400"), Good: sampleVolume("0400")},
	Field:   checkModeDecimal,
}

var (
	modeRefused = &Case{
		Severity: Error, Fix: Unsafe, When: "a `defaultMode` or an item's `mode` above 511",
		Headline:    "is read as a decimal number, which is too large for a file mode",
		Consequence: "the API server rejects it",
		Remedy:      "write {meant}",
	}
	modeMisread = &Case{
		Severity: Warning, Fix: Unsafe, When: "400, 404, 440, 444 or 500",
		Headline:    "is read as a decimal number",
		Consequence: "the files get the mode {reading}",
		Remedy:      "write {meant}",
	}
)

const maxMode = 0o777

// octalOnly are the usual modes whose decimal reading is legal, and is a mode that nobody wants.
var octalOnly = []string{"400", "404", "440", "444", "500"}

func checkModeDecimal(p *Pass, f *value.Field) {
	typed := f.Node.Value
	if f.Type.Scalar != schema.FileMode || f.Node.Type != document.Number || len(typed) != len("644") {
		return
	}
	meant, err := strconv.ParseUint(typed, 8, 16)
	if err != nil {
		return
	}
	read, _ := strconv.Atoi(typed)
	found := Finding{In: f.Value, Repaired: "0" + typed, Spelling: document.Bare}
	if f.Doc.Tree.Format == document.JSON {
		found.Repaired = fmt.Sprint(meant) // JSON has no octal
	}
	found.Words = Words{"meant": found.Repaired, "reading": fmt.Sprintf("%#o", read)}
	switch {
	case read > maxMode:
		found.Case = modeRefused
	case slices.Contains(octalOnly, typed):
		found.Case = modeMisread
	default:
		return
	}
	p.Report(found)
}

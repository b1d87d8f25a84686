package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var pemFolded = &Rule{
	Name:    "pem-folded",
	Summary: "PEM with spaces in place of its line breaks",
	Why: "A `>` block, a plain scalar and a quoted scalar all join their lines with spaces, so PEM that looks right " +
		"in the file reaches its consumer as one line. Go, OpenSSL, Node, Java and ssh read nothing from it.",
	Cases:   []*Case{foldedPEM, foldablePEM},
	Silent:  pemSilence,
	Example: Example{Bad: sampleBundle(">", sampleCA), Good: sampleBundle("|", sampleCA)},
	Value:   checkPEMFolded,
}

var (
	foldedPEM = &Case{
		Severity: Error, Fix: Safe, When: "line breaks turned into spaces by `>`, a plain or quoted scalar, or a paste",
		Headline:    "has PEM with spaces in place of its line breaks",
		Consequence: "{unreadable}",
		Remedy:      `restore its line breaks, with a | block or with \n in a quoted string`,
	}
	foldablePEM = &Case{
		Severity: Note, Fix: Safe, When: "a `>` block that still parses to readable PEM",
		Headline:    "has PEM in a > block",
		Consequence: "it works now, but changing its blank lines or indentation would join its lines",
		Remedy:      "use a | block; the value stays the same",
	}
)

func checkPEMFolded(p *Pass, v *value.Value) {
	if v.PEM != nil && inFoldedBlock(v) && v.PEM.Sound() && len(v.PEM.Spots) == 0 {
		p.Report(Finding{Case: foldablePEM, ByStyle: true, Repaired: v.Text})
	}
	for _, found := range pemFindings(v, foldedCase) {
		found.ByStyle = inFoldedBlock(v)
		p.Report(found)
	}
}

func foldedCase(fault pem.Fault, _ *pem.Block) *Case {
	if fault == pem.FoldedLines {
		return foldedPEM
	}
	return nil
}

package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var pemGlued = &Rule{
	Name:    "pem-glued",
	Summary: "Two PEM blocks with no line break between them",
	Why: "This happens when PEM without a final newline is concatenated. Go drops both blocks and reports success if any other " +
		"certificate is left, Node silently trusts fewer certificates, and OpenSSL and Java reject the whole bundle.",
	Cases:  []*Case{gluedBlocks, gluedText},
	Silent: pemSilence,
	Example: Example{
		Bad:  sampleBundle("|", strings.TrimSpace(sampleCA)+sampleOtherCA),
		Good: sampleBundle("|", sampleCA+sampleOtherCA),
	},
	Value: checkPEMGlued,
}

var (
	gluedBlocks = &Case{
		Severity: Error, Fix: Safe,
		Headline:    "has END and BEGIN on one line",
		Consequence: "Go silently drops both blocks, and OpenSSL and Java reject the whole bundle",
		Remedy:      "put a line break after the END marker",
	}
	gluedText = &Case{
		Severity: Error, Fix: Safe,
		Headline:    "has text right after an END marker",
		Consequence: "Go silently drops the block, and OpenSSL and Java reject the whole bundle",
		Remedy:      "put a line break after the END marker",
	}
)

func checkPEMGlued(p *Pass, v *value.Value) {
	for _, found := range pemFindings(v, gluedCase) {
		p.Report(found)
	}
}

func gluedCase(fault pem.Fault, _ *pem.Block) *Case {
	switch fault {
	case pem.GluedBlocks:
		return gluedBlocks
	case pem.GluedText:
		return gluedText
	}
	return nil
}

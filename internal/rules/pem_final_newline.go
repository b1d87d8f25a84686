package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var pemFinalNewline = &Rule{
	Name:    "pem-final-newline",
	Summary: "PEM with no newline after its last END line",
	Why: "Operators and init containers build trust bundles by joining values. When one lacks its last newline, " +
		"its END line runs into the next BEGIN and Go silently loses both certificates. `|-` strips that newline, " +
		"and so does `$(cat file)`. `ssh` refuses an OpenSSH key without it.",
	Cases:   []*Case{unendedPEM, unendedSSHKey, unendedPublicKey},
	Silent:  pemSilence + " A string in JSON that is not a Kubernetes object, such as signed metadata or a licence, unless it is an OpenSSH key.",
	Example: Example{Bad: sampleBundle("|-", sampleCA), Good: sampleBundle("|", sampleCA)},
	Value:   checkPEMFinalNewline,
}

var (
	unendedPEM = &Case{
		Severity: Warning, Fix: Safe,
		Headline:    noLastNewline,
		Consequence: getsGlued,
		Remedy:      "end it with a newline",
	}
	unendedSSHKey = &Case{
		Severity: Error, Fix: Safe, When: "the same in an OpenSSH key",
		Headline:    noLastNewline,
		Consequence: "{unreadable}",
		Remedy:      "end it with a newline",
	}
	unendedPublicKey = &Case{
		Severity: Note, Fix: Safe, When: "the same in a public key",
		Headline:    noLastNewline,
		Consequence: "this is harmless for a public key, but tools normally write the newline",
		Remedy:      "end it with a newline",
	}
)

const (
	noLastNewline = "has no newline after its last END line"
	getsGlued     = "if more PEM is appended, END and BEGIN share a line and neither block can be read"
)

func checkPEMFinalNewline(p *Pass, v *value.Value) {
	for _, found := range pemFindings(v, func(fault pem.Fault, b *pem.Block) *Case { return unendedCase(v, fault, b) }) {
		outer, header, isBlock := v.Header()
		found.ByStyle = isBlock && (v.Doc.Layer == "" || strings.Contains(header.Of(outer.Text), "-"))
		p.Report(found)
	}
}

func unendedCase(v *value.Value, fault pem.Fault, b *pem.Block) *Case {
	switch {
	case fault != pem.NoFinalNewline:
		return nil
	case b.IsOpenSSH():
		return unendedSSHKey
	case inOthersJSON(v.Field):
		return nil
	case strings.HasSuffix(b.Label, "PUBLIC KEY"):
		return unendedPublicKey
	}
	return unendedPEM
}

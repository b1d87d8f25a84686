package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var pemMissing = &Rule{
	Name:    "pem-missing",
	Summary: "A certificate or key field that contains no PEM",
	Why: "The API server stores a TLS Secret whatever it holds, and the failure comes later, in whatever serves it. " +
		"A CRD whose conversion `caBundle` has no certificate, `Cg==` included, is never established.",
	Cases: []*Case{noPEMInSecret, noPEMInCRD},
	Silent: "Empty values, placeholders, words in capitals and dummy PEM. Secrets of other types. `Cg==` in a webhook's `caBundle`. " +
		"A value that `value-encoding` explains.",
	Example: Example{Bad: sampleTLS("dG9kbw==", SampleKey), Good: sampleTLS(SampleLeaf, SampleKey)},
	Value:   checkPEMMissing,
}

var (
	noPEMInSecret = &Case{
		Severity: Warning, When: "a non-empty field of a `kubernetes.io/tls` Secret with no PEM in it",
		Headline:    "has no PEM in it",
		Consequence: "the Secret applies, but TLS servers cannot load it",
		Remedy:      "set it to the real PEM, or leave the value empty",
	}
	noPEMInCRD = &Case{
		Severity: Warning, When: "the same in a CRD conversion `caBundle`",
		Headline:    "has no PEM in it",
		Consequence: "the API server does not establish the CRD, or rejects the update",
		Remedy:      "set it to the real certificate, or remove the field if a controller injects it",
	}
)

func checkPEMMissing(p *Pass, v *value.Value) {
	if v.Holds != schema.RequiredPEM || !v.Delivered || v.Text == "" || pem.HasMarker(v.Text) || v.AwaitsValue() || misencodedPEM(v).Case != nil {
		return
	}
	if isSecretEntry(v) {
		p.Report(Finding{Case: noPEMInSecret})
	} else {
		p.Report(Finding{Case: noPEMInCRD})
	}
}

package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var tlsUnusable = &Rule{
	Name:    "tls-unusable",
	Summary: "A certificate or key that no TLS server can use",
	Why: "The API server accepts any PEM in a TLS Secret or a Route. The ingress controller cannot ask for a passphrase or serve " +
		"a signing request, so it falls back to its default certificate.",
	Cases: []*Case{lockedKey, requestForCertificate, unreadableCertificate},
	Silent: "Secrets of other types, since the program that reads them may have the passphrase. Dummy values. Damaged PEM, which " +
		"has its own rules. A certificate that only Go rejects.",
	Example: Example{Bad: sampleTLS(SampleRequest, SampleKey), Good: sampleTLS(SampleLeaf, SampleKey)},
	Value:   checkTLSUnusable,
}

var (
	lockedKey = &Case{
		Severity: Error, When: "an encrypted key",
		Headline:    "is a key protected by a passphrase",
		Consequence: "TLS servers cannot load it",
		Remedy:      "decrypt it with openssl pkey",
	}
	requestForCertificate = &Case{
		Severity: Error, When: "a signing request in place of the certificate",
		Headline:    "is a signing request, not a certificate",
		Consequence: "TLS servers cannot load it",
		Remedy:      "use the certificate that was issued for the request",
	}
	unreadableCertificate = &Case{
		Severity: Error, When: "a certificate that neither Go nor OpenSSL would read",
		Headline:    "has a CERTIFICATE block that does not contain a valid certificate",
		Consequence: "neither Go nor OpenSSL can read it",
		Remedy:      "use the certificate as it was issued",
	}
)

func checkTLSUnusable(p *Pass, v *value.Value) {
	if v.Type.Served == 0 || !v.Delivered || !isSoundPEM(v) {
		return
	}
	keys := v.PEM.Labelled("PRIVATE KEY")
	certificates := v.PEM.Labelled("CERTIFICATE")
	requests := v.PEM.Labelled("CERTIFICATE REQUEST")
	switch {
	case v.Type.Served == schema.ServedKey:
		if len(keys) > 0 && keys[0].IsEncrypted() {
			p.Report(Finding{Case: lockedKey})
		}
	case len(certificates) == 0 && len(requests) > 0:
		p.Report(Finding{Case: requestForCertificate})
	case len(certificates) > 0 && !certificates[0].IsShapedAsCertificate():
		p.Report(Finding{Case: unreadableCertificate})
	}
}

package rules

import (
	"time"

	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var tlsExpired = &Rule{
	Name:    "tls-expired",
	Summary: "A certificate that has expired",
	Why: "Clients reject an expired certificate. This is only a note, so that the passing of time never fails an unrelated " +
		"commit.",
	Cases:   []*Case{expiredLeaf, expiredBundle},
	Silent:  "A bundle with at least one valid certificate. Certificates anywhere else.",
	Example: Example{Bad: sampleTLS(SampleExpired, SampleKey), Good: sampleTLS(SampleLeaf, SampleKey)},
	Value:   checkTLSExpired,
}

var (
	expiredLeaf = &Case{
		Severity: Note, When: "the first certificate of a TLS Secret or a Route",
		Headline:    "has a certificate that expired on {date}",
		Consequence: "clients reject the server's certificate",
		Remedy:      "renew it",
	}
	expiredBundle = &Case{
		Severity: Note, When: "all certificates of a `caBundle`",
		Headline:    "has only expired certificates; the last one expired on {date}",
		Consequence: "it cannot verify any server",
		Remedy:      "renew the CA certificate",
	}
)

func checkTLSExpired(p *Pass, v *value.Value) {
	isServed := v.Type.Served == schema.ServedCertificate
	if (!isServed && v.Name != "caBundle") || !v.Delivered || !isSoundPEM(v) {
		return
	}
	c, blocks := expiredBundle, v.PEM.Labelled("CERTIFICATE")
	if isServed {
		c, blocks = expiredLeaf, blocks[:min(len(blocks), 1)]
	}
	var last time.Time
	for _, block := range blocks {
		certificate := block.Certificate()
		if certificate == nil || !certificate.NotAfter.Before(p.Now) {
			return
		}
		if certificate.NotAfter.After(last) {
			last = certificate.NotAfter
		}
	}
	if len(blocks) > 0 {
		p.Report(Finding{Case: c, Words: Words{"date": last.Format(time.DateOnly)}})
	}
}

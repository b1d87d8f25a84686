package rules

import (
	"crypto"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var tlsKeyPair = &Rule{
	Name:    "tls-key-pair",
	Summary: "A `tls.key` that does not match its certificate",
	Why: "TLS servers pair the key with the first certificate of `tls.crt`. The API server only warns, and the " +
		"ingress controller or the program then refuses the pair or serves a default certificate.",
	Cases:   []*Case{otherKey, wrongOrder, swappedPair, certificateTwice, keyAlsoInChain},
	Silent:  "Either value is missing, templated, encrypted, a dummy, damaged, or of a type that Go cannot parse.",
	Example: Example{Bad: sampleTLS(SampleLeaf, SampleOldKey), Good: sampleTLS(SampleLeaf, SampleKey)},
	Value:   checkTLSKeyPair,
}

func refusedPair(headline, remedy string) *Case {
	return &Case{Severity: Error, When: "a `tls.key` that " + headline, Headline: headline, Consequence: "TLS servers reject the pair", Remedy: remedy}
}

var (
	otherKey         = refusedPair("is not the key of any certificate in tls.crt", "use the key that the certificate was issued for")
	wrongOrder       = refusedPair("matches a later certificate in tls.crt, not the first", "put the server's certificate first, and its issuers after it")
	swappedPair      = refusedPair("holds the certificate, and tls.crt holds the key", "swap the two values")
	certificateTwice = refusedPair("holds a certificate and no key", "replace it with the certificate's private key")
	keyAlsoInChain   = refusedPair("has no certificate to match: tls.crt holds a key too", "put the certificate in tls.crt")
)

func checkTLSKeyPair(p *Pass, v *value.Value) {
	if !isSecretEntry(v) || v.Name != "tls.key" || !v.Object.IsSecret() || !isSoundPEM(v) {
		return
	}
	if content, at, found := generatedChain(p, v); found {
		if chain := pem.Scan(content, true); chain.Sound() {
			reportPair(p, v, chain, Finding{Via: []deploy.Place{at}})
		}
	} else if chain := v.Object.Entry("tls.crt"); chain != nil && v.Object.Entry("tls.key") == v.Field && isSoundPEM(chain.Value.Received()) {
		reportPair(p, v, chain.Value.Received().PEM, Finding{Related: chain})
	}
}

func isSoundPEM(v *value.Value) bool { return v != nil && v.PEM != nil && v.PEM.Sound() }

func reportPair(p *Pass, key *value.Value, chain *pem.PEM, found Finding) {
	certificates := chain.Summary()
	found.Case, found.Basis = pairCase(key.PEM.Summary(), certificates), certificates.Digest
	if found.Case != nil {
		p.Report(found)
	}
}

func pairCase(key, chain pem.Summary) *Case {
	onlyCertificates, onlyKey := !key.HasKey && len(key.Certificates) > 0, chain.HasKey && len(chain.Certificates) == 0
	matches := func(certified crypto.PublicKey) bool { return pem.SameKey(key.Key, certified) }
	switch {
	case onlyCertificates && onlyKey:
		return swappedPair
	case onlyCertificates:
		return certificateTwice
	case onlyKey && key.HasKey:
		return keyAlsoInChain
	case key.Key == nil || len(chain.Certificates) == 0 || chain.Certificates[0] == nil || matches(chain.Certificates[0]):
		return nil
	case slices.ContainsFunc(chain.Certificates, matches):
		return wrongOrder
	}
	return otherKey
}

// generatedChain is the tls.crt that a generator puts beside a key from a file.
func generatedChain(p *Pass, key *value.Value) (content string, at deploy.Place, found bool) {
	if key.Object.Kustomization == "" {
		return "", at, false
	}
	for _, l := range p.landings(key.Field) {
		if chain := l.Object.Root.At("data", "tls.crt"); deploy.IsKnown(chain) && l.Object.Root.At("data", "tls.key") == l.Node() {
			return b64.Read(chain.Value, false).Decoded, deploy.Place{Path: deploy.At(chain).Path}, true
		}
	}
	return "", at, false
}

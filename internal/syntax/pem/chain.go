package pem

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"slices"
	"time"
)

// Chain is how far a certificate's issuers can be followed.
type Chain struct {
	// Complete says that it leads to one of the authorities, and HasAuthority that there were any.
	Complete, HasAuthority bool
	// Last is the subject of the last certificate on the way. Missing is its issuer, unless it signed itself or the chain is complete.
	Last, Missing string
	// Expired is the subject of an issuer on the way that has expired.
	Expired string
}

// maxChain bounds the signatures that are checked, and ends a cycle.
const maxChain = 10

// FollowChain starts at the first of the served certificates. It follows signatures, whatever the dates and the order.
func FollowChain(served, authorities []*x509.Certificate, now time.Time) Chain {
	chain := Chain{HasAuthority: len(authorities) > 0}
	candidates := slices.Concat(authorities, served)
	current := served[0]
	for range maxChain {
		chain.Last = current.Subject.String()
		chain.Complete = slices.ContainsFunc(authorities, current.Equal)
		if chain.Complete || signs(current, current) {
			break
		}
		i := slices.IndexFunc(candidates, func(issuer *x509.Certificate) bool { return issuer.IsCA && signs(issuer, current) })
		if i < 0 {
			chain.Missing = current.Issuer.String()
			break
		}
		current = candidates[i]
		if now.After(current.NotAfter) {
			chain.Expired = current.Subject.String()
		}
	}
	return chain
}

func signs(issuer, c *x509.Certificate) bool {
	return bytes.Equal(issuer.RawSubject, c.RawIssuer) && issuer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}

// SameKey reports whether two public keys are known, and equal.
func SameKey(a, b crypto.PublicKey) bool {
	key, known := a.(interface{ Equal(crypto.PublicKey) bool })
	return known && key.Equal(b)
}

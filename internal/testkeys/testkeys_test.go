package testkeys

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
)

func TestLeafMatchesItsKeyAndChainsToItsAuthority(t *testing.T) {
	authority := Authority("root")
	leaf := authority.Leaf("app.example.test")
	pair, err := tls.X509KeyPair([]byte(leaf.Certificate), []byte(leaf.Key))
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(authority.Certificate))
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "app.example.test"}); err != nil {
		t.Error(err)
	}
}

func TestTheNameDecidesTheBytes(t *testing.T) {
	first, again, other := Authority("a"), Authority("a"), Authority("b")
	if first.Certificate != again.Certificate || first.Key != again.Key || first.Key == other.Key {
		t.Error("a pair does not follow from its name alone")
	}
}

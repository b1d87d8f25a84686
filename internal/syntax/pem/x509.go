package pem

import (
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Certificate parses a block, and is nil for one that is no certificate that Go accepts.
func (b *Block) Certificate() *x509.Certificate {
	certificate, err := x509.ParseCertificate([]byte(b.Bytes))
	if err != nil {
		return nil
	}
	return certificate
}

// IsShapedAsCertificate reports whether a block has the fields of one, which is about all that OpenSSL asks.
func (b *Block) IsShapedAsCertificate() bool {
	type sequence = []asn1.RawValue
	var certificate struct {
		Signed struct {
			Version                                   asn1.RawValue `asn1:"optional,explicit,tag:0"`
			Serial                                    asn1.RawValue
			Algorithm, Issuer, Validity, Subject, Key sequence
		}
		Algorithm sequence
		Signature asn1.RawValue
	}
	_, err := asn1.Unmarshal([]byte(b.Bytes), &certificate)
	// Go's reader takes only DER, and OpenSSL also the looser BER.
	return err == nil || text.ContainsAny(err.Error(), "indefinite length", "non-minimal", "superfluous leading zeros")
}

// IsEncrypted reports whether a key needs a passphrase.
func (b *Block) IsEncrypted() bool {
	return len(b.headers) > 0 || strings.HasPrefix(b.Label, "ENCRYPTED ")
}

// Labelled lists the blocks whose label ends in the given words.
func (p *PEM) Labelled(words string) []Block {
	return slices.DeleteFunc(slices.Clone(p.Blocks), func(b Block) bool { return !strings.HasSuffix(b.Label, words) })
}

func parsePrivateKey(der []byte) (label string, signer crypto.Signer) {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		signer, _ = key.(crypto.Signer)
		return "PRIVATE KEY", signer
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return "RSA PRIVATE KEY", key
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return "EC PRIVATE KEY", key
	}
	return "", nil
}

// Armour puts markers around the bytes of a certificate, a request or a private key.
func Armour(body string) (string, bool) {
	der, label := []byte(body), ""
	if isOpenSSHKey(body) {
		label = openSSHLabel
	} else if !IsDER(body) {
		return "", false
	} else if _, err := x509.ParseCertificate(der); err == nil {
		label = "CERTIFICATE"
	} else if _, err := x509.ParseCertificateRequest(der); err == nil {
		label = "CERTIFICATE REQUEST"
	} else {
		label, _ = parsePrivateKey(der)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der})), label != ""
}

// ReadableByGo counts the certificates that a Go program would load from s.
func ReadableByGo(s string) int {
	count := 0
	for block, rest := pem.Decode([]byte(s)); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" && len(block.Headers) == 0 {
			count++
		}
	}
	return count
}

// IsPublic reports whether the block is a whole certificate, request, revocation list or public key, and nothing else.
func (b *Block) IsPublic() bool {
	hasLabel := text.ContainsAny(b.Label, "CERTIFICATE", "PUBLIC KEY", "CRL")
	return hasLabel && b.Bytes != "" && len(b.headers) == 0 && !OpensPrivateKey(b.Bytes)
}

// Summary is the public half of a PEM text.
type Summary struct {
	// Certificates has the public key of each, and nil for one that Go cannot parse.
	Certificates []crypto.PublicKey
	// Digest tells these certificates from any others.
	Digest string
	HasKey bool
	// Key is the public half of the first private key. It is nil if that is encrypted, or unknown to Go.
	Key crypto.PublicKey
}

// Summary describes the certificates and the first private key.
func (p *PEM) Summary() Summary {
	var s Summary
	for i := range p.Blocks {
		switch b := &p.Blocks[i]; {
		case b.Label == "CERTIFICATE":
			s.Certificates = append(s.Certificates, b.certifiedKey())
			s.Digest = fmt.Sprintf("%x", sha256.Sum256([]byte(s.Digest+b.Bytes)))
		case strings.HasSuffix(b.Label, "PRIVATE KEY") && !s.HasKey:
			s.HasKey, s.Key = true, b.publicHalf()
		}
	}
	return s
}

func (b *Block) certifiedKey() crypto.PublicKey {
	if certificate := b.Certificate(); certificate != nil {
		return certificate.PublicKey
	}
	return nil
}

func (b *Block) publicHalf() crypto.PublicKey {
	if _, signer := parsePrivateKey([]byte(b.Bytes)); signer != nil {
		return signer.Public()
	}
	return nil
}

package engine

import (
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Bundle is PEM in some layer of a value.
type Bundle struct {
	Blocks []BlockSummary
	// Certificates counts the certificate blocks, and Readable those that a Go program would load.
	Certificates, Readable int
	// Chain and KeyMatches are nil where they do not apply, or cannot be told.
	Chain      *pem.Chain
	KeyMatches *bool

	parsed []*x509.Certificate
	key    crypto.PublicKey
}

// BlockSummary describes a PEM block. Only a certificate that parses has more than a label.
type BlockSummary struct {
	Label           string
	Subject, Issuer string
	// Names are the hosts, addresses and URIs that it is valid for.
	Names           []string
	Fingerprint     string // SHA-256, as openssl prints it
	Starts, Expires time.Time
	Expired, Early  bool
}

func summarise(v *value.Value, now time.Time) Bundle {
	bundle := Bundle{Readable: pem.ReadableByGo(v.Text), key: v.PEM.Summary().Key}
	for _, block := range v.PEM.Blocks {
		summary := BlockSummary{Label: strings.Clone(block.Label)}
		if block.Label == "CERTIFICATE" {
			bundle.Certificates++
			if c := block.Certificate(); c != nil {
				summary.describe(c, now)
				bundle.parsed = append(bundle.parsed, c)
			}
		}
		bundle.Blocks = append(bundle.Blocks, summary)
	}
	return bundle
}

func (s *BlockSummary) describe(c *x509.Certificate, now time.Time) {
	s.Subject, s.Issuer = c.Subject.String(), c.Issuer.String()
	s.Starts, s.Expires = c.NotBefore, c.NotAfter
	s.Expired = now.After(c.NotAfter)
	s.Early = now.Before(c.NotBefore)
	s.Fingerprint = strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(c.Raw)), " ", ":")
	s.Names = slices.Concat(c.DNSNames, c.EmailAddresses)
	for _, address := range c.IPAddresses {
		s.Names = append(s.Names, address.String())
	}
	for _, uri := range c.URIs {
		s.Names = append(s.Names, uri.String())
	}
}

// part is what a value is to a TLS server.
type part uint8

const (
	certificatePart part = iota + 1
	keyPart
	authorityPart
)

func partNamed(f *value.Field, name string) part {
	switch {
	case f.Type.Served == schema.ServedCertificate || name == "tls.crt":
		return certificatePart
	case f.Type.Served == schema.ServedKey || name == "tls.key":
		return keyPart
	case name == "ca.crt" || name == "caCertificate":
		return authorityPart
	}
	return 0
}

// ownerOf is the same for the values of one object, of one generator, or for certificate files of one folder.
func (p *pass) ownerOf(f *value.Field) string {
	switch o := f.Object; {
	case o == nil && f.Parent == nil:
		return path.Dir(p.file.Name)
	case o == nil:
		return fmt.Sprint(p.file.Name, f.Doc.Span, f.Parent.Node.Span)
	case o.Kustomization != "":
		return fmt.Sprint(o.Kustomization, o.Namespace, o.String())
	}
	return fmt.Sprint(p.file.Name, f.Doc.Span, f.Object.Field.Node.Span)
}

// Relate holds each certificate to the authority and the key beside it, which may be in other files.
func Relate(values []*Inspection, now time.Time) {
	type slot struct {
		owner string
		part  part
	}
	beside := map[slot]Bundle{}
	for _, v := range values {
		if len(v.Bundles) > 0 {
			beside[slot{v.owner, v.part}] = v.Bundles[0]
		}
	}
	for _, v := range values {
		for i := range v.Bundles {
			b := &v.Bundles[i]
			var authority, partner Bundle
			if v.part == certificatePart {
				authority, partner = beside[slot{v.owner, authorityPart}], beside[slot{v.owner, keyPart}]
			}
			if v.part == keyPart {
				partner = beside[slot{v.owner, certificatePart}]
			}
			if len(b.parsed) > 0 && (v.part == certificatePart || !b.parsed[0].IsCA) {
				b.Chain = new(pem.FollowChain(b.parsed, authority.parsed, now))
			}
			b.matchKey(partner)
		}
	}
}

func (b *Bundle) matchKey(partner Bundle) {
	certificates, key := b.parsed, b.key
	if len(certificates) == 0 {
		certificates = partner.parsed
	}
	if key == nil {
		key = partner.key
	}
	if len(certificates) > 0 && key != nil {
		b.KeyMatches = new(pem.SameKey(key, certificates[0].PublicKey))
	}
}

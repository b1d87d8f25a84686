package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueEncoding = &Rule{
	Name:    "value-encoding",
	Summary: "A value that is base64-encoded twice, or not at all",
	Why: "Such a value is valid base64, so it applies cleanly. A certificate that is encoded twice reaches its consumer " +
		"as base64. A PEM body pasted without its markers arrives as raw DER. A word such as `postgres` happens to be " +
		"base64, and arrives as six bytes of junk.",
	Cases: []*Case{encodedTwice, needlesslyEncoded, bareBody, neverEncoded, binaryInEnv},
	Silent: "Fields that are not named like a certificate or a key, where double encoding is often intended. Values that decode to " +
		"text. Digits, hex, all capitals and fillers such as `xxxx`, unless they are used as an env variable.",
	Example: Example{Bad: sampleSecret("username: postgres"), Good: sampleSecret("username: cG9zdGdyZXM=")},
	Value:   checkValueEncoding,
}

var (
	encodedTwice = &Case{
		Severity: Error, Fix: Unsafe, When: "a certificate or key field that is encoded twice",
		Headline:    "is encoded twice",
		Consequence: "its consumer finds no PEM in it",
		Remedy:      "encode the PEM once",
	}
	needlesslyEncoded = &Case{
		Severity: Error, Fix: Unsafe,
		Headline:    "is base64-encoded, but this field takes plain PEM",
		Consequence: "its consumer finds no PEM in it",
		Remedy:      "decode it",
	}
	bareBody = &Case{
		Severity: Error, Fix: Unsafe,
		Headline:    "is a PEM body without its BEGIN and END lines",
		Consequence: "its consumer finds no PEM in it",
		Remedy:      "use the whole PEM text",
	}
	neverEncoded = &Case{
		Severity: Warning, Fix: Unsafe, When: "Secret `data` that looks like a plain word and decodes to garbage",
		Headline:    "looks like plain text, not base64",
		Consequence: "Kubernetes decodes it anyway, and its consumer gets garbage",
		Remedy:      "encode it, or move it to stringData",
	}
	binaryInEnv = &Case{
		Severity: Warning, Fix: Unsafe, When: "Secret `data` that is not text, where its build uses it as an env variable",
		Headline:    "decodes to binary data, but is used as an env variable",
		Consequence: "the container gets garbage, or fails to start",
		Remedy:      "if the base64 itself is the secret, encode it once more",
	}
)

func checkValueEncoding(p *Pass, v *value.Value) {
	// Under a name such as server.crt, DER may be meant, and base64 of PEM is not.
	namedPEM := isSecretEntry(v) && (v.Holds == schema.PEMFile || namesKeyFile(v.Name)) && pem.ShowsEncodedMarker(v.Text)
	if v.Delivered && (needsPEM(v) || namedPEM) {
		if found := misencodedPEM(v); found.Case != nil {
			p.Report(found)
		}
	}
	isData := v.Type.Role == schema.SecretEntry && v.Decoder == schema.APIServer && v.Holds == schema.Anything && v.Node.Type == document.String
	switch {
	case !isData || v.Base64 == nil || v.Base64.Fault != b64.Canonical || text.IsText(v.Base64.Decoded):
	case readsAsSpokenWord(v.Text):
		p.Report(Finding{Case: neverEncoded, Repaired: b64.Encode(v.Text)})
	default:
		if via, isUsed := usesAsEnv(p, v.Field); isUsed {
			p.Report(Finding{Case: binaryInEnv, Repaired: b64.Encode(v.Text), Via: via})
		}
	}
}

// usesAsEnv reports whether a reference makes a variable of a Secret's entry. via has the references, and what leads to them.
func usesAsEnv(p *Pass, entry *value.Field) (via []deploy.Place, isUsed bool) {
	takesEntry := func(r deploy.Reference, secret *deploy.Object) bool {
		// A file that envFrom takes along is not meant as a variable.
		takesKey := (r.Keys == nil && !namesFile(entry.Name)) || (r.Keys != nil && r.Keys[0].Text() == entry.Name)
		return r.AsEnv && takesKey && r.ID == secret.Provides()[0].ID && secret.Provides()[0].IsIn(r.Namespace)
	}
	for _, l := range p.landings(entry) {
		for _, r := range l.Build.References() {
			if takesEntry(r, l.Object) && !l.Build.Output().Opaque {
				via, isUsed = slices.Concat(via, deploy.Delivery{Build: l.Build, Object: r.From}.Via(), l.Via()), true
			}
		}
	}
	if isUsed || entry.Object == nil {
		return via, isUsed
	}
	secret := deploy.NewObject(entry.Object.Field.Node)
	return nil, slices.ContainsFunc(nestedIn(entry.Host().Doc).references(), func(r deploy.Reference) bool { return takesEntry(r, secret) })
}

// misencodedPEM finds the PEM that a delivered value would be, but for its encoding. It has no case if there is none.
func misencodedPEM(v *value.Value) Finding {
	inner := v.Text
	for !pem.HasMarker(inner) {
		if armoured, ok := pem.Armour(inner); ok {
			return Finding{Case: bareBody, Repaired: armoured}
		}
		reading := b64.Read(inner, false)
		if !reading.Certain() || reading.Decoded == "" {
			return Finding{}
		}
		inner = reading.Decoded
	}
	switch {
	case inner == v.Text || len(pem.Scan(inner, false).Blocks) == 0:
		return Finding{}
	case v.Layer == value.Base64:
		return Finding{Case: encodedTwice, Repaired: inner}
	}
	return Finding{Case: needlesslyEncoded, Repaired: inner}
}

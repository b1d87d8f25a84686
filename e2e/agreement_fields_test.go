//go:build e2e

package e2e

import (
	"encoding/base64"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkeys"
)

// fieldHost is an object with one base64 field, which ends its manifest.
type fieldHost struct {
	collection string
	head       string // up to the field's line
	key        string
}

const (
	defaultNamespace = "/namespaces/default/"
	issuers          = "/apis/cert-manager.io/v1" + defaultNamespace + "issuers"
)

func fieldHosts() []fieldHost {
	object := func(version, kind, rest string) string {
		return "apiVersion: " + version + "\nkind: " + kind + "\nmetadata: {generateName: field-}\n" + rest
	}
	secret := fieldHost{"/api/v1" + defaultNamespace + "secrets", object("v1", "Secret", "data:\n"), "  field"}
	return []fieldHost{
		secret, secret, secret, secret,
		{"/api/v1" + defaultNamespace + "configmaps", object("v1", "ConfigMap", "binaryData:\n"), "  field"},
		{issuers, object("cert-manager.io/v1", "Issuer", "spec:\n  vault:\n"), "    caBundle"},
		// With no rules, the webhook is never called.
		{
			"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations",
			object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
				"webhooks:\n- name: hook.example.test\n  sideEffects: None\n  admissionReviewVersions: [v1]\n  clientConfig:\n    url: https://127.0.0.1/\n"),
			"    caBundle",
		},
	}
}

// issuerDefinition declares the field as cert-manager does, with format: byte.
const issuerDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: issuers.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: Issuer, plural: issuers}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              vault: {type: object, properties: {caBundle: {type: string, format: byte}}}
`

// base64Field is a generated manifest and the bytes that its author meant.
type base64Field struct {
	fieldHost
	manifest, meant string
}

func generateField(random *rand.Rand) base64Field {
	f := base64Field{fieldHost: oneOf(random, fieldHosts()...)}
	var value string
	f.meant, value = spoil(random, generatePayload(random))
	if random.IntN(2) == 0 {
		value = respace(random, value)
	}
	margin := f.key[:text.Skip(f.key, 0, " ")]
	line := f.key + ": " + spell(random, value, margin+"  ")
	if !strings.Contains(line, "\n") && random.IntN(6) == 0 && strings.HasSuffix(f.head, ":\n") {
		line = margin + "{" + line[len(margin):] + "}"
	}
	f.manifest = f.head + line + "\n" + oneOf(random, "", "\n", "# the end\n")
	if random.IntN(4) == 0 {
		f.manifest = strings.ReplaceAll(f.manifest, "\n", "\r\n")
	}
	return f
}

func generatePayload(random *rand.Rand) string {
	drawn := func(count int, next func() byte) string {
		out := make([]byte, count)
		for i := range out {
			out[i] = next()
		}
		return string(out)
	}
	switch random.IntN(6) {
	case 0:
		return testkeys.Authority(strconv.Itoa(random.Int())).Certificate
	case 1:
		return strings.Repeat("größe = 12?\n", 2+random.IntN(12))
	case 2, 3:
		return drawn(1+random.IntN(150), func() byte { return byte(random.Uint32()) })
	}
	// These characters can spell no placeholder.
	return drawn(3+random.IntN(60), func() byte { return oneOf(random, []byte("abcdefghijkmnopqrstuvwxyzABCDEFGHKLMN0123456789-!?~")...) })
}

// spoil encodes a payload, often wrongly. What is meant changes when the fault is that it was not encoded.
func spoil(random *rand.Rand, payload string) (meant, value string) {
	encoded := base64.StdEncoding.EncodeToString([]byte(payload))
	body := strings.TrimRight(encoded, "=")
	switch random.IntN(20) {
	case 0:
		return payload, body
	case 1:
		return payload, strings.TrimSuffix(encoded, "=")
	case 2:
		return payload, encoded + oneOf(random, "=", "==")
	case 3:
		return payload, oneOf(random, base64.URLEncoding, base64.RawURLEncoding).EncodeToString([]byte(payload))
	case 4, 5:
		if body != encoded {
			// The last character of a padded value has spare bits, which the next one in the alphabet sets.
			return payload, body[:len(body)-1] + string(body[len(body)-1]+1) + encoded[len(body):]
		}
	case 6:
		return payload + payload, encoded + oneOf(random, "", "\n") + encoded
	case 7:
		at := random.IntN(len(encoded))
		return payload, encoded[:at] + oneOf(random, "!", "*", `\n`, "é", "%") + encoded[at:]
	case 8:
		plain := oneOf(random, "open-sesame!", "hunter2", "kilnfire=", "ask the team for it", "12345678", "1e10", "true", "yes", "0x1F", "1.25")
		decoded, _ := base64.StdEncoding.DecodeString(plain)
		return string(decoded), plain
	case 9:
		certificate := testkeys.Authority(encoded).Certificate
		return certificate, certificate
	}
	return payload, encoded
}

// respace adds the white space of base64(1), of echo and of a careless paste.
func respace(random *rand.Rand, value string) string {
	if !strings.ContainsAny(value, " \né") && random.IntN(2) == 0 {
		value = text.Wrap(value, oneOf(random, 4, 21, 64, 70, 76), oneOf(random, "\n", "\n", "\n", "\r\n", " "))
	}
	if strings.HasPrefix(value, "-----BEGIN") {
		return value
	}
	return oneOf(random, "", "", "", "", "", "\n", " ") + value + oneOf(random, "", "", "", "\n", "\n\n\n", "\r\n", " ", "\t", "\u00a0")
}

// spell writes a value in one of YAML's styles as a person would: line for line, whatever the style makes of that.
func spell(random *rand.Rand, value, margin string) string {
	lines := func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "\r", ""), "\n", "\n"+margin) }
	if random.IntN(40) == 0 {
		// YAML takes this layer off, and the field gets the value itself.
		return "!!binary " + base64.StdEncoding.EncodeToString([]byte(value))
	}
	properties := oneOf(random, "", "", "", "", "", "&anchor ", "!!str ")
	switch trimmed := strings.Trim(value, text.Spaces); random.IntN(10) {
	case 0, 1:
		if text.Is(trimmed, 0, "!*%") {
			return "'" + lines(trimmed) + "'"
		}
		return properties + oneOf(random, "", "", "\n"+margin) + lines(trimmed) + oneOf(random, "", "", "  ")
	case 2:
		return properties + "'" + lines(value) + "'"
	case 3:
		return properties + strconv.Quote(value)
	case 4:
		if strings.ContainsAny(value, "\\\u00a0é \t\r\n") {
			return strconv.Quote(value)
		}
		return `"` + text.Wrap(value, 30, "\\\n"+margin) + `"`
	default:
		header := oneOf(random, "|", ">") + oneOf(random, "", "-", "-", "+")
		if text.Is(value, 0, " \n") || random.IntN(8) == 0 {
			header += "2"
		}
		return properties + header + oneOf(random, "", "", " # a comment") + "\n" + margin + lines(strings.TrimSuffix(value, "\n"))
	}
}

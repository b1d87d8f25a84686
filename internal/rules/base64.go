package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const base64Silence = "Empty values and placeholders such as `${VAR}`, `{{ … }}` or `<name>`. Fields that are not known to be base64."

// base64Fault is what is wrong with a string that has to be base64. Any other value has none.
func base64Fault(v *value.Value) b64.Fault {
	if !v.Decoder.IsBase64() || v.Base64 == nil || v.Base64.Fault == b64.Canonical || v.Node.Type != document.String || v.Unknown() {
		return b64.Canonical
	}
	return v.Base64.Fault
}

// rejection says who refuses base64 that does not decode.
func rejection(v *value.Value) Words {
	rejection := "the API server rejects the object: illegal base64 data"
	switch v.Decoder {
	case schema.Kubectl:
		rejection = "kubectl cannot load the kubeconfig: illegal base64 data"
	case schema.Docker:
		rejection = "the credentials cannot be decoded, so image pulls fail"
	case schema.CustomResource:
		rejection = "the API server rejects the object: the field must be of type byte"
	}
	return Words{"rejection": rejection}
}

// reencoded is a finding whose repair is the canonical base64 of what the value means.
func reencoded(c *Case, v *value.Value) Finding {
	return Finding{Case: c, Words: rejection(v), At: v.Base64.At, Repaired: b64.Encode(v.Base64.Decoded)}
}

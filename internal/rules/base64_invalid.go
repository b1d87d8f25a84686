package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var base64Invalid = &Rule{
	Name:    "base64-invalid",
	Summary: "Invalid base64 in a field that requires base64",
	Why: "The API server rejects the object without naming the key, and on an update its error prints every value " +
		"of the Secret. `helm template`, `kustomize build` and `kubectl --dry-run=client` all let it through.",
	Cases: []*Case{unencodedPEM, unencodedText, urlAlphabet, paddedChunks, notBase64, base64NotString, strayEnds, damagedBase64},
	Silent: base64Silence + " PEM with a dummy body. Words in capitals, and stand-ins such as `change_me`, `$name` and `@name@`. Plain text in a " +
		"Jinja or mustache template.",
	Example: Example{Bad: sampleSecret("password: open-sesame!"), Good: sampleSecret("password: b3Blbi1zZXNhbWUh")},
	Value:   checkBase64Invalid,
}

var (
	unencodedPEM = &Case{
		Severity: Error, Fix: Safe,
		Headline:    "is plain PEM, not base64",
		Consequence: "{rejection}",
		Remedy:      "encode it as base64",
	}
	unencodedText = &Case{
		Severity:    Error,
		Headline:    "is plain text, not base64",
		Consequence: "{rejection}",
		Remedy:      encodeIt,
	}
	urlAlphabet = &Case{
		Severity: Error, Fix: Unsafe,
		Headline:    "uses the URL-safe base64 alphabet",
		Consequence: "{rejection}",
		Remedy:      "replace - with + and _ with /, and add the = padding",
	}
	paddedChunks = &Case{
		Severity:    Error,
		Headline:    "is several base64 values joined together",
		Consequence: "{rejection}",
		Remedy:      "keep one, or join the decoded values and encode them once",
	}
	notBase64 = &Case{
		Severity:    Error,
		Headline:    "is not base64",
		Consequence: "{rejection}",
		Remedy:      encodeIt,
	}
	base64NotString = &Case{
		Severity:    Error,
		Headline:    "is a number or a boolean, not a string",
		Consequence: "the object is rejected, since base64 has to be a string",
		Remedy:      "encode the value, or quote it if it is base64 already",
	}
	strayEnds = &Case{
		Severity: Error, Fix: Unsafe, When: "valid base64 with a stray character around it, such as zsh's `%` or curly quotes",
		Headline:    "has a stray {character} {side} its base64",
		Consequence: "{rejection}",
		Remedy:      "remove it, and do not encode the value again",
	}
	damagedBase64 = &Case{
		Severity:    Error,
		Headline:    "is base64 with a missing or extra character",
		Consequence: "{rejection}",
		Remedy:      "copy it again from its source, and do not encode it again",
	}
)

const encodeIt = "if this is the plain value, encode it with: printf %s VALUE | base64 -w0"

func checkBase64Invalid(p *Pass, v *value.Value) {
	if v.Decoder.IsBase64() && v.Node.Type != document.String {
		p.Report(Finding{Case: base64NotString})
	}
	switch base64Fault(v) {
	case b64.UnencodedPEM:
		if scanned := pem.Scan(v.Text, false); len(scanned.Blocks) > 0 {
			p.Report(reencoded(unencodedPEM, v))
		} else if scanned.Embedded {
			p.Report(Finding{Case: unencodedText, Words: rejection(v)})
		}
	case b64.URLAlphabet:
		p.Report(reencoded(urlAlphabet, v))
	case b64.StrayEnds:
		found := reencoded(strayEnds, v)
		found.Words["character"] = strings.TrimPrefix(found.At.Of(v.Text), "b")
		found.Words["side"] = "after"
		if strings.TrimSpace(v.Text[:found.At.Start]) == "" {
			found.Words["side"] = "before"
		}
		p.Report(found)
	case b64.Damaged:
		p.Report(Finding{Case: damagedBase64, Words: rejection(v)})
	case b64.PaddedChunks:
		p.Report(Finding{Case: paddedChunks, Words: rejection(v)})
	case b64.NotBase64:
		p.Report(Finding{Case: notBase64, Words: rejection(v)})
	}
}

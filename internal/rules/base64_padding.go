package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var base64Padding = &Rule{
	Name:    "base64-padding",
	Summary: "Wrong padding at the end of base64",
	Why: "Kubernetes requires exactly the `=` signs that fill the last group of four characters. Missing ones may also mean that " +
		"the value was truncated, which is why adding them is unsafe. Stray bits before the padding are accepted and then " +
		"dropped, so the stored text differs from the manifest.",
	Cases:   []*Case{excessPadding, missingPadding, trailingBits},
	Silent:  base64Silence + " An unpadded `auth` in a Docker config. Trailing bits where they are stored as written.",
	Example: Example{Bad: sampleSecret("password: cG9yY2VsYWluMQ==="), Good: sampleSecret("password: cG9yY2VsYWluMQ==")},
	Value:   checkBase64Padding,
}

var (
	excessPadding = &Case{
		Severity: Error, Fix: Safe,
		Headline:    "has too many = signs",
		Consequence: "{rejection}",
		Remedy:      "remove the extra padding",
	}
	missingPadding = &Case{
		Severity: Error, Fix: Unsafe, When: "too few `=`, where the padded value is clearly base64",
		Headline:    "is missing its = padding",
		Consequence: "{rejection}",
		Remedy:      "check that the value is complete, and pad it",
	}
	trailingBits = &Case{
		Severity: Warning, Fix: Safe,
		Headline:    "is non-canonical base64, with stray bits before its padding",
		Consequence: "Kubernetes stores it without them, so tools that compare text see a change on every run",
		Remedy:      "encode it again; the decoded value stays the same",
	}
)

func checkBase64Padding(p *Pass, v *value.Value) {
	switch fault := base64Fault(v); {
	case fault == b64.ExcessPadding:
		p.Report(reencoded(excessPadding, v))
	case fault == b64.MissingPadding:
		p.Report(reencoded(missingPadding, v))
	case fault == b64.TrailingBits && v.Decoder == schema.APIServer:
		p.Report(reencoded(trailingBits, v))
	}
}

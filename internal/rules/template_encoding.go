package rules

// TemplateEncoding is raised by probing a chart.
var TemplateEncoding = &Rule{
	Name:    "template-encoding",
	Summary: "A chart that base64-encodes a password twice, with its quotes, or not at all",
	Why: "Kubernetes decodes a Secret's `data` once, and never decodes `stringData`. A second encoding, or the quotes that " +
		"`quote` added, reaches the application as part of the password. The Secret still applies cleanly.",
	Cases: []*Case{EncodedAgain, EncodedInStringData, EncodedWithQuotes, NotEncoded},
	Silent: "A key or an entry whose name or comment mentions base64. Double encoding of a cryptographic key rather than a " +
		"password, since programs often expect that. A missing `b64enc` under `data`, unless the chart's own default or comment " +
		"shows plain text.",
	Example: Example{
		File: sampleTemplate,
		Bad:  sampleSecret("password: {{ .Values.password | default \"\" | quote | b64enc }}"),
		Good: sampleSecret("password: {{ .Values.password | default \"\" | b64enc }}"),
	},
}

// The cases of TemplateEncoding.
var (
	EncodedAgain = &Case{
		Severity: Warning, Fix: Unsafe, When: "`b64enc` twice",
		Headline:    "is encoded twice",
		Consequence: whatArrives,
		Remedy:      "encode it once",
	}
	EncodedInStringData = &Case{
		Severity: Warning, Fix: Unsafe, When: "`b64enc` under `stringData`",
		Headline:    "is base64-encoded under stringData, which Kubernetes does not decode",
		Consequence: whatArrives,
		Remedy:      "use quote instead of b64enc, or move it to data",
	}
	EncodedWithQuotes = &Case{
		Severity: Warning, Fix: Unsafe, When: "`b64enc` after `quote`, `toYaml` or the like",
		Headline:    "is quoted before it is encoded",
		Consequence: whatArrives,
		Remedy:      "pass the value directly to b64enc",
	}
	NotEncoded = &Case{
		Severity: Warning, Fix: Unsafe, When: "no `b64enc` in a field that holds base64, where the chart's default or comment shows plain text",
		Headline:    "is plain text in values.yaml, but is printed where base64 is required",
		Consequence: "{sent} is treated as base64, and is rejected or decoded to garbage",
		Remedy:      "pipe it through b64enc, or say in values.yaml that it has to be base64",
	}
)

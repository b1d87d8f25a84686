package rules

// TemplateEscaping is raised by probing a chart.
var TemplateEscaping = &Rule{
	Name:    "template-escaping",
	Summary: "A chart template that corrupts some passwords or env values",
	Why: "Helm inserts a value as text, and the result is then parsed as YAML. Without `quote`, a password that starts with `#` " +
		"becomes a comment, and one made of digits becomes a number. Between hand-written quotes, `\\n` becomes a line break. " +
		"The chart's defaults do not show the problem, and for most such values Helm reports no error.",
	Cases: []*Case{Unquoted, QuotedByHand, UnescapedInURL, AddedSpace, UnindentedPEM},
	Silent: "Names, ports, paths and other inputs that only use harmless characters. A key whose default is, or looks like, a " +
		"boolean, a number or a structure, or whose schema has a pattern. A value that only `: ` or ` #` would break. Files in " +
		"formats other than YAML and JSON, and shell scripts. A value that the template changes on purpose. Inputs that could " +
		"not be probed with test values, and vendored dependencies.",
	Example: Example{
		File: sampleTemplate,
		Bad:  sampleObject("Secret", "stringData:\n  password: {{ .Values.password }}\n"),
		Good: sampleObject("Secret", "stringData:\n  password: {{ .Values.password | quote }}\n"),
	},
}

// The cases of TemplateEscaping.
var (
	Unquoted = &Case{
		Severity: Warning, Fix: Unsafe, When: "a password or a free-form env value that is printed without `quote`, in embedded YAML too",
		Headline:    "is printed into {syntax} without quote",
		Consequence: whatArrives,
		Remedy:      "pipe the whole value through quote",
	}
	QuotedByHand = &Case{
		Severity: Warning, Fix: Unsafe, When: "the same between quotes that the template writes, or with `squote`, in embedded YAML and JSON too",
		Headline:    "is printed into {syntax} between quotes, with no escaping",
		Consequence: whatArrives,
		Remedy:      "remove the hand-written quotes, and pipe the value through quote",
	}
	UnescapedInURL = &Case{
		Severity: Warning, Fix: Unsafe, When: "a password in a URL, with no escaping, or with only `urlquery`, which turns a space into `+`",
		Headline:    "is not escaped correctly for a URL",
		Consequence: whatArrives,
		Remedy:      `pipe it through urlquery | replace "+" "%20"`,
	}
	AddedSpace = &Case{
		Severity: Warning, Fix: Unsafe, When: "a password that gains a newline, as under `|`",
		Headline:    "gets extra white space from the template",
		Consequence: whatArrives + ", so a login or a comparison fails",
		Remedy:      "print it with quote, or in a |- block",
	}
	UnindentedPEM = &Case{
		Severity: Warning, Fix: Unsafe, When: "a certificate whose lines are neither indented nor quoted",
		Headline:    "can have several lines, but is printed without quotes or indentation",
		Consequence: whatArrives,
		Remedy:      "pipe it through quote, or through nindent in a | block",
	}
)

package rules

// TemplateDefault is raised on the values of a release.
var TemplateDefault = &Rule{
	Name:    "template-default",
	Summary: "A false, 0 or empty Helm value that a template takes for unset",
	Why: "To `default`, `if` and `with`, the values `false`, `0` and `\"\"` are the same as none. So `.Values.open | default true` is true " +
		"whatever a release sets, and `replicas: 0` through `default 1` starts a pod.",
	Cases: []*Case{ReplacedByDefault, DroppedByCondition},
	Silent: "A template whose output differs for the value and for its replacement. A value that equals the chart's own default, unless it is " +
		"`false` and becomes `true`. An empty string, unless the chart's default is not empty and the replacement is spelt out.",
	Example: Example{
		File: sampleValues, Template: sampleConfigMap("open: {{ .Values.open | default true | quote }}"),
		Bad: "open: false\n", Good: "open: \"false\"\n",
	},
}

// The cases of TemplateDefault.
var (
	ReplacedByDefault = &Case{
		Severity: Warning, When: "a release sets `false`, `0` or `\"\"`, and `default` puts something else in its place",
		Headline:    "is {value}, which default replaces at {site}",
		Consequence: "the chart deploys its fallback, as if the key were not set",
		Remedy:      "have the template test for the key with hasKey, and move the fallback to values.yaml",
	}
	DroppedByCondition = &Case{
		Severity: Note, When: "a release sets `false` or `0`, and an `if` or a `with` then leaves out the field that would have it",
		Headline:    "is {value}, which the condition at {site} takes for unset",
		Consequence: "the field is left out, and its consumer uses its own default",
		Remedy:      "if that default differs, have the template test for the key with hasKey",
	}
)

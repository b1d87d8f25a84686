package rules

// TemplateDefault is raised on the values of a release.
var TemplateDefault = &Rule{
	Name:    "template-default",
	Summary: "A false, 0 or empty Helm value that a template treats as unset",
	Why: "`default`, `if` and `with` treat `false`, `0` and `\"\"` as unset. So `.Values.open | default true` is true even if a " +
		"release sets it to false, and `replicas: 0` piped through `default 1` starts a pod.",
	Cases: []*Case{ReplacedByDefault, DroppedByCondition},
	Silent: "A template whose output differs between the value and its replacement. A value that equals the chart's own default, " +
		"unless it is `false` and becomes `true`. An empty string, unless the chart's default is not empty and the replacement " +
		"is a literal.",
	Example: Example{
		File: sampleValues, Template: sampleConfigMap("open: {{ .Values.open | default true | quote }}"),
		Bad: "open: false\n", Good: "open: \"false\"\n",
	},
}

// The cases of TemplateDefault.
var (
	ReplacedByDefault = &Case{
		Severity: Warning, When: "a release sets `false`, `0` or `\"\"`, and `default` replaces it",
		Headline:    "is {value}, which the default function at {site} replaces",
		Consequence: "the chart deploys its fallback, as if the key were not set",
		Remedy:      "check for the key with hasKey in the template, and move the fallback to values.yaml",
	}
	DroppedByCondition = &Case{
		Severity: Note, When: "a release sets `false` or `0`, and an `if` or a `with` then omits the field that it was meant for",
		Headline:    "is {value}, which the condition at {site} treats as unset",
		Consequence: "the field is left out, and its consumer uses its own default",
		Remedy:      "if that default differs, check for the key with hasKey in the template",
	}
)

package rules

// ValueUnread is raised on the values of a release.
var ValueUnread = &Rule{
	Name:    "value-unread",
	Summary: "A Helm value that no template of the chart reads",
	Why: "Helm takes any key, and a chart reads only its own. A value under a misspelled name, one level off, or under a name that an " +
		"upgrade has dropped, installs cleanly, and the chart's default is deployed.",
	Cases: []*Case{UnreadKey, UnreadDefault},
	Silent: "A key that a template can read under any condition, also through `tpl` or a subchart, and all below one that is passed whole, as to `toYaml`. " +
		"`global`, a dependency's `condition` and `tags`, and the values of a dependency that is not at hand. A key that another chart reads from the same file, " +
		"that holds a YAML anchor, or that is null or empty. A chart's own `values.yaml`, but for what it gives to subcharts.",
	Example: Example{
		File: sampleValues, Template: sampleConfigMap("heat: {{ .Values.kiln.heat | quote }}"),
		Bad: "kiln:\n  haet: high\n", Good: "kiln:\n  heat: high\n",
	},
}

// The cases of ValueUnread.
var (
	UnreadKey = &Case{
		Severity: Warning, When: "a key of a release's values that no template can read",
		Headline:    "is read by no template of the chart {chart}",
		Consequence: "Helm ignores it, and deploys the chart's default",
		Remedy:      "{remedy}",
	}
	UnreadDefault = &Case{
		Severity: Note, When: "the same for a key that the chart's defaults declare",
		Headline:    "is among the defaults of the chart {chart}, but no template reads it",
		Consequence: "setting it changes nothing",
		Remedy:      "{remedy}",
	}
)

package rules

// ValueUnread is raised on the values of a release.
var ValueUnread = &Rule{
	Name:    "value-unread",
	Summary: "A Helm value that no template of the chart reads",
	Why: "Helm accepts any key, but a chart reads only the ones it knows. A value with a misspelled name, at the wrong level, or " +
		"with a name that an upgrade removed installs cleanly, and the chart's default is deployed instead.",
	Cases: []*Case{UnreadKey, UnreadDefault},
	Silent: "A key that a template can read under any condition, including through `tpl` or a subchart, and everything under a key " +
		"that is passed whole, for example to `toYaml`. `global`, a dependency's `condition` and `tags`, and the values of a " +
		"dependency that is not available locally. A key that another chart reads from the same file, that holds a YAML anchor, " +
		"or that is null or empty. A chart's own `values.yaml`, except for the values that it passes to subcharts, and for all of one with no templates " +
		"that is not in a folder of tests.",
	Example: Example{
		File: sampleValues, Template: sampleConfigMap("heat: {{ .Values.kiln.heat | quote }}"),
		Bad: "kiln:\n  haet: high\n", Good: "kiln:\n  heat: high\n",
	},
}

// The cases of ValueUnread.
var (
	UnreadKey = &Case{
		Severity: Warning, When: "a key of a release's values that no template can read",
		Headline:    "is not read by any template of the chart {chart}",
		Consequence: "Helm ignores it, and deploys the chart's default",
		Remedy:      "{remedy}",
	}
	UnreadDefault = &Case{
		Severity: Note, When: "the same for a key that the chart's defaults declare",
		Headline:    "is in the default values of the chart {chart}, but no template reads it",
		Consequence: "setting it changes nothing",
		Remedy:      "{remedy}",
	}
)

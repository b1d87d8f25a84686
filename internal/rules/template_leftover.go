package rules

// TemplateLeftover is raised on what a chart's actions print.
var TemplateLeftover = &Rule{
	Name:    "template-leftover",
	Summary: "Go formatting artifacts, such as `<nil>`, in a chart's output",
	Why: "A template that gets an unexpected type does not fail. It prints `<nil>`, `%!s(float64=5432)` or `map[a:b]`, and the " +
		"application gets that text. Helm reads every number in a values file as a float, so 2097152 is printed as " +
		"`2.097152e+06`.",
	Cases: []*Case{PrintedNothing, WrongVerb, PrintedMapping, PrintedExponent, FileMissing},
	Silent: "Text that is written literally in the template or in a value. An input that values.yaml leaves empty for the user to " +
		"set. An exponent that YAML or JSON reads back as a number. A missing file that the template tests for, or whose name " +
		"comes from a value. Comments, and vendored dependencies.",
	Example: Example{
		File: sampleTemplate,
		Bad:  sampleConfigMap(`address: {{ printf "%s:%s" .Release.Name 5432 | quote }}`),
		Good: sampleConfigMap(`address: {{ printf "%s:%v" .Release.Name 5432 | quote }}`),
	},
}

// The cases of TemplateLeftover.
var (
	PrintedNothing = &Case{
		Severity: Warning, When: "`<nil>`, `<no value>` or `%!s(<nil>)`, from a key that values.yaml does not have",
		Headline:    "has no value, and is printed as {printed}",
		Consequence: getsNotation,
		Remedy:      "correct the key, or give it a default",
	}
	WrongVerb = &Case{
		Severity: Warning, When: "`%!s(…)` and the like, from a `printf` whose verbs do not fit its arguments",
		Headline:    "prints {printed}, because a format verb has no argument of the matching type",
		Consequence: getsNotation,
		Remedy:      "use one verb for each argument; %v accepts any type",
	}
	PrintedMapping = &Case{
		Severity: Warning, When: "a mapping that is printed as `map[…]`",
		Headline:    "is a mapping, and is printed as {printed}",
		Consequence: getsNotation,
		Remedy:      "pipe it through toYaml or toJson, or print one of its entries",
	}
	PrintedExponent = &Case{
		Severity: Warning, Fix: Unsafe, When: "an integer that is printed as `1.2e+06` within a string",
		Headline:    "is an integer, and is printed with an exponent",
		Consequence: "its consumer gets text such as 1.2e+06, which most programs do not accept as an integer",
		Remedy:      "print the number with toJson, which writes all its digits",
	}
	FileMissing = &Case{
		Severity: Warning, When: "a `.Files.Get` of a file that the chart lacks",
		Headline:    "reads a file that is not in the chart",
		Consequence: "Helm prints nothing in its place, and reports no error",
		Remedy:      "correct the path; .Files excludes templates/ and anything that .helmignore matches",
	}
)

const getsNotation = "its consumer gets that text instead of a value"

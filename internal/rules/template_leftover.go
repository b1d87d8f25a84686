package rules

// TemplateLeftover is raised on what a chart's actions print.
var TemplateLeftover = &Rule{
	Name:    "template-leftover",
	Summary: "Go's own notation in what a chart renders",
	Why: "A template that is given another type than it expects does not fail. It prints `<nil>`, `%!s(float64=5432)` or `map[a:b]`, " +
		"and the consumer gets that. Helm reads every number of a values file as a float, so 2097152 is printed as `2.097152e+06`.",
	Cases: []*Case{PrintedNothing, WrongVerb, PrintedMapping, PrintedExponent, FileMissing},
	Silent: "Text that the template or a value spells out. An input that values.yaml leaves empty for the user to set. " +
		"An exponent that YAML or JSON reads as a number again. A missing file that the template tests for, or whose name is a value. Comments, and vendored dependencies.",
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
		Headline:    "gives {printed}, since a verb of the format has no argument of its type",
		Consequence: getsNotation,
		Remedy:      "give each argument one verb; %v takes any type",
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
		Consequence: "its consumer gets text such as 1.2e+06, which few read as an integer",
		Remedy:      "print a number with toJson, which writes all its digits",
	}
	FileMissing = &Case{
		Severity: Warning, When: "a `.Files.Get` of a file that the chart lacks",
		Headline:    "reads a file that the chart lacks",
		Consequence: "Helm prints nothing in its place, and reports no error",
		Remedy:      "correct the path; .Files has nothing under templates/, and nothing that .helmignore names",
	}
)

const getsNotation = "its consumer gets that text in place of a value"

package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var yamlInvalid = &Rule{
	Name:    "yaml-invalid",
	Summary: "Embedded YAML that does not parse",
	Why: "kubectl and schema validators see only a string, so the manifest applies cleanly. The failure comes later, in Argo CD, " +
		"in kustomize, or in the program that reads the file.",
	Cases: []*Case{brokenYAML, brokenYAMLFile},
	Silent: "Text with template actions, except in an ExternalSecret where no action can explain the error. An error at a " +
		"placeholder, whatever its delimiters. Binary data. All other strings, even if they look like YAML.",
	Example: Example{
		Bad:  sampleConfigMap("app.yaml: |\n    oven:\n      heat: 1200\n     soak: 20"),
		Good: sampleConfigMap("app.yaml: |\n    oven:\n      heat: 1200\n      soak: 20"),
	},
	Unparsed: checkYAMLInvalid,
}

var (
	brokenYAML = &Case{
		Severity: Error, When: "Argo CD's `helm.values`, a `patch` of kustomize or Flux, `mapRoles` and `mapUsers` of `aws-auth`, `JCasC.configScripts`, `#cloud-config`, or a field declared as `yaml` in the settings",
		Headline:    "is not valid YAML: {reason}",
		Consequence: "the tool that reads it fails, though the manifest applies",
		Remedy:      "{advice}",
	}
	brokenYAMLFile = &Case{
		Severity: Warning, When: "an entry of a Secret, a ConfigMap, a generator or an ExternalSecret's template, named `*.yaml` or `*.yml`",
		Headline:    "is not valid YAML: {reason}",
		Consequence: "the manifest applies, but the program that reads this value fails",
		Remedy:      "{advice}",
	}
)

func checkYAMLInvalid(p *Pass, d *value.Document) {
	if d.Manifest || d.Values || !d.Outer.Holds.IsYAML() || d.OtherTool() || harmfulFold(d.Outer) != nil {
		return
	}
	c := brokenYAML
	if d.Outer.Holds == schema.YAMLFile {
		c = brokenYAMLFile
	}
	p.Report(Finding{Case: c, Words: syntaxWords(d.Err)})
}

package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var envFileQuotes = &Rule{
	Name:    "env-file-quotes",
	Summary: "Quotes in a kustomize `envs` file",
	Why: "A shell and most dotenv libraries remove the quotes around a value. kustomize keeps everything after the " +
		"`=`, so the quotes reach the consumer.",
	Cases: []*Case{keptQuotes},
	Silent: "Env files that no kustomization lists. Values that also contain the same quote. Placeholders. `literals`, from which " +
		"kustomize does remove quotes.",
	Example: Example{
		File: "app.env", Bad: "MODE=\"slow fire\"\n", Good: "MODE=slow fire\n",
		Kustomization: "configMapGenerator:\n- name: app\n  envs: [app.env]\n",
	},
	Value: checkEnvFileQuotes,
}

var keptQuotes = &Case{
	Severity: Warning, Fix: Unsafe, Once: true, When: "a value in matching quotes, perhaps with a space or a comment after them, in a file that a generator lists under `envs`",
	Headline:    "is in quotes",
	Consequence: "kustomize keeps them, so they become part of the value",
	Remedy:      "remove the quotes; spaces do not need quoting here",
}

func checkEnvFileQuotes(p *Pass, v *value.Value) {
	if !inEnvFile(v.Field) || !v.IsScalar() || v.Unknown() {
		return
	}
	if quoted := quotedPart(v.Text); quoted != "" {
		p.Report(Finding{Case: keptQuotes, Repaired: quoted[1 : len(quoted)-1]})
	}
}

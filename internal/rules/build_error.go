package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
)

// BuildError is reported from the builds, and looks at no field itself.
var BuildError = &Rule{
	Name:    "build-error",
	Summary: "A mistake that breaks a kustomize, Flux, Argo CD, helmfile or Helm build",
	Why: "The deployment tool stops at the error and applies nothing from that build, which you only see after the merge. Common " +
		"causes are a path that does not exist, a duplicate object, a patch for a missing object or field, and a chart that " +
		"fails with a release's values.",
	Cases: []*Case{BuildFails, droppedFromBuild},
	Silent: "A path that git ignores, that is in a submodule or another repository, or that has a placeholder. A patch whose target " +
		"may be in something that was not read, such as a remote base.",
	Example: Example{
		File: "kustomization.yaml",
		Bad:  "configMapGenerator:\n- {name: kiln, literals: [HEAT=low]}\n- {name: kiln, literals: [HEAT=high]}\n",
		Good: "configMapGenerator:\n- {name: kiln, literals: [HEAT=low]}\n- {name: oven, literals: [HEAT=high]}\n",
	},
	Build: checkBuild,
}

// BuildFails has its words from the deployer.
var BuildFails = &Case{
	Severity: Error, When: "a kustomization, an application or a release that does not build",
	Headline:    "{problem}",
	Consequence: "the build of {unit} fails",
	Remedy:      "{remedy}",
}

var droppedFromBuild = &Case{
	Severity: Warning, When: "a misspelled field of the kustomization that Flux's `path` points to",
	Headline:    BuildFails.Headline,
	Consequence: "Flux silently builds without it, and kustomize build rejects it",
	Remedy:      BuildFails.Remedy,
}

func checkBuild(b *deploy.Build) (all []Built) {
	add := func(c *Case, faults []deploy.Fault) {
		for _, fault := range faults {
			if !b.Doubts(fault) {
				words := Words{"problem": fault.Problem, "remedy": fault.Remedy}
				all = append(all, Built{
					Case: c, At: fault.At, Via: fault.Via, Basis: fault.Problem, Words: words,
					IsFallback: fault.IsFallback, Clue: origins.ClueOf(fault),
				})
			}
		}
	}
	out := b.Outcome()
	add(BuildFails, out.Faults)
	add(droppedFromBuild, out.Ignored)
	return all
}

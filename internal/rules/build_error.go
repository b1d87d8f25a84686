package rules

import "github.com/manifest-guard/manifest-guard/internal/deploy"

// BuildError is reported from the builds, and looks at no field itself.
var BuildError = &Rule{
	Name:    "build-error",
	Summary: "A mistake that fails the build of kustomize, Flux, Argo CD, helmfile or Helm",
	Why: "The deployer stops at it, so nothing of the unit is applied, and that shows only after the merge. The usual ones are a " +
		"path that does not exist, the same object twice, a patch for an object or a field that is not there, and a chart that " +
		"fails with a release's values.",
	Cases: []*Case{BuildFails},
	Silent: "A path that git ignores, that is in a submodule or another repository, or that has a placeholder. A patch whose " +
		"object a gap may hide, such as a remote base.",
	Example: Example{
		File: "kustomization.yaml",
		Bad:  "configMapGenerator:\n- {name: kiln, literals: [HEAT=low]}\n- {name: kiln, literals: [HEAT=high]}\n",
		Good: "configMapGenerator:\n- {name: kiln, literals: [HEAT=low]}\n- {name: oven, literals: [HEAT=high]}\n",
	},
	Build: checkBuild,
}

// BuildFails has its words from the deployer.
var BuildFails = &Case{
	Severity: Error, When: "a unit does not build",
	Headline:    "{problem}",
	Consequence: "the build of {unit} fails",
	Remedy:      "{remedy}",
}

func checkBuild(b *deploy.Build) (all []Built) {
	for _, fault := range b.Output().Faults {
		if !b.Doubts(fault) {
			all = append(all, Built{Case: BuildFails, At: fault.At, Via: fault.Via, Basis: fault.Problem, Words: Words{"problem": fault.Problem, "remedy": fault.Remedy}})
		}
	}
	return all
}

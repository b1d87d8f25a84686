package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/deploy"
)

// PatchUnused is reported from the builds, and looks at no field itself.
var PatchUnused = &Rule{
	Name:    "patch-unused",
	Summary: "A patch's target, or an entry of `images` or `replicas`, that selects nothing",
	Why: "kustomize skips a patch or an image that selects nothing, with no message, and the base is deployed as it is. " +
		"The usual causes are a renamed object, a new apiVersion and a copied overlay.",
	Cases:  []*Case{selectsNothing, replicasOfNothing, offerNotTaken},
	Silent: "An entry that selects something in any unit that uses it. A build with a gap, such as a remote base or chart, which may hide the object.",
	Example: Example{
		File: "kustomization.yaml",
		Bad:  samplePatched("oven"),
		Good: samplePatched("kiln"),
	},
	Build: checkPatchUnused,
}

var (
	selectsNothing = &Case{
		Severity: Warning, When: "a `target` or an entry of `images`",
		Headline:    "{what} selects nothing",
		Consequence: "kustomize skips it with no message",
		Remedy:      "{advice}",
	}
	offerNotTaken = &Case{
		Severity: Note, When: "a `target` with only a label or annotation selector, and nothing near it: teams keep those for objects to opt in",
		Headline:    selectsNothing.Headline,
		Consequence: selectsNothing.Consequence,
		Remedy:      "remove it, unless objects are yet to get the label",
	}
	replicasOfNothing = &Case{
		Severity: Warning, When: "an entry of `replicas`",
		Headline:    selectsNothing.Headline,
		Consequence: "kustomize refuses it",
		Remedy:      "{advice}",
	}
)

func samplePatched(target string) string {
	return "configMapGenerator:\n- {name: kiln, literals: [HEAT=low]}\npatches:\n- target: {name: " + target +
		"}\n  patch: |\n    - {op: add, path: /data/HEAT, value: high}\n"
}

func checkPatchUnused(b *deploy.Build) (all []Built) {
	isSpecimen := b.IsSpecimen()
	for _, s := range b.Output().Selectors {
		found := Built{Case: selectsNothing, At: s.At, Words: Words{"what": s.What, "advice": "correct it, or remove it"}}
		switch {
		case s.IsUsed:
			found = Built{At: s.At}
		case isSpecimen:
			continue
		case s.Fails:
			found.Case = replicasOfNothing
		case s.IsOffer && s.Nearest == "":
			found.Case = offerNotTaken
		}
		if s.Nearest != "" {
			found.Words["advice"] = "correct it: " + s.Nearest
		}
		all = append(all, found)
	}
	return all
}

package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/deploy"
)

// PatchUnused is reported from the builds, and looks at no field itself.
var PatchUnused = &Rule{
	Name:    "patch-unused",
	Summary: "A patch target, or an `images` or `replicas` entry, that matches nothing",
	Why: "kustomize silently skips a patch or an image that matches nothing, and the base is deployed unchanged. Common causes " +
		"are a renamed object, a new apiVersion and a copied overlay.",
	Cases: []*Case{selectsNothing, replicasOfNothing, offerNotTaken},
	Silent: "An entry that matches something in any build that uses it. A build with a part that was not read, such as a remote " +
		"base or chart, which may contain the object.",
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
		Headline:    "{what} matches nothing",
		Consequence: "kustomize silently skips it",
		Remedy:      "{advice}",
	}
	offerNotTaken = &Case{
		Severity: Note, When: "a `target` with only a label or annotation selector, and no close match: teams keep these so that objects can opt in",
		Headline:    selectsNothing.Headline,
		Consequence: selectsNothing.Consequence,
		Remedy:      "remove it, unless objects will get the label later",
	}
	replicasOfNothing = &Case{
		Severity: Warning, When: "an entry of `replicas`",
		Headline:    selectsNothing.Headline,
		Consequence: "kustomize rejects it",
		Remedy:      "{advice}",
	}
)

func samplePatched(target string) string {
	return "configMapGenerator:\n- {name: kiln, literals: [HEAT=low]}\npatches:\n- target: {name: " + target +
		"}\n  patch: |\n    - {op: add, path: /data/HEAT, value: high}\n"
}

func checkPatchUnused(b *deploy.Build) (all []Built) {
	isSpecimen := b.IsSpecimen()
	for _, s := range b.Outcome().Selectors {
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

package rules

import (
	"slices"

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
	Builds: checkPatchUnused,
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

// selectors are those of one build, by file.
type selectors map[string][]deploy.Selector

func selectorsOf(b *deploy.Build) selectors {
	all := selectors{}
	for _, s := range b.Output().Selectors {
		all[s.At.Path] = append(all[s.At.Path], s)
	}
	return all
}

func checkPatchUnused(f *deploy.File) (all []Built) {
	used := map[deploy.Place]bool{}
	for _, b := range f.Builds {
		for _, s := range deploy.Derived(b, selectorsOf)[f.Path] {
			used[s.At] = used[s.At] || s.IsUsed || (b.IsSpecimen() && len(f.Builds) == 1)
			if used[s.At] {
				continue
			}
			found := Built{Case: selectsNothing, At: s.At, Via: b.Via(f.Path), Units: []string{b.Name}}
			found.Words = Words{"what": s.What, "advice": "correct it, or remove it"}
			if s.Nearest != "" {
				found.Words["advice"] = "correct it: " + s.Nearest
			}
			if s.Fails {
				found.Case = replicasOfNothing
			} else if s.IsOffer && s.Nearest == "" {
				found.Case = offerNotTaken
			}
			all = append(all, found)
		}
	}
	return merged(slices.DeleteFunc(all, func(found Built) bool { return used[found.At] }))
}

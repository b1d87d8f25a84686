package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// KeyMissing is judged apart in a chart, where a key may depend on values.
var KeyMissing = &Rule{
	Name:    "key-missing",
	Summary: "A reference to a key that its Secret or ConfigMap lacks",
	Why: "The workload applies cleanly, and its pods then never start. The object is looked for in the same unit, as it is " +
		"built, or else in the same file. Its keys are known for a Secret, a ConfigMap, a generator, a SOPS file, a " +
		"SealedSecret, and an ExternalSecret that lists them.",
	Cases: []*Case{noSuchKey, noRecordedKey},
	Silent: "An optional reference. An object that is not in the unit, has no keys, or gets more from " +
		"the cluster: a service account's token, an injected CA bundle, a copy by a reflector, `dataFrom`. A kustomization with " +
		"transformers, which are not run. Templates.",
	Example: Example{Bad: sampleReader("pasword"), Good: sampleReader("password")},
	Builds:  checkKeyMissing,
}

var (
	noSuchKey = &Case{
		Severity: Error, When: "a required `secretKeyRef`, `configMapKeyRef`, volume item or `valuesFrom` of a HelmRelease whose object lacks the key",
		Headline:    "names {key}, which {object} lacks",
		Consequence: "{outcome}",
		Remedy:      "{advice}",
	}
	noRecordedKey = &Case{
		Severity: Note, When: "the same in a chart's recorded test output, from which tests take the random keys",
		Headline:    noSuchKey.Headline,
		Consequence: "the pod would not start, if this recorded output were applied",
		Remedy:      "{advice}",
	}
)

func checkKeyMissing(f *deploy.File) []Built {
	all := keysMissingIn(f)
	if len(all) > 0 && !f.IsDeployed() && f.Inputs == nil && isRecordedByTests(f.Path, f.Text()) {
		for i := range all {
			all[i].Case = noRecordedKey
		}
	}
	return all
}

var keysMissingIn = inEachBuild[deploy.Provided](func(b *deploy.Build) (all []Built) {
	if b.Output().Opaque || b.Release != nil {
		return nil
	}
	for _, r := range b.References() {
		// Flux forgives an optional object that is missing, and not a key that is.
		if r.Optional && !r.IsOfFlux() {
			continue
		}
		for _, key := range r.Keys {
			all = append(all, missingKey(b, r, key)...)
		}
	}
	return all
})

func missingKey(b *deploy.Build, r deploy.Reference, key *document.Node) []Built {
	meant := b.Catalogue().Find(r.ID, r.Namespace)
	mayHave := func(p deploy.Provided) bool { return p.Open || slices.Contains(p.Keys, key.Value) }
	if key.Text() == "" || value.IsPlaceholder(key.Value) || len(meant) == 0 || slices.ContainsFunc(meant, mayHave) {
		return nil
	}
	found := Built{Case: noSuchKey, At: deploy.At(key), Via: deploy.Delivery{Build: b, Object: meant[0].By}.Via()}
	found.Words = Words{"key": "the key " + deploy.Spelt(key), "object": r.Kind + "/" + deploy.Spelt(r.At), "outcome": outcomeOf(r), "advice": "add the key, or name one that is there"}
	// A password may have been pasted for its key.
	found.Discreet = Words{"key": "a key"}
	if nearest := names.Nearest(key.Value, meant[0].Keys); nearest != "" && names.ReadsAsName(nearest) {
		found.Words["advice"] = "write " + nearest + ", or add the key"
	}
	return []Built{found}
}

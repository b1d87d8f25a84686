package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// KeyMissing is also run on the unchanged readers of a changed object.
var KeyMissing = &Rule{
	Name:    "key-missing",
	Summary: "A reference to a key that its Secret or ConfigMap lacks",
	Why: "The workload applies cleanly, and its pods then never start. The object is looked for in the same file, and in the " +
		"files that a kustomization deploys with it. Its keys are known for a Secret, a ConfigMap, a generator, a SOPS file, a " +
		"SealedSecret, and an ExternalSecret that lists them.",
	Cases: []*Case{noSuchKey},
	Silent: "An optional reference, and one that a patch changes. An object that is not in the set, has no keys, or gets more from " +
		"the cluster: a service account's token, an injected CA bundle, a copy by a reflector, `dataFrom`. A kustomization with " +
		"replacements or transformers. Templates.",
	Example: Example{Bad: sampleReader("pasword"), Good: sampleReader("password")},
	Field:   checkKeyMissing,
}

var (
	noSuchKey = &Case{
		Severity: Error, When: "a required `secretKeyRef`, `configMapKeyRef` or volume item whose object lacks the key",
		Headline:    "names {key}, which {object} lacks",
		Consequence: "the pod does not start",
		Remedy:      "{advice}",
	}
)

func checkKeyMissing(p *Pass, f *value.Field) {
	r, found := set.ReferenceAt(f)
	if !found || r.Key == set.Any || r.Optional || inTemplate(f) || f.Value.Unknown() {
		return
	}
	inPatch := f.Doc.IsPatch()
	keys, lacks := set.Ask(p.Set, func(s set.Surroundings) ([]string, bool) {
		for _, known := range s.Sets(r.Name) {
			keys, complete := set.AllKeys(known.Keys)
			if complete && !slices.Contains(keys, r.Key) && (inPatch || !known.Patches(r)) {
				return keys, true
			}
		}
		return nil, false
	})
	if !lacks {
		return
	}
	words := Words{"key": "a key", "object": r.Kind + "/" + r.ID.Name, "advice": "add the key, or name one that is there"}
	// A password may have been pasted for its key.
	nearest := names.Nearest(r.Key, keys)
	if p.Judge.Shows(f.Value) {
		words["key"] = "the key " + r.Key
	}
	if nearest != "" && names.ReadsAsName(nearest) {
		words["advice"] = "write " + nearest + ", or add the key"
	}
	p.Report(Finding{Case: noSuchKey, Words: words, In: f.Value})
}

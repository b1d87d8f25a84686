package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// KeyMissing is judged apart in a chart, where a key may depend on values.
var KeyMissing = &Rule{
	Name:    "key-missing",
	Summary: "A reference to a key that its Secret or ConfigMap lacks",
	Why: "The workload applies cleanly, and its pods then never start. The object is looked for in the same file, and in the " +
		"files that a kustomization deploys with it. Its keys are known for a Secret, a ConfigMap, a generator, a SOPS file, a " +
		"SealedSecret, and an ExternalSecret that lists them.",
	Cases: []*Case{noSuchKey, noRecordedKey},
	Silent: "An optional reference, and one that a patch changes. An object that is not in the unit, has no keys, or gets more from " +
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
	noRecordedKey = &Case{
		Severity: Note, When: "the same in a chart's recorded test output, from which tests take the random keys",
		Headline:    noSuchKey.Headline,
		Consequence: "the pod would not start, if this recorded output were applied",
		Remedy:      "{advice}",
	}
)

func checkKeyMissing(p *Pass, f *value.Field) {
	r, found := deploy.ReferenceAt(f)
	if !found || r.Key == deploy.Any || r.Optional || inTemplate(f) || f.Value.Unknown() {
		return
	}
	var keys []string
	var via []deploy.Place
	for _, in := range p.Deployed.InputsOf(deploy.OwnerOf(f.Host())) {
		object := in.Resolve(r)
		if !object.Complete || slices.Contains(object.Keys, r.Key) || (!f.Doc.IsPatch() && in.Build.Patches(r.Holder)) {
			continue
		}
		if keys == nil {
			keys = object.Keys
		}
		via = slices.Concat(via, object.Via, in.Via())
	}
	if keys == nil {
		return
	}
	finding := Finding{Case: noSuchKey, In: f.Value, Via: via}
	finding.Words = Words{"key": "a key", "object": r.Kind + "/" + r.ID.Name, "advice": "add the key, or name one that is there"}
	// A password may have been pasted for its key.
	if p.Judge.Shows(f.Value) {
		finding.Words["key"] = "the key " + r.Key
	}
	if nearest := names.Nearest(r.Key, keys); nearest != "" && names.ReadsAsName(nearest) {
		finding.Words["advice"] = "write " + nearest + ", or add the key"
	}
	if !p.Rendered && !p.Deployed.IsDeployed() && isRecordedByTests(f.Host().Doc.Outer) {
		finding.Case = noRecordedKey
	}
	p.Report(finding)
}

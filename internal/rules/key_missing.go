package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// KeyMissing is judged apart in a chart, where a key may depend on values.
var KeyMissing = &Rule{
	Name:    "key-missing",
	Summary: "A reference to a key that is missing from its Secret or ConfigMap",
	Why: "The workload applies cleanly, but its pods never start. The Secret or ConfigMap is looked up in the same build, or " +
		"else in the same file. Keys are known for a Secret, a ConfigMap, a generator, a SOPS file, a SealedSecret, and an " +
		"ExternalSecret that lists them.",
	Cases: []*Case{noSuchKey, noRecordedKey},
	Silent: "An optional reference. An object that is not in the build, has no keys, or gets more keys in the cluster: a service " +
		"account token, an injected CA bundle, a reflector's copy, `dataFrom`. A kustomization with transformers, which are not " +
		"run. Templates.",
	Example:   Example{Bad: sampleReader("pasword"), Good: sampleReader("password")},
	Build:     checkKeyMissing,
	Document:  checkNestedKeys,
	AsWritten: true,
}

var (
	noSuchKey = &Case{
		Severity: Error, When: "a required `secretKeyRef`, `configMapKeyRef`, volume item or `valuesFrom` of a HelmRelease whose object lacks the key",
		Headline:    "refers to {key}, which is not in {object}",
		Consequence: "{outcome}",
		Remedy:      "{advice}",
	}
	noRecordedKey = &Case{
		Severity: Note, When: "the same in a chart's recorded test output, from which tests remove randomly generated keys",
		Headline:    noSuchKey.Headline,
		Consequence: "the pod would not start, if this recorded output were applied",
		Remedy:      "{advice}",
	}
)

func checkKeyMissing(b *deploy.Build) (all []Built) {
	if b.Release != nil || b.Output().Opaque {
		return nil
	}
	for _, lack := range lackedKeys(b.References(), b.Catalogue) {
		found := Built{Case: noSuchKey, At: deploy.At(lack.key), Via: deploy.Delivery{Build: b, Object: lack.in.By}.Via()}
		found.Words, found.Discreet = lack.words(), Words{"key": "a key"}
		isAlone := b.Name == "" && b.Inputs[0].Part == 0
		if isAlone && isRecordedByTests(found.At.Path, b.Repository().Text(found.At.Path)) {
			found.Case = noRecordedKey
		}
		all = append(all, found)
	}
	return all
}

func checkNestedKeys(p *Pass, d *value.Document) {
	if d.Layer != "" {
		return
	}
	n := nestedIn(d)
	for _, lack := range lackedKeys(n.references(), n.Catalogue) {
		if f := n.fields[lack.key]; f != nil && f.Value != nil {
			found := Finding{Case: noSuchKey, In: f.Value, Words: lack.words()}
			found.Words["key"] = p.shown(f.Value, found.Words["key"], "a key")
			p.Report(found)
		}
	}
}

// lackedKey is one that a reference asks of an object which does not have it.
type lackedKey struct {
	deploy.Reference
	key *document.Node
	in  deploy.Provided
}

func lackedKeys(references []deploy.Reference, catalogueOf func() deploy.Catalogue) (all []lackedKey) {
	catalogue := sync.OnceValue(catalogueOf)
	for _, r := range references {
		if r.Optional {
			continue
		}
		for _, key := range r.Keys {
			meant := catalogue().Find(r.ID, r.Namespace)
			mayHave := func(p deploy.Provided) bool { return p.Open || slices.Contains(p.Keys, key.Value) }
			if key.Text() != "" && len(meant) > 0 && !slices.ContainsFunc(meant, mayHave) && !value.IsPlaceholder(key.Value) {
				all = append(all, lackedKey{r, key, meant[0]})
			}
		}
	}
	return all
}

// words name the key, which has to be left out where a password may have been pasted for it.
func (l lackedKey) words() Words {
	words := Words{"key": "the key " + deploy.Spelt(l.key), "object": l.in.Kind + "/" + cmp.Or(l.in.By.Unhashed, l.in.Name), "outcome": outcomeOf(l.Reference)}
	words["advice"] = "add the key, or use one that exists"
	if nearest := names.Nearest(l.key.Value, l.in.Keys); nearest != "" && names.ReadsAsName(nearest) {
		words["advice"] = "change it to " + nearest + ", or add the key"
	}
	return words
}

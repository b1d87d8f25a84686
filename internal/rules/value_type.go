package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueType = &Rule{
	Name:    "value-type",
	Summary: "A number, boolean or mapping where a string is needed",
	Why: "YAML gives `8080`, `1.10` and `yes` a type of their own, and Kubernetes does not turn them back into strings. This " +
		"counts for env values, `args` and `command`, ConfigMap and `stringData` entries, labels, annotations and selectors, " +
		"also in the pod templates of custom resources, and for the strings of Flux, Argo CD and kustomize.",
	Cases: []*Case{notAString, stringByKustomize, changedByFlux, stringByFlux, notAScalar},
	Silent: "Helm values, which the chart may quote. A null. Templates and placeholders that only look like a mapping, and the " +
		"instructions of a patch or a policy. Any other type error: this is no schema validator.",
	Example: Example{Bad: sampleConfigMap("PORT: 8080"), Good: sampleConfigMap(`PORT: "8080"`)},
	Field:   checkValueType,
}

var (
	notAString = &Case{
		Severity: Error, Fix: Safe, When: "a number or a boolean",
		Headline:    "is read as {reading}, where a string is needed",
		Consequence: "{reader} rejects it",
		Remedy:      "quote it",
	}
	stringByKustomize = &Case{
		Severity: Note, Fix: Safe, AsWritten: true, When: "`yes` and its like, or an object's own annotation, in a file that kustomize builds",
		Headline:    "is {reading} to kubectl, and a string only to kustomize",
		Consequence: "it is rejected if the file is ever applied by itself",
		Remedy:      "quote it",
	}
	notAScalar = &Case{
		Severity: Error, When: "a mapping or a list",
		Headline:    "is {reading}, where a string is needed",
		Consequence: "{reader} rejects it",
		Remedy:      "{advice}",
	}
)

func checkValueType(p *Pass, f *value.Field) {
	if !needsString(f) || (f.Node.Kind == document.Scalar && f.Node.Type == document.String) {
		return
	}
	words := Words{"reader": "the API server"}
	if !f.Doc.IsPatch() && f.Object.IsKustomization() {
		words["reader"] = "kustomize"
	}
	switch n := f.Node; {
	case n.Kind != document.Scalar:
		reportCollection(p, f, words)
	case n.Type == document.Number || n.Type == document.Boolean:
		found := Finding{Case: notAString, Words: words, In: f.Value, Repaired: n.Value, Spelling: document.Quoted}
		words["reading"] = p.shown(f.Value, "the "+typeName(n)+" "+n.Printed(), "a "+typeName(n))
		if (n.IsOldBoolean() && isRespelt(p, f)) || (isOwnAnnotation(f) && (f.Doc.IsPatch() || isRespelt(p, f))) {
			found.Case = stringByKustomize
		}
		p.Report(asRewritten(p, f, found))
	}
}

func typeName(n *document.Node) string {
	if n.Type == document.Boolean {
		return "boolean"
	}
	return "number"
}

func reportCollection(p *Pass, f *value.Field, words Words) {
	// {{ x }} and [[ x ]] parse as a collection in a collection, and a key such as $patch is left unread.
	isSyntax := func(child *value.Field) bool {
		if child.Key == nil {
			return child.Unread || child.Node.Kind == document.Sequence || isDelimited(child.Node.Value)
		}
		return child.Unread || child.Key.Resolved().Kind != document.Scalar || isDelimited(child.Name)
	}
	if f.Type.Scalar == schema.LooseString || f.Node.Templated || slices.ContainsFunc(f.Children, isSyntax) {
		return
	}
	words["reading"], words["advice"] = "a mapping", "quote it, or put | after the key"
	if f.Node.Kind == document.Sequence {
		words["reading"] = "a list"
	}
	if f.Key == nil {
		words["advice"] = "quote the whole item"
	}
	p.Report(Finding{Case: notAScalar, Words: words})
}

package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Flux reads the kustomization at its path and writes it anew, with a string wherever that needs one.

var (
	changedByFlux = &Case{
		Severity: Warning, Fix: Unsafe, AsWritten: true, When: "a number such as `1.10` in the kustomization that Flux's `path` points to",
		Headline:    "is read as a number, where a string is needed",
		Consequence: "Flux writes it as {reading}",
		Remedy:      "quote it, which changes what is deployed",
	}
	stringByFlux = &Case{
		Severity: Note, Fix: Safe, AsWritten: true, When: "any other number or boolean there",
		Headline:    "is read as {reading}; only Flux converts it to a string",
		Consequence: "kustomize build rejects it",
		Remedy:      "quote it",
	}
)

// asRewritten judges a scalar of a kustomization that is no string, where a deployer writes that file anew.
func asRewritten(p *Pass, f *value.Field, found Finding) Finding {
	isRewritten := func(in *deploy.Input) bool { return in.Build.Rewrites == in.Path }
	if f.Doc.Layer != "" || !slices.ContainsFunc(p.Deployed.Inputs, isRewritten) {
		return found
	}
	isAlwaysRewritten := !slices.ContainsFunc(p.Deployed.Inputs, func(in *deploy.Input) bool { return !isRewritten(in) })
	switch {
	case f.Node.Type == document.Number && f.Node.Printed() != f.Node.Value && !isLongInteger(f.Node.Value):
		found.Case, found.Words["reading"] = changedByFlux, p.shown(f.Value, f.Node.Printed(), "another number")
	case isAlwaysRewritten:
		found.Case = stringByFlux
	}
	return found
}

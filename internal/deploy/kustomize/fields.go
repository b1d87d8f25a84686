package kustomize

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// fields are those of a kustomization. kustomize refuses any other.
var fields = strings.Fields(`apiVersion kind metadata resources bases components configMapGenerator secretGenerator generatorOptions
	helmCharts helmGlobals patches patchesStrategicMerge patchesJson6902 namespace namePrefix nameSuffix labels commonLabels
	commonAnnotations images imageTags replicas replacements configurations generators transformers validators sortOptions
	vars crds openapi buildMetadata helmChartInflationGenerator`)

// rootOf is the first document of a kustomization's file. kustomize takes its fields in any letter case.
func rootOf(stream *deploy.Stream) *document.Node {
	switch {
	case stream.Broken:
		return nil
	case len(stream.Roots) == 0:
		return document.NewMapping(nil)
	case stream.Roots[0].Kind != document.Mapping:
		return nil
	}
	return stream.Roots[0].MapChildren(func(i int, child *document.Node) *document.Node {
		if i%2 == 1 || slices.Contains(fields, child.Value) {
			return child
		}
		if known := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, child.Value) }); known >= 0 {
			return child.Rewritten(fields[known], document.String)
		}
		return child
	})
}

// items joins some lists of a mapping.
func items(mapping *document.Node, keys ...string) (all []*document.Node) {
	for _, key := range keys {
		all = append(all, mapping.Get(key).Items()...)
	}
	return all
}

func (n *node) isComponent() bool { return n.root.Get("kind").Text() == "Component" }

// isForeign reports whether the file is some other object under a kustomization's name, as one of Flux may be.
func (n *node) isForeign() bool {
	version := n.root.Get("apiVersion").Text()
	return strings.Contains(version, "/") && !strings.HasPrefix(version, "kustomize.config.k8s.io/") && n.root.Get("spec") != nil
}

// checkFields fails on those that kustomize does not have, and counts as gaps those that are not applied here.
func (a *accumulation) checkFields(n *node) {
	for key, content := range n.root.Pairs() {
		name := key.Text()
		isUsed := len(content.Children) > 0
		switch {
		case !slices.Contains(fields, name):
			a.Fail(unknownField(key))
		case !isUsed:
		case name == "vars" || name == "crds" || name == "buildMetadata":
			a.Gaps = append(a.Gaps, deploy.Gap{Path: deploy.At(key).Path, Reason: "its field " + name + " is not applied"})
		case name == "openapi" || name == "transformers" || name == "helmChartInflationGenerator":
			a.Skip(deploy.Gap{Path: deploy.At(key).Path, Reason: "its field " + name + " is not applied"})
			a.Opaque = a.Opaque || name != "helmChartInflationGenerator"
		}
	}
}

func unknownField(key *document.Node) deploy.Fault {
	fault := deploy.Fault{At: deploy.At(key), Problem: "a kustomization has no such field", Remedy: "remove it, or move it to where it belongs"}
	if nearest := names.Close(key.Text(), fields); nearest != "" {
		fault.Remedy = "write " + nearest
	}
	return fault
}

package kustomize

import (
	"cmp"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// rootOf is the first document of a kustomization's file. Its fields are in their usual letter case.
func rootOf(stream *deploy.Stream) *document.Node {
	switch {
	case stream.Broken:
		return nil
	case len(stream.Roots) == 0:
		return document.NewMapping(nil)
	case stream.Roots[0].Kind != document.Mapping:
		return nil
	}
	return kustomizationShape.mapped(stream.Roots[0], func(_ *shape, n *document.Node) *document.Node { return n })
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

// checkFields fails where kustomize refuses the file, and counts as gaps the fields that are not applied here.
func (a *accumulation) checkFields(n *node) {
	a.checkShape(n.root)
	a.checkHeader(n)
	for key, content := range n.root.Pairs() {
		name := key.Text()
		isUsed := len(content.Children) > 0
		switch {
		case !isUsed:
		case name == "vars" || name == "crds" || name == "buildMetadata":
			a.Gaps = append(a.Gaps, deploy.Gap{Path: deploy.At(key).Path, Reason: "its field " + name + " is not applied"})
		case name == "openapi" || name == "transformers" || name == "helmChartInflationGenerator":
			a.Skip(deploy.Gap{Path: deploy.At(key).Path, Reason: "its field " + name + " is not applied"})
			a.Opaque = a.Opaque || name != "helmChartInflationGenerator"
		}
	}
}

// apiVersions are by kind.
var apiVersions = map[string]string{"Kustomization": "kustomize.config.k8s.io/v1beta1", "Component": "kustomize.config.k8s.io/v1alpha1"}

func (a *accumulation) checkHeader(n *node) {
	kind, version := cmp.Or(n.root.Get("kind").Text(), "Kustomization"), n.root.Get("apiVersion")
	fault := deploy.Fault{At: cmp.Or(deploy.At(n.root), deploy.Place{Path: n.path})}
	switch wanted := apiVersions[kind]; {
	case wanted == "":
		fault.At, fault.Problem, fault.Remedy = deploy.At(n.root.Get("kind")), "its kind is neither Kustomization nor Component", "use one of those two kinds"
	case version.Text() != "" && version.Text() != wanted:
		fault.At, fault.Problem, fault.Remedy = deploy.At(version), "kustomize does not accept this apiVersion for a "+kind, "use "+wanted
	case n.rival != "":
		fault.Via, fault.Problem, fault.Remedy = []deploy.Place{{Path: n.rival}}, "the folder also has "+path.Base(n.rival), "keep one of the two"
	case isEmpty(n.root):
		fault.Problem, fault.Remedy = "the kustomization is empty, which kustomize rejects since version 5", "add resources: []"
		fault.IfDeployed = !n.isListed
	default:
		return
	}
	a.Fail(fault)
}

func isEmpty(kustomization *document.Node) bool {
	for key, content := range kustomization.Pairs() {
		isSet := !content.IsAbsent() && (content.Kind != document.Scalar || content.Value != "")
		if isSet && key.Value != "apiVersion" && key.Value != "kind" {
			return false
		}
	}
	return true
}

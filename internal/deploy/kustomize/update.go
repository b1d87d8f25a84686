package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// update is what a transformer does to the fields that its specs name.
type update struct {
	// purpose completes "kustomize cannot".
	purpose string
	// kinds are those of the nodes that it can change.
	kinds []document.Kind
	// change gets nil for a field that is to be created.
	change func(*document.Node) *document.Node
}

var (
	scalars  = []document.Kind{document.Scalar}
	mappings = []document.Kind{document.Mapping}
	lists    = []document.Kind{document.Sequence}
	anyKind  = slices.Concat(scalars, mappings, lists)
)

// update changes the fields of a resource that some specs name.
func (a *accumulation) update(r *resource, specs []fieldSpec, u update) {
	root := r.Root
	for _, spec := range specs {
		if spec.takes(r.id.gvk) {
			root = visit{a, r, spec, u}.from(root)
		}
	}
	r.set(root)
}

// visit follows one spec through one resource.
type visit struct {
	in *accumulation
	of *resource
	fieldSpec
	update
}

func (v visit) from(n *document.Node) *document.Node {
	return v.at(nil, n, strings.TrimPrefix(v.path, "/"))
}

// at takes the key of a node, which is nil for an item.
func (v visit) at(key, n *document.Node, path string) *document.Node {
	switch {
	case path == "" && (n.IsAbsent() || slices.Contains(v.kinds, n.Kind)):
		return v.change(n)
	case path == "":
		v.misfit(key, n, kindNames[v.kinds[0]])
		return n
	case n.Is(document.Sequence):
		return n.MapChildren(func(_ int, item *document.Node) *document.Node { return cmp.Or(v.at(nil, item, path), item) })
	case n.IsAbsent() && !v.creates:
		return n
	case n.Is(document.Scalar) && !n.IsAbsent():
		v.misfit(key, n, kindNames[document.Mapping]+" or "+kindNames[document.Sequence])
		return n
	}
	step, rest := cutStep(path)
	name, isList := strings.CutSuffix(step, "[]")
	child := n.Get(name)
	if child.IsAbsent() && (isList || !v.creates) {
		return n
	}
	if changed := v.at(n.Key(name), child, rest); changed != child {
		return n.With(name, changed)
	}
	return n
}

// misfit fails on a node of another shape than the spec needs. The rest of the build is as it would be without that field.
func (v visit) misfit(key, n *document.Node, wanted string) {
	at := deploy.At(n)
	if key != nil && n.Kind != document.Scalar {
		at = deploy.At(key)
	}
	// What was not applied may have changed its shape, and so may whatever fills in a placeholder.
	if v.in.Opaque || !deploy.IsKnown(n) || v.in.misfits[at] {
		return
	}
	if v.in.misfits == nil {
		v.in.misfits = map[deploy.Place]bool{}
	}
	v.in.misfits[at] = true
	if strings.Contains(v.path, imageVolumes) {
		reason := "since version 5.7, kustomize fails on images beside " + v.of.String() + ", whose volumes it takes for a pod's; keep that object in a kustomization that no images apply to"
		v.in.Gaps = append(v.in.Gaps, deploy.Gap{Path: at.Path, Reason: reason})
		return
	}
	problem := "kustomize cannot " + v.purpose + " in " + v.of.String() + ": it expects " + wanted + " here"
	remedy := "change the field's shape, or move the object out of that kustomization"
	v.in.Faults = append(v.in.Faults, deploy.Fault{At: at, Via: []deploy.Place{deploy.At(v.of.entry)}, Problem: problem, Remedy: remedy, IsFallback: true})
}

// imageVolumes is in the specs that kustomize has since version 5.7. Which version a deployer runs is not known.
const imageVolumes = "volumes[]/image/"

// cutStep cuts a path at its first slash that has no backslash before it.
func cutStep(path string) (step, rest string) {
	step, rest, _ = strings.Cut(path, "/")
	if opening, isEscaped := strings.CutSuffix(step, `\`); isEscaped {
		step, rest = cutStep(rest)
		return opening + "/" + step, rest
	}
	return step, rest
}

package kustomize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// The limits of one kustomization. Bases that list each other twice double their objects at each level, and components their work.
const (
	maxObjects    = 20_000
	maxComponents = 1000
)

// accumulation is what a kustomization has so far. Output has all but the objects.
type accumulation struct {
	deploy.Output
	resources  []resource
	config     config
	components int
	isTooLarge bool
	// misfits are the nodes that a transformer has failed on.
	misfits map[deploy.Place]bool
	// bases stay at hand for other builds while this one is.
	bases []*accumulation
	// namespace is that of the nearest kustomization that has one.
	namespace string
}

// accumulated is what a kustomization gives one that lists it. All builds that are in memory together share it,
// unless it has charts, which take the namespace from above.
func (n *node) accumulated(namespace string) *accumulation {
	accumulate := func() *accumulation {
		// A component that is built by itself lacks the objects that it is for, and so does a kustomization that is only a piece of one.
		isPiece := !n.isListed && items(n.root, "resources", "bases", "configMapGenerator", "secretGenerator", "helmCharts") == nil
		a := &accumulation{Output: deploy.Output{Partial: n.isComponent() || isPiece}, namespace: namespace}
		a.add(n)
		return a
	}
	if !n.hasCharts {
		namespace = ""
	}
	return n.accumulations.Get(namespace, func() *repo.Weak[accumulation] { return &repo.Weak[accumulation]{} }).Get(accumulate)
}

// add does the work of a kustomization in kustomize's order. A component's is done on what its parent has.
func (a *accumulation) add(n *node) {
	if n.root == nil || n.isForeign() {
		a.Partial = true
		return
	}
	defer func(outer string) { a.namespace = outer }(a.namespace)
	a.namespace = cmp.Or(n.root.Get("namespace").Text(), a.namespace)
	a.checkFields(n)
	for _, item := range items(n.root, "resources", "bases") {
		a.addResource(n, item)
	}
	a.dropRepeated()
	for _, item := range items(n.root, "configurations") {
		a.addConfiguration(n, item)
	}
	a.runGenerators(n)
	for _, item := range items(n.root, "components") {
		a.addComponent(n, item)
	}
	a.leaveUnread(n)
	a.transform(n)
	a.dropRepeated()
}

func (a *accumulation) addResource(n *node, item *document.Node) {
	to := n.byEntry[item].to
	switch {
	case to == nil:
		a.addFile(n, item)
	case to.isComponent():
		a.Fail(deploy.Fault{At: deploy.At(item), Via: []deploy.Place{{Path: to.path}}, Problem: to.dir + " is a Component", Remedy: "list it under components"})
	default:
		a.addBase(to.accumulated(a.namespace), item)
	}
}

// size counts all that a kustomization passes on, since any of it can double.
func (a *accumulation) size() int {
	return len(a.resources) + len(a.Dropped) + len(a.Faults) + len(a.Gaps) + len(a.Selectors)
}

func (a *accumulation) addBase(base *accumulation, item *document.Node) {
	if a.isTooLarge || base.isTooLarge || a.size()+base.size() > maxObjects {
		reason := fmt.Sprintf("it is not built, since it has over %d objects", maxObjects)
		*a = accumulation{isTooLarge: true}
		a.Opaque = true
		a.Skip(deploy.Gap{Path: deploy.At(item).Path, Reason: reason, Limit: true})
		return
	}
	a.Include(&base.Output)
	a.bases = append(a.bases, base)
	a.config = a.config.merged(base.config)
	for _, r := range base.resources {
		r.entry = item
		a.resources = append(a.resources, r)
	}
}

func (a *accumulation) addFile(n *node, item *document.Node) {
	file := a.file(n, item)
	if file == "" {
		return
	}
	stream := n.graph.repository.Stream(file)
	objects, others := stream.Objects()
	a.Partial = a.Partial || stream.Broken
	for _, o := range objects {
		if name := o.Root.At("metadata", "name"); name.IsAbsent() || (name.Value == "" && !name.Templated) {
			others = append(others, o.Root)
		}
		a.resources = append(a.resources, newResource(o, item))
	}
	// SOPS may have encrypted all of a file, which Flux decrypts before the build.
	if len(others) > 0 && others[0].Get("sops") == nil {
		a.Fail(deploy.Fault{
			At: deploy.At(others[0]), Via: []deploy.Place{deploy.At(item)},
			Problem: "a resource is missing kind or metadata.name", Remedy: "add the missing field, or remove the document from the build",
		})
	}
	a.Partial = a.Partial || len(others) > 0
}

func (a *accumulation) addComponent(n *node, item *document.Node) {
	to := n.byEntry[item].to
	a.components++
	switch {
	case to == nil:
		a.file(n, item)
		a.Opaque = true
		if n.fails(item) {
			a.leave(item, anyResource)
		}
	case a.components > maxComponents:
		if a.components == maxComponents+1 {
			a.Skip(deploy.Gap{Path: n.path, Reason: fmt.Sprintf("it has over %d components, and the rest are not applied", maxComponents), Limit: true})
		}
		a.Opaque = true
	case to.root != nil && !to.isComponent():
		a.Fail(deploy.Fault{At: deploy.At(item), Via: []deploy.Place{{Path: to.path}}, Problem: to.dir + " is not a Component", Remedy: "give it the kind Component, or list it under resources"})
		a.leave(item, anyResource)
	case to.root == nil:
		a.Partial, a.Opaque = true, true
		a.leave(item, anyResource)
	default:
		a.add(to)
	}
}

// dropRepeated fails on each object whose id another has.
func (a *accumulation) dropRepeated() {
	first := make(map[id]resource, len(a.resources))
	a.resources = slices.DeleteFunc(a.resources, func(r resource) bool {
		earlier, isRepeated := first[r.id]
		if !isRepeated || r.id.name == "" {
			first[r.id] = r
			return false
		}
		if r.mayBeRenamed || earlier.mayBeRenamed {
			return true // the transformer's gap stands for it
		}
		a.Faults = append(a.Faults, repeated(earlier, r))
		if r.Place() != earlier.Place() {
			a.Leave(r.Place(), r.Parts...)
		}
		return true
	})
}

func repeated(first, second resource) deploy.Fault {
	at, other := second.Place(), first.Place()
	via := []deploy.Place{deploy.At(first.entry), deploy.At(second.entry)}
	if at == other {
		return deploy.Fault{At: via[1], Via: []deploy.Place{via[0], at}, Problem: second.String() + " from " + at.Path + " is included in the build twice", Remedy: "list it once"}
	}
	where := "this file"
	if other.Path != at.Path {
		where = other.Path
	}
	return deploy.Fault{At: at, Via: append(via, other), Problem: second.String() + " is already defined in " + where, Remedy: "rename or remove one of the two"}
}

// finish does what kustomize leaves to the end of a whole build.
func (a *accumulation) finish(out *deploy.Output) {
	final := &accumulation{resources: slices.Clone(a.resources), config: a.config}
	final.Include(&a.Output)
	for i := range final.resources {
		final.resources[i].addHash()
	}
	final.followNames()
	for _, r := range final.resources {
		if local := r.Root.At("metadata", "annotations", "config.kubernetes.io/local-config"); local != nil && local.Value != "false" {
			final.Dropped = append(final.Dropped, r.Object)
		} else {
			final.Objects = append(final.Objects, r.With(withText(r.Root, "annotations")))
		}
	}
	out.Include(&final.Output)
	out.Basis = &a.Output
}

// withText follows kustomize where it reads an object's own labels or annotations as text, and writes them anew.
func withText(root *document.Node, section string) *document.Node {
	path := []string{"metadata", section}
	entries := root.At(path...)
	if entries == nil {
		return root
	}
	if len(entries.Children) == 0 {
		return root.WithAt(path, nil)
	}
	return root.WithAt(path, entries.MapChildren(func(_ int, child *document.Node) *document.Node {
		if child.Kind != document.Scalar {
			return document.NewString("", child).Replacing(child)
		}
		return asString(child)
	}))
}

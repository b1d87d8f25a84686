package kustomize

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// applyPatches takes patches, patchesStrategicMerge or patchesJson6902.
func (a *accumulation) applyPatches(n *node, field string) {
	for _, entry := range items(n.root, field) {
		// checkShape has failed on an item of another kind. A path in patches is still applied, as it was before version 5.
		isOldForm := field == "patches" && entry.Text() != ""
		if isOldForm || entry.Is(document.Scalar) == (field == "patchesStrategicMerge") {
			a.applyPatch(n, entry, field)
		} else {
			a.Opaque = true
			a.leavePatch(entry)
		}
	}
}

func (a *accumulation) applyPatch(n *node, entry *document.Node, field string) {
	faults := len(a.Faults)
	stream := a.readPatch(n, entry)
	if stream == nil || stream.Broken {
		// It may have changed anything.
		a.Partial, a.Opaque = true, true
		if stream != nil || len(a.Faults) > faults {
			a.leavePatch(entry)
		}
		return
	}
	if len(stream.Roots) == 0 {
		return
	}
	switch fault := patchFault(stream, entry, field); {
	case fault != nil:
		a.Fail(*fault)
		a.leavePatch(entry, stream.Roots...)
	case stream.Roots[0].Kind == document.Sequence:
		for _, i := range a.targeted(entry) {
			a.applyOperations(&a.resources[i], deploy.Part{Root: stream.Roots[0], Entry: entry}, field == "patches")
		}
	default:
		a.applyStrategic(stream, entry)
	}
}

// patchFault is why kustomize refuses a patch whatever the objects are, or nil.
func patchFault(stream *deploy.Stream, entry *document.Node, field string) *deploy.Fault {
	at, target, first := deploy.At(entry), entry.Get("target"), stream.Roots[0]
	isJSON := first.Is(document.Sequence)
	switch refused := refusedField(target); {
	case isJSON && target.IsAbsent():
		return &deploy.Fault{At: at, Problem: "a JSON patch has no target", Remedy: "add a target"}
	case field == "patchesJson6902" && target.Get("name").IsAbsent():
		return &deploy.Fault{At: at, Problem: "the target of an item of patchesJson6902 has no name", Remedy: "add one, or move it to patches"}
	case isJSON && isFalseJSON(first):
		return &deploy.Fault{At: deploy.At(first), Problem: "a patch that starts with [ is read as JSON, and this is not JSON", Remedy: "quote its keys and strings, or start each operation with -"}
	case refused != nil:
		return &deploy.Fault{At: deploy.At(refused), Problem: "kustomize cannot read this regular expression or selector", Remedy: "correct it; use .* to match any name"}
	case isJSON:
		return nil
	}
	patches, others := stream.Objects()
	for _, patch := range patches {
		if patch.Root.At("metadata", "name").IsAbsent() {
			others = append(others, patch.Root)
		}
	}
	switch {
	case len(others) > 0:
		return &deploy.Fault{At: deploy.At(others[0]), Via: []deploy.Place{at}, Problem: "a strategic merge patch is missing kind or metadata.name", Remedy: "add both, even if the patch has a target"}
	case !target.IsAbsent() && len(patches) > 1:
		return &deploy.Fault{At: at, Problem: "a patch with a target has several documents", Remedy: "put each document in its own entry, or remove the target"}
	}
	return nil
}

func isFalseJSON(operations *document.Node) bool {
	source := operations.Origin.Doc.Source
	return strings.HasPrefix(source, "[") && !json.Valid([]byte(source))
}

func (a *accumulation) readPatch(n *node, entry *document.Node) *deploy.Stream {
	if entry.Get("path").Text() != "" && entry.Get("patch").Text() != "" {
		a.Fail(deploy.Fault{At: deploy.At(entry), Problem: "a patch entry has both patch and path", Remedy: "split it into two entries"})
		return nil
	}
	if item := patchFile(entry); item != nil {
		if file := a.file(n, item); file != "" {
			return n.graph.repository.Stream(file)
		}
		return nil
	}
	source := cmp.Or(entry.Get("patch"), entry)
	if source.Kind != document.Scalar {
		a.Fail(deploy.Fault{At: deploy.At(entry), Problem: "a patch entry has neither patch nor path", Remedy: "add a path, or put | after patch:"})
		return nil
	}
	return n.graph.embedded.Get(source, func() *deploy.Stream { return deploy.Embedded(source) })
}

// targeted lists the resources that a patch's target selects.
func (a *accumulation) targeted(entry *document.Node) (indexes []int) {
	target := entry.Get("target")
	s := selectorOf(target)
	for i := range a.resources {
		if s.targets(&a.resources[i]) {
			indexes = append(indexes, i)
		}
	}
	wanted := id{gvkOf(target), target.Get("name").Text(), target.Get("namespace").Text()}
	isOffer := wanted.name == "" && (s.labels != nil || s.annotations != nil)
	selector := deploy.Selector{What: "the target of a patch", IsUsed: indexes != nil, IsOffer: isOffer}
	a.noteSelector(target, selector, func() string { return cmp.Or(a.nearestTo(wanted), a.nearestLabel(s)) })
	return indexes
}

func (a *accumulation) applyStrategic(stream *deploy.Stream, entry *document.Node) {
	patches, _ := stream.Objects()
	hasTarget := !entry.Get("target").IsAbsent()
	for _, patch := range patches {
		var indexes []int
		if hasTarget {
			indexes = a.targeted(entry)
		} else {
			indexes = a.namedBy(patch, entry)
		}
		root := patch.Root
		// There, null is a label's text, and deletes none.
		if hasTarget || entry.Kind == document.Scalar {
			root = withText(withText(root, "labels"), "annotations")
		}
		for _, i := range slices.Backward(indexes) {
			a.mergeInto(i, deploy.Part{Root: root, Entry: entry})
		}
	}
}

// namedBy finds the one resource that a patch with no target is for.
func (a *accumulation) namedBy(patch *deploy.Object, entry *document.Node) (indexes []int) {
	wanted := idOf(patch.Root)
	for i := range a.resources {
		if a.resources[i].hasID(func(had id) bool { return had == wanted }) {
			indexes = append(indexes, i)
		}
	}
	var fault deploy.Fault
	switch {
	case len(indexes) == 1:
		return indexes
	case indexes == nil && a.Partial:
		if len(a.Faults) > 0 {
			a.leavePatch(entry, patch.Root)
		}
		return nil
	case indexes == nil:
		fault = a.noSuchObject(patch.Place(), wanted, "the patch is for "+patch.String()+", which is not among the resources")
	default:
		fault = deploy.Fault{At: patch.Place(), Problem: "several objects have the current or original name " + patch.String(), Remedy: "give the patch a target"}
	}
	fault.Via = append(fault.Via, deploy.At(entry))
	a.Fail(fault)
	a.leavePatch(entry, patch.Root)
	return nil
}

func (a *accumulation) mergeInto(i int, patch deploy.Part) {
	r, options := &a.resources[i], patch.Entry.Get("options")
	root, fault := mergeObject(r, patch.Root)
	if fault != nil {
		fault.Via = append(fault.Via, deploy.At(patch.Entry), r.Place())
		a.Fail(*fault)
		a.Leave(fault.At, r.Parts[0], patch)
		a.Opaque = true
		return
	}
	if root == nil {
		a.Dropped = append(a.Dropped, r.With(r.Root, patch))
		a.resources = slices.Delete(a.resources, i, i+1)
		return
	}
	// kustomize keeps its notes in the annotations, so they go with them.
	if annotations := patch.Root.At("metadata", "annotations"); annotations != nil && annotations.IsAbsent() {
		*r = newResource(r.Object, r.entry)
	}
	kept := [][]string{{"apiVersion"}, {"metadata", "namespace"}}
	for option, path := range map[string][]string{"allowKindChange": {"kind"}, "allowNameChange": {"metadata", "name"}} {
		if options.Get(option).IsTrue() {
			r.remember()
		} else {
			kept = append(kept, path)
		}
	}
	for _, path := range kept {
		root = root.WithAt(path, r.Root.At(path...))
	}
	r.set(root, patch)
}

package kustomize

import (
	"cmp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// This file tells which objects an entry that fails may have been meant to change. No fix to those can be proved.

func (a *accumulation) leave(entry *document.Node, isMeant func(*resource) bool) {
	at := deploy.At(entry)
	for i := range a.resources {
		if r := &a.resources[i]; isMeant(r) {
			a.Leave(at, r.Parts[0])
		}
	}
}

func anyResource(*resource) bool { return true }

// leavePatch takes an entry of patches with those of its documents that could be read.
func (a *accumulation) leavePatch(entry *document.Node, roots ...*document.Node) {
	for _, root := range roots {
		a.Leave(deploy.At(entry), deploy.Part{Root: root})
	}
	switch target := entry.Get("target"); {
	case target.IsAbsent() && roots != nil:
		a.leave(entry, func(r *resource) bool { return slices.ContainsFunc(roots, r.mayBeNamedBy) })
	case target.IsAbsent() || refusedField(target) != nil:
		a.leave(entry, anyResource)
	default:
		a.leave(entry, selectorOf(target).targets)
	}
}

// mayBeNamedBy allows for a patch that lacks a kind or a name, and for a slip in either.
func (r *resource) mayBeNamedBy(patch *document.Node) bool {
	wanted := idOf(patch)
	mayMean := func(typed, name string) bool {
		return typed == "" || typed == name || names.IsMistakenFor(typed, name) || names.Close(typed, []string{name}) != ""
	}
	return r.hasID(func(had id) bool { return mayMean(wanted.kind, had.kind) && mayMean(wanted.name, had.name) })
}

// leaveReplacement is for its source and its targets. A gap is no failure, though it may hide the source.
func (a *accumulation) leaveReplacement(replacement *document.Node) {
	if len(a.Faults) == 0 {
		return
	}
	selects := []*document.Node{replacement.Get("source")}
	for _, target := range items(replacement, "targets") {
		selects = append(selects, cmp.Or(target.Get("select"), target))
	}
	for _, filter := range selects {
		if filter != nil {
			s := selectorOf(filter)
			a.leave(replacement, func(r *resource) bool { return r.hasID(s.takesID) })
		}
	}
}

// patchingFields are those of a kustomization that may change any field of an object.
var patchingFields = []string{"patches", "patchesStrategicMerge", "patchesJson6902", "components", "replacements"}

// leaveUnread is for such a field that is misspelt or is no list, and for a component among the resources.
func (a *accumulation) leaveUnread(n *node) {
	for key, content := range n.root.Pairs() {
		_, isKnown := kustomizationShape.of(key.Value)
		isMisspelt := !isKnown && slices.Contains(patchingFields, kustomizationShape.nearest(key))
		isNoList := slices.Contains(patchingFields, key.Value) && !content.Is(document.Sequence)
		if (isMisspelt || isNoList) && !content.IsAbsent() {
			a.leave(key, anyResource)
			a.Opaque = true
		}
	}
	for _, item := range items(n.root, "resources", "bases") {
		if to := n.byEntry[item].to; to != nil && to.isComponent() {
			a.leave(item, anyResource)
			a.Opaque = true
		}
	}
}

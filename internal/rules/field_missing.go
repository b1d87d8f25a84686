package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var fieldMissing = &Rule{
	Name:    "field-missing",
	Summary: "A built object without a required field, or whose labels do not match its selector",
	Why: "A base or a patch is allowed to be incomplete, so only the final object shows what is missing. For example, a patch " +
		"with a misspelled container name adds a container with no image.",
	Cases: []*Case{requiredField, unselectedPods},
	Silent: "A required field, unless a chart renders the object, or Flux or Argo CD is known to apply it. An object with more than " +
		"two missing fields. A build that a plugin may change. Kinds that are not [known](kinds.md). An object that has only " +
		"metadata, or is marked as a partial apply. An object with an unknown key, which is the likely cause.",
	Example: Example{Bad: sampleWorkload("oven"), Good: sampleWorkload("kiln")},
	Build:   checkFieldMissing,
}

var (
	requiredField = &Case{
		Severity: Error, When: "a missing required field",
		Headline:    "{lacks} {fields}",
		Consequence: "the API server rejects it",
		Remedy:      "{advice}",
	}
	unselectedPods = &Case{
		Severity: Error, When: "a label in a workload's selector that is missing from its pod template, or has a different value there",
		Headline:    "selects a label that the pod template does not have",
		Consequence: "the API server rejects it",
		Remedy:      "set the same label and value in the pod template's metadata",
	}
)

func sampleWorkload(label string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app\nspec:\n  selector:\n    matchLabels: {app: kiln}\n" +
		"  template:\n    metadata:\n      labels: {app: " + label + "}\n    spec:\n      containers: [{name: app, image: kiln}]\n"
}

// maxForgotten is the most fields that a slip leaves out. An object that lacks more is a fragment, which something unseen completes.
const maxForgotten = 2

func checkFieldMissing(b *deploy.Build) (all []Built) {
	if b.Release != nil || b.Output().Opaque || skipsValidation(b) {
		return nil
	}
	for _, o := range b.Output().Objects {
		shape := b.Repository().CRDs.Shape(o.Group(), path.Base(o.APIVersion()), o.Kind())
		if !shape.Known() || isPartialApply(o.Root) {
			continue
		}
		var s shortfall
		s.walk(o.Root, o.Root, shape)
		mayBeCompleted := s.missing > maxForgotten || (s.missing > 0 && !b.IsLive())
		if s.hasDroppedKey || mayBeCompleted {
			continue
		}
		for _, found := range append(s.found, unselected(o, shape)...) {
			found.Via = deploy.Delivery{Build: b, Object: o}.Via()
			all = append(all, found)
		}
	}
	return all
}

// skipsValidation reports whether an Application has the option with which Argo CD applies parts of objects.
func skipsValidation(b *deploy.Build) bool {
	if b.Declaration == nil {
		return false
	}
	spec := cmp.Or(b.Declaration.Root.At("spec", "template", "spec"), b.Declaration.Root.Get("spec"))
	return slices.Contains(spec.At("syncPolicy", "syncOptions").Texts(), "Validate=false")
}

// isPartialApply reports whether an object may be meant to change some fields of one that exists.
func isPartialApply(root *document.Node) bool {
	for key, setting := range root.At("metadata", "annotations").Pairs() {
		isArgos := key.Value == "argocd.argoproj.io/sync-options" && text.ContainsAny(setting.Value, "ServerSideApply=true", "Validate=false")
		if isArgos || key.Value == "kustomize.toolkit.fluxcd.io/ssa" {
			return true
		}
	}
	for key := range root.Pairs() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata"}, key.Value) {
			return false
		}
	}
	return true
}

// shortfall is what one object lacks.
type shortfall struct {
	found         []Built
	missing       int
	hasDroppedKey bool
}

// walk looks at a node and all in it. at is its key, or itself where it has none.
func (s *shortfall) walk(n, at *document.Node, shape schema.Shape) {
	if !shape.Known() || n.Templated {
		return
	}
	for _, item := range n.Items() {
		s.walk(item, item, shape.Item())
	}
	if n.Kind != document.Mapping {
		return
	}
	for key, entry := range n.Pairs() {
		s.hasDroppedKey = s.hasDroppedKey || (shape.Drops(key.Value) && key.Value != "sops")
		s.walk(entry, key, shape.Key(key.Value))
	}
	missing := slices.DeleteFunc(slices.Clone(shape.Required()), func(name string) bool { return n.Get(name) != nil })
	if len(missing) == 0 {
		return
	}
	s.missing += len(missing)
	words := Words{"fields": strings.Join(missing, " and no "), "lacks": "has no", "advice": "add what is missing"}
	// An item, or the object, starts at the same place as its first key.
	if at == n && len(n.Children) > 0 {
		at, words["lacks"] = n.Children[0], "belongs to an entry that has no"
	}
	if shape.Name() == "Container" && missing[0] == "image" {
		words["advice"] = "add it; if this is a patch, use the name of a container in the base"
	}
	s.found = append(s.found, Built{Case: requiredField, At: deploy.At(at), Words: words, Basis: words["fields"]})
}

// unselected finds the first label by which a workload's selector misses its own pods.
func unselected(o *deploy.Object, shape schema.Shape) []Built {
	if !shape.IsBuiltin() || o.Group() != "apps" || o.Root.At("spec", "template") == nil {
		return nil
	}
	labels := o.Root.At("spec", "template", "metadata", "labels")
	isKnown := true
	for _, n := range []*document.Node{o.Root.At("spec", "selector"), labels} {
		if n != nil {
			n.Walk(func(n *document.Node) bool {
				isKnown = isKnown && deploy.IsKnown(n)
				return isKnown
			})
		}
	}
	for key, wanted := range o.Root.At("spec", "selector", "matchLabels").Pairs() {
		if isKnown && wanted.Type != document.Null && (labels.Get(key.Value) == nil || labels.Get(key.Value).Text() != wanted.Text()) {
			return []Built{{Case: unselectedPods, At: deploy.At(key)}}
		}
	}
	return nil
}

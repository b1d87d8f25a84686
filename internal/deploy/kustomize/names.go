package kustomize

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// followNames gives each reference to a former name the object's present one.
func (a *accumulation) followNames() {
	byFormerName := map[string][]resource{}
	moved := map[string]map[string]bool{}
	for _, r := range a.resources {
		first := r.original().namespace
		if moved[first] == nil {
			moved[first] = map[string]bool{}
		}
		moved[first][r.id.namespace] = true
		for i, had := range r.former {
			if !slices.ContainsFunc(r.former[:i], func(earlier id) bool { return earlier.name == had.name }) {
				byFormerName[had.name] = append(byFormerName[had.name], r)
			}
		}
	}
	v := &visit{in: a, update: update{purpose: "follow a reference", kinds: anyKind}}
	for i := range a.resources {
		r := &a.resources[i]
		root := r.Root
		v.of, v.change = r, referrer{r, v, byFormerName, moved}.follow
		for _, spec := range a.config.referencesIn(r.original().gvk) {
			v.fieldSpec = spec
			root = v.from(root)
		}
		r.set(root)
	}
}

// referrer is an object with one of its fields that name others.
type referrer struct {
	*resource
	field        *visit
	byFormerName map[string][]resource
	// moved has the present namespaces of the objects that were first in one.
	moved map[string]map[string]bool
}

// follow takes a name, a mapping with a name and perhaps a namespace, or a list of either.
func (r referrer) follow(n *document.Node) *document.Node {
	switch {
	case n.IsAbsent():
	case n.Kind == document.Sequence:
		return n.MapChildren(func(_ int, item *document.Node) *document.Node {
			if item.Kind == document.Sequence {
				r.field.misfit(nil, item, "a name")
				return item
			}
			return r.follow(item)
		})
	case n.Kind == document.Scalar:
		if meant := r.meantBy(n, nil); meant != nil {
			return renamed(n, meant)
		}
	case n.Key("name") == nil:
		r.field.misfit(nil, n, "a name, or a mapping with one")
	default:
		if meant := r.meantBy(n.Get("name"), n.Get("namespace")); meant != nil {
			n = n.With("name", renamed(n.Get("name"), meant))
			if namespace := meant.Root.At("metadata", "namespace"); namespace.Text() != "" {
				n = n.With("namespace", setTo(namespace)(n.Get("namespace")))
			}
		}
	}
	return n
}

func renamed(name *document.Node, meant *resource) *document.Node {
	if name.Value == meant.id.name {
		return name
	}
	return name.Rewritten(meant.id.name, document.String)
}

// meantBy picks among the objects that had a name. Of several, it takes the one that got the referrer's own affixes.
func (r referrer) meantBy(name, namespace *document.Node) *resource {
	candidates := where(r.byFormerName[name.Text()], r.mayMean)
	if namespace != nil {
		original := where(candidates, func(c resource) bool { return c.original().namespace == namespace.Text() })
		// kustomize takes it for a present namespace only if no object that the referrer sees was first in it.
		now := r.moved[namespace.Text()]
		if wasUsed := now[r.id.namespace] || (now != nil && r.id.namespace == noNamespace); original == nil && !wasUsed {
			original = where(candidates, func(c resource) bool { return c.id.namespace == namespace.Text() })
		}
		candidates = original
	}
	for _, mayBeEmpty := range []bool{true, false} {
		if len(candidates) > 1 {
			candidates = where(candidates, func(c resource) bool {
				return endAlike(c.prefixes, r.prefixes, mayBeEmpty) && endAlike(c.suffixes, r.suffixes, mayBeEmpty)
			})
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	if i := slices.IndexFunc(candidates, func(c resource) bool { return c.id.name != candidates[0].id.name }); i >= 0 {
		r.field.in.Fail(deploy.Fault{
			At: deploy.At(name), Via: []deploy.Place{candidates[0].Place(), candidates[i].Place()},
			Problem: "several objects originally had this name, so kustomize cannot tell which is meant", Remedy: "use the current name of one of them",
		})
	}
	return &candidates[0]
}

func (r referrer) mayMean(other resource) bool {
	wasOf := func(kind gvk) bool {
		return slices.ContainsFunc(other.former, func(had id) bool { return kind.takes(had.gvk) })
	}
	if role := r.Root.Get("roleRef"); strings.HasSuffix(r.field.path, "roleRef/name") && role.Get("apiGroup") != nil {
		if !wasOf(gvk{group: role.Get("apiGroup").Text(), kind: role.Get("kind").Text()}) {
			return false
		}
	}
	isNear := r.id.namespace == noNamespace || other.id.namespace == noNamespace || other.id.namespace == r.id.namespace
	return wasOf(r.field.referred) && (isNear || (other.id.kind == "ServiceAccount" && r.bindsAccountIn(other.Namespace())))
}

func (r referrer) bindsAccountIn(namespace string) bool {
	return r.id.kind == "RoleBinding" && slices.ContainsFunc(r.Root.Get("subjects").Items(), func(subject *document.Node) bool {
		return subject.Get("kind").Text() == "ServiceAccount" && subject.Get("namespace").Text() == namespace
	})
}

// endAlike reports whether the shorter of two lists ends the longer.
func endAlike(a, b []string, mayBeEmpty bool) bool {
	shorter := min(len(a), len(b))
	if shorter == 0 {
		return mayBeEmpty || len(a) == len(b)
	}
	return slices.Equal(a[len(a)-shorter:], b[len(b)-shorter:])
}

func where[T any](all []T, keep func(T) bool) (kept []T) {
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

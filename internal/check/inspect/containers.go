package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// binding gives a variable or a file its value. That is traced only if it is asked for, since a chart's takes renders.
type binding struct {
	// name is * for all that a source may have besides its known keys, after any prefix.
	name, shown string
	// key is that of the entry, if it comes from one.
	key string
	// at is the line that gives it.
	at    *document.Node
	trace func() trace
}

const anyKey = "*"

// pod is a workload as a unit builds it.
type pod struct {
	*unit
	spec      *document.Node
	namespace string
}

// podOf also takes a custom resource that has a pod's template where a Deployment does. Its spec is nil for any other object.
func (u *unit) podOf(o *deploy.Object) pod {
	return pod{u, cmp.Or(o.PodSpec(), o.Root.At("spec", "template", "spec")), u.namespaceOf(o)}
}

func (p pod) containerNodes() []*document.Node {
	return slices.Concat(p.spec.Get("initContainers").Items(), p.spec.Get("containers").Items(), p.spec.Get("ephemeralContainers").Items())
}

func (u *unit) containers() (found []Container) {
	if release := u.unrenderedRelease(); release != nil {
		return u.unrendered(release)
	}
	for _, o := range u.objects() {
		p := u.podOf(o)
		if p.spec == nil || !u.takesObject(append(u.aliases(), nameOf(o), o.String())...) || !u.selects(o) {
			continue
		}
		for _, n := range p.containerNodes() {
			c := Container{Line: u.lineOf(deploy.At(n)), Units: u.described(), Object: nameOf(o), Namespace: p.namespace, Name: n.Get("name").Text()}
			c.Env, c.Files = u.report(p.environment(n).all), u.report(p.files(n))
			c.Gaps = u.doubts()
			if len(c.Env)+len(c.Files) > 0 || (u.Object != nil && u.Key == nil) {
				found = append(found, c)
			}
		}
	}
	return found
}

// aliases has the object that declares a release, which is all that a user may know its workloads by.
func (u *unit) aliases() []string {
	if u.Declaration == nil || (u.Release == nil && u.unrenderedRelease() == nil) {
		return nil
	}
	return []string{nameOf(u.Declaration)}
}

// doubts say why the build may differ from what is deployed.
func (u *unit) doubts() (doubts []string) {
	switch out := u.Output(); {
	case len(out.Faults) > 0:
		doubts = append(doubts, "the build fails: "+out.Faults[0].Problem)
	case u.Release != nil && u.Release.Open:
		doubts = append(doubts, "the release may get more values from outside this repository")
	case out.Opaque:
		doubts = append(doubts, "a plugin or a step that is not run here may change any value")
	}
	return doubts
}

// report traces the bindings that the query takes. Those for unknown keys count where no other has the key.
func (u *unit) report(bindings []binding) (values []Value) {
	isTaken := func(b binding) bool { return u.takesKey(b.name, path.Base(b.name), b.key) }
	isFound := u.Key == nil || slices.ContainsFunc(bindings, isTaken)
	for _, b := range bindings {
		mayHaveKey := !isFound && u.Object != nil && strings.HasSuffix(b.name, anyKey)
		if !isTaken(b) && !mayHaveKey {
			continue
		}
		if t := b.trace(); u.Cursor == nil || u.isAtCursor(b.at) || slices.ContainsFunc(t.links, u.isLinkAtCursor) {
			values = append(values, u.seal(t, b.shown))
		}
	}
	return values
}

// isLinkAtCursor counts the key before a value too.
func (s *session) isLinkAtCursor(l link) bool {
	if l.at.Path != s.Cursor.Path {
		return false
	}
	source := s.file(l.at.Path).source
	lineStart := strings.LastIndexByte(source[:min(l.at.Span.Start, len(source))], '\n') + 1
	if before := source[lineStart:min(l.at.Span.Start, len(source))]; !text.ContainsAny(before, "{", "[") {
		l.at.Span.Start = lineStart
	}
	return s.Cursor.isIn(l.at)
}

// isAtCursor reports whether a node has a key or a scalar there.
func (s *session) isAtCursor(n *document.Node) (is bool) {
	n.Walk(func(inner *document.Node) bool {
		is = is || (inner.Kind == document.Scalar && s.Cursor.isIn(deploy.At(inner)))
		return !is
	})
	return is
}

// bindings are in the order of their first definitions.
type bindings struct {
	all   []binding
	index map[string]int
}

// set lets a binding replace an earlier one of its name.
func (bs *bindings) set(b binding) {
	i, isKnown := bs.index[b.name]
	if !isKnown || strings.HasSuffix(b.name, anyKey) {
		if bs.index == nil {
			bs.index = map[string]int{}
		}
		b.trace, bs.index[b.name] = sync.OnceValue(b.trace), len(bs.all)
		bs.all = append(bs.all, b)
		return
	}
	own, old := b.trace, bs.all[i].trace
	b.trace = sync.OnceValue(func() trace { return own().over(old()) })
	bs.all[i] = b
}

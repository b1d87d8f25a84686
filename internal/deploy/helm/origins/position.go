package origins

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Position is where a rendering has a scalar.
type Position struct {
	Node *document.Node

	parent *document.Node
	object *deploy.Object
	// steps are the indexes of a child at each level. The children of a string are its YAML documents.
	steps []int
}

// positions visits each scalar value of an object until visit is false. It goes into the strings that enters takes.
func positions(o *deploy.Object, enters func(*document.Node) bool, visit func(Position) bool) {
	var walk func(n, parent *document.Node, steps []int) bool
	walk = func(n, parent *document.Node, steps []int) bool {
		children := n.Children
		if n.Kind == document.Scalar {
			if !visit(Position{n, parent, o, slices.Clip(steps)}) {
				return false
			}
			if enters(n) {
				children = documentsIn(n)
			}
		}
		for i, child := range children {
			isKey := n.Kind == document.Mapping && i%2 == 0
			if !isKey && !walk(child, n, append(slices.Clip(steps), i)) {
				return false
			}
		}
		return true
	}
	walk(o.Root, nil, nil)
}

// documentsIn leaves out a lone scalar, which would hold itself again.
func documentsIn(host *document.Node) []*document.Node {
	return slices.DeleteFunc(deploy.Embedded(host).Roots, func(root *document.Node) bool { return root.Kind == document.Scalar })
}

// Locate finds a node among those that the chart has printed. The YAML in strings is searched only in a declaration, which may be nil.
func (t *Tracer) Locate(n *document.Node, declaration *deploy.Object) (found Position, ok bool) {
	if n.Origin == nil {
		return found, false
	}
	source := n.Origin.Doc.Source
	for _, o := range t.objects {
		isOwn := o.Root.Origin.Doc.Source == source
		isHost := declaration != nil && declaration.Root.Origin != nil && o.Root.Origin.Doc.Source == declaration.Root.Origin.Doc.Source
		if ok || (!isOwn && !isHost) {
			continue
		}
		enters := func(host *document.Node) bool { return !isOwn && strings.Contains(host.Value, source) }
		positions(o, enters, func(at Position) bool {
			ok = at.Node.Span == n.Span && at.Node.Origin.Doc.Source == source
			found = at
			return !ok
		})
	}
	return found, ok
}

// in is what another rendering has at the position. It is nil if that has another shape there.
func (at Position) in(originals, objects []*deploy.Object) *document.Node {
	original := at.object.Root
	template := deploy.At(original).Path
	sameTemplate := func(all []*deploy.Object) []*deploy.Object {
		return slices.DeleteFunc(slices.Clone(all), func(o *deploy.Object) bool {
			return o.Kind() != at.object.Kind() || deploy.At(o.Root).Path != template
		})
	}
	peers, otherPeers := sameTemplate(originals), sameTemplate(objects)
	if len(peers) != len(otherPeers) {
		return nil
	}
	n := otherPeers[slices.Index(peers, at.object)].Root
	for _, i := range at.steps {
		if original.Kind == document.Scalar && n.Is(document.Scalar) {
			original, n = document.NewSequence(nil, documentsIn(original)...), document.NewSequence(nil, documentsIn(n)...)
		}
		switch {
		case original.Kind == document.Mapping:
			n = n.Get(original.Children[i-1].Value)
		case i < len(n.Items()) && len(n.Items()) == len(original.Children):
			n = n.Children[i]
		default:
			return nil
		}
		original = original.Children[i]
	}
	return n
}

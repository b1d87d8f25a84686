package sourcemap

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxCandidates bounds the renders that are spent on finding one value among its equals.
const maxCandidates = 8

// culprit is the key or the scalar of some values that an action has passed on whole.
type culprit struct {
	*document.Node
	// isCause tells one that is faulty by itself from one that the template misspells.
	isCause bool
}

// valueBehind finds the culprit of a finding, if it has one. A render with another in its place is the proof.
func (m *mapper) valueBehind(s sighting, r *release) *culprit {
	layers := slices.Concat(m.defaults(), r.layers)
	tries := maxCandidates
	renderWith := func(n, other *document.Node) *helm.Rendered {
		tries--
		var holding helm.Layers
		for _, layer := range m.defaults() {
			if part := partWith(n, layer.Root); part != nil {
				holding = helm.Layers{{Root: part}}
			}
		}
		values, _ := append(holding, r.layers...).With(n, other).Values() // they have been merged before
		return m.chart.As(r.Install).Render(s.in.Template, values)
	}
	faultyKey := ""
	if s.in.Origin(s.Span.Start).IsAction && s.isAtKey() {
		faultyKey = strings.Trim(s.Span.Of(s.in.Text), `"'`)
	}
	for _, layer := range slices.Backward(layers) {
		for isKey, n := range scalarsOf(layer.Root) {
			switch {
			case tries == 0:
				return nil
			case isKey && n.Value == faultyKey:
				renamed := "0" + n.Value
				if other := renderWith(n, document.NewString(renamed, n)); strings.Contains(other.Text, renamed) && s.isChangedIn(other, s.Span) {
					return &culprit{n, true}
				}
			case !isKey && s.mayBeIn(n):
				if s.isChangedIn(renderWith(n, standIn(n)), s.Reach) {
					return &culprit{n, isCause(n, s)}
				}
			}
		}
	}
	return nil
}

// partWith is a tree less the entries that do not lead to a node, or nil if none does. The chart fills in the others.
func partWith(n, tree *document.Node) *document.Node {
	for key, value := range tree.Pairs() {
		if key == n {
			return tree.WithChildren([]*document.Node{key, value})
		}
		if part := partWith(n, value); part != nil {
			return tree.WithChildren([]*document.Node{key, part})
		}
	}
	if tree == n || slices.ContainsFunc(tree.Items(), func(item *document.Node) bool { return partWith(n, item) != nil }) {
		return tree
	}
	return nil
}

// mayBeIn reports whether a scalar is the faulty value, or is the text that has it under base64.
func (s sighting) mayBeIn(n *document.Node) bool {
	return s.Reach.Len() > 0 && (s.IsAbout(n.Value) || s.IsAbout(n.Printed()) || strings.Trim(s.Reach.Of(s.in.Text), `"'`) == n.Value)
}

func (s sighting) isAtKey() bool { return text.Is(s.in.Text, s.Span.End, ":") }

// scalarsOf yields those of a tree that have a text, and whether each is a key.
func scalarsOf(root *document.Node) iter.Seq2[bool, *document.Node] {
	return func(yield func(bool, *document.Node) bool) {
		var visit func(n *document.Node, isKey bool) bool
		visit = func(n *document.Node, isKey bool) bool {
			for i, child := range n.Children {
				if !visit(child, n.Kind == document.Mapping && i%2 == 0) {
					return false
				}
			}
			return n.Text() == "" || yield(isKey, n)
		}
		visit(root, false)
	}
}

// standIn differs from a scalar, and has its type.
func standIn(scalar *document.Node) *document.Node {
	switch scalar.Type {
	case document.Number:
		return document.NewPlain("70707", scalar)
	case document.Boolean:
		return document.NewPlain(strconv.FormatBool(!scalar.IsTrue()), scalar)
	}
	return document.NewString("other", scalar)
}

// isChangedIn reports whether another render has lost a faulty part, and not the lines above it.
func (s sighting) isChangedIn(other *helm.Rendered, part text.Span) bool {
	line := strings.Count(s.in.Text[:part.Start], "\n")
	lines := strings.SplitAfterN(other.Text, "\n", line+1)
	faulty := s.in.Text[strings.LastIndexByte(s.in.Text[:part.Start], '\n')+1 : part.End]
	return other.Err == nil && len(lines) > line && !strings.HasPrefix(lines[line], faulty)
}

// isCause takes a type for the template's business, unless it prints a whole structure with its keys, as toYaml does.
func isCause(scalar *document.Node, s sighting) bool {
	if scalar.Type == document.String && !rules.Find(s.Key.Rule).IsOnTypes() {
		return true
	}
	action := s.in.Origin(s.Reach.Start)
	before := s.in.Origin(text.SkipBack(s.in.Text, s.Reach.Start, text.Spaces) - 1)
	return action.IsAction && action.File == before.File && action.Span == before.Span
}

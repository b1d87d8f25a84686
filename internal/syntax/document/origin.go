package document

import (
	"cmp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Origin is where a node comes from. A build puts the nodes of many documents in one tree, and each keeps its own.
type Origin struct {
	// Doc is the document that the node's Span refers to.
	Doc *Document
	// Locate carries a span of Doc to the file that has it.
	Locate func(text.Span) (path string, span text.Span)
	// Replaces is what stood in the node's place before a step of the build, if anything did.
	Replaces *Node
	// Via are the nodes that had a part in that step, such as a variable.
	Via []*Node
}

// Adopt gives all nodes of the document one origin.
func (d *Document) Adopt(locate func(text.Span) (path string, span text.Span)) {
	origin := &Origin{Doc: d, Locate: locate}
	var adopt func(*Node)
	adopt = func(n *Node) {
		n.Origin = origin
		for _, child := range n.Children {
			adopt(child)
		}
	}
	for _, root := range d.Roots {
		adopt(root)
	}
}

// Replacing is a copy of the node that remembers what it has taken the place of.
func (n *Node) Replacing(old *Node, via ...*Node) *Node {
	if n.Origin == nil || (old == nil && via == nil) {
		return n
	}
	copied, origin := *n, *n.Origin
	origin.Replaces, origin.Via = old, via
	copied.Origin = &origin
	return &copied
}

// IsRewritten reports whether a step has given a scalar another value or type than its source spells.
func (n *Node) IsRewritten() bool {
	if n.Origin == nil || n.Origin.Replaces == nil {
		return false
	}
	old := n.Origin.Replaces
	return old.Origin != nil && old.Origin.Doc == n.Origin.Doc && old.Span == n.Span
}

// Rewritten is a copy of a scalar with what a step makes of it.
func (n *Node) Rewritten(value string, t Type, via ...*Node) *Node {
	copied := *n
	copied.Value, copied.Type = value, t
	return copied.Replacing(n, via...)
}

// Spells reports whether a scalar has the value that the document has at its place.
func (d *Document) Spells(n *Node) bool {
	i, found := slices.BinarySearchFunc(d.Scalars, n.Span.Start, func(own *Node, at int) int { return cmp.Compare(own.Span.Start, at) })
	return found && d.Scalars[i].Value == n.Value && d.Scalars[i].Style == n.Style
}

// WithRoot is the document with a built tree in the place of its own.
func (d *Document) WithRoot(root *Node) *Document {
	return &Document{Source: d.Source, Format: d.Format, Roots: []*Node{root}, Scalars: d.Scalars}
}

package document

import (
	"iter"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Kind tells what a node is.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	Mapping
	Sequence
	Alias
)

// Type is what kubectl makes of a scalar.
type Type uint8

// The types of scalar.
const (
	String Type = iota
	Null
	Number
	Boolean
)

// Style is how a scalar is written.
type Style uint8

// The styles of scalar. Verbatim text, as in a certificate file, has no syntax at all.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Literal
	Folded
	Verbatim
)

// Node is a scalar, a collection or an alias.
type Node struct {
	Kind     Kind
	Type     Type
	Style    Style
	Anchored bool
	// Templated marks a node whose text, or whose place in the tree, another tool decides:
	// a Go template, or whatever gives a meaning to a tag such as !vault.
	Templated bool

	inFlow bool
	binary bool
	tagged bool
	indent int32 // of the enclosing block collection; -1 at the top
	// Branch numbers the arm of a template's if, with or range that holds the node; 0 outside any.
	Branch int32

	Value string
	// Span leaves out an anchor, a tag and the line break after a block. A collection has only a start.
	Span text.Span
	// Lead is the number of bytes before Span that hold a scalar's anchor and tag.
	Lead     int32
	Children []*Node // a mapping's keys and values alternate
	target   *Node
	// Origin is set once a build has read the node.
	Origin *Origin
}

// IsBlock reports whether the scalar has a | or > header.
func (n *Node) IsBlock() bool { return n.Style == Literal || n.Style == Folded }

// IsBinary reports whether the scalar is tagged !!binary, so that its value is not what the source spells.
func (n *Node) IsBinary() bool { return n.binary }

// IsMerge reports whether the node is the key "<<".
func (n *Node) IsMerge() bool { return n.Kind == Scalar && n.Style == Plain && n.Value == "<<" }

// Resolved is the node that an alias stands for, and any other node itself.
func (n *Node) Resolved() *Node {
	if n != nil && n.Kind == Alias {
		return n.target
	}
	return n
}

// Text is the value of a scalar, and empty for nil, null, a collection or templated text.
func (n *Node) Text() string {
	n = n.Resolved()
	if n == nil || n.Type == Null || n.Templated {
		return ""
	}
	return n.Value
}

// Items are the elements of a sequence, and nil for anything else.
func (n *Node) Items() []*Node {
	n = n.Resolved()
	if n == nil || n.Kind != Sequence {
		return nil
	}
	return n.Children
}

// Texts are the Text of each of Items.
func (n *Node) Texts() []string {
	texts := make([]string, len(n.Items()))
	for i, item := range n.Items() {
		texts[i] = item.Text()
	}
	return texts
}

// Pairs yields a mapping's own keys and values, and nothing for anything else.
func (n *Node) Pairs() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		mapping := n.Resolved()
		if mapping == nil || mapping.Kind != Mapping {
			return
		}
		for i := 0; i+1 < len(mapping.Children); i += 2 {
			if !yield(mapping.Children[i], mapping.Children[i+1]) {
				return
			}
		}
	}
}

// maxMerges bounds the mappings that one lookup visits, since merges can form bombs and cycles.
const maxMerges = 32

// Get is the value of a key, through aliases and merges, or nil. The last of two equal keys wins.
func (n *Node) Get(name string) *Node {
	budget := maxMerges
	return n.get(name, &budget).Resolved()
}

func (n *Node) get(name string, budget *int) *Node {
	var found, merged *Node
	for key, value := range n.Pairs() {
		if key.IsMerge() {
			merged = value
		} else if key.Text() == name {
			found = value
		}
	}
	if found != nil || merged == nil {
		return found
	}
	for _, from := range merged.MergeSources() {
		*budget--
		if *budget < 0 {
			return nil
		}
		found = from.get(name, budget)
		if found != nil {
			return found
		}
	}
	return nil
}

// MergeSources are the mappings that the value of a "<<" key brings in.
func (n *Node) MergeSources() []*Node {
	if n.Kind == Sequence {
		return n.Children
	}
	return []*Node{n}
}

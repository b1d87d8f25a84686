package document

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// A build shares subtrees among many objects, so nothing here changes a node. Each function takes nil for a node that is absent.

// NewString makes a scalar that stands where another node does. at may be nil.
func NewString(value string, at *Node) *Node {
	n := newAt(Scalar, at)
	n.Value, n.Style = value, DoubleQuoted
	return n
}

// NewPlain makes a scalar with the type that YAML gives its text.
func NewPlain(value string, at *Node) *Node {
	n := newAt(Scalar, at)
	n.Value = value
	n.Type = typeOf(n.plain())
	return n
}

// NewMapping makes an empty mapping.
func NewMapping(at *Node) *Node { return newAt(Mapping, at) }

// NewSequence makes a sequence.
func NewSequence(at *Node, items ...*Node) *Node {
	n := newAt(Sequence, at)
	n.Children = items
	return n
}

func newAt(kind Kind, at *Node) *Node {
	if at == nil {
		return &Node{Kind: kind}
	}
	return &Node{Kind: kind, Span: at.Span, Origin: at.Origin}
}

// IsAbsent reports whether a node is nil or null.
func (n *Node) IsAbsent() bool { return n == nil || (n.Kind == Scalar && n.Type == Null) }

// Is reports whether there is a node, and it is of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// At follows keys through mappings.
func (n *Node) At(keys ...string) *Node {
	for _, key := range keys {
		n = n.Get(key)
	}
	return n
}

// Key is the node that spells a key of a mapping's own, or nil.
func (n *Node) Key(name string) *Node {
	if i := n.indexOf(name); i >= 0 {
		return n.Children[i]
	}
	return nil
}

func (n *Node) indexOf(name string) int {
	if !n.Is(Mapping) {
		return -1
	}
	for i := len(n.Children) - 2; i >= 0; i -= 2 {
		if n.Children[i].Value == name {
			return i
		}
	}
	return -1
}

// WithChildren is a copy of a collection.
func (n *Node) WithChildren(children []*Node) *Node {
	copied := *n
	copied.Children = children
	return &copied
}

// With is a mapping with a value for a key, or without the key if the value is nil. Anything but a mapping counts as an empty one.
func (n *Node) With(name string, value *Node) *Node {
	i := n.indexOf(name)
	switch {
	case i >= 0 && value == nil:
		return n.WithChildren(slices.Concat(n.Children[:i], n.Children[i+2:]))
	case value == nil || (i >= 0 && n.Children[i+1] == value):
		return n
	case i >= 0:
		return n.WithEntry(n.Children[i], value)
	}
	return n.WithEntry(NewString(name, value), value)
}

// WithEntry is With for a key that has a place of its own.
func (n *Node) WithEntry(key, value *Node) *Node {
	if !n.Is(Mapping) {
		n = NewMapping(value)
	}
	i := n.indexOf(key.Value)
	if i < 0 {
		return n.WithChildren(append(slices.Clip(n.Children), key, value))
	}
	copied := n.WithChildren(slices.Clone(n.Children))
	copied.Children[i], copied.Children[i+1] = key, value
	return copied
}

// WithAt is With at the end of some keys.
func (n *Node) WithAt(keys []string, value *Node) *Node {
	if len(keys) > 1 {
		value = n.Get(keys[0]).WithAt(keys[1:], value)
	}
	return n.With(keys[0], value)
}

// MapChildren is a collection with each child changed. It is the node itself if none is.
func (n *Node) MapChildren(change func(index int, child *Node) *Node) *Node {
	mapped := n
	for i, child := range n.Children {
		changed := change(i, child)
		if changed == child {
			continue
		}
		if mapped == n {
			mapped = n.WithChildren(slices.Clone(n.Children))
		}
		mapped.Children[i] = changed
	}
	return mapped
}

// MapScalars is a tree with each scalar changed, keys too.
func (n *Node) MapScalars(change func(*Node) *Node) *Node {
	if n.Kind == Scalar {
		return change(n)
	}
	return n.MapChildren(func(_ int, child *Node) *Node { return child.MapScalars(change) })
}

// Walk visits a tree in order, keys too, and goes below a node only if visit says so.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// Expanded is the document's roots with their aliases and merges written out. ok is false past the limit of nodes, as for an alias in itself.
func (d *Document) Expanded() (roots []*Node, ok bool) {
	if len(d.aliases) == 0 && !slices.ContainsFunc(d.Scalars, (*Node).IsMerge) {
		return d.Roots, true
	}
	e := expansion{budget: maxNodes, entered: map[*Node]bool{}}
	for _, root := range d.Roots {
		roots = append(roots, e.expand(root))
	}
	return roots, e.budget >= 0
}

type expansion struct {
	budget  int
	entered map[*Node]bool
}

func (e *expansion) expand(n *Node) *Node {
	n = n.Resolved()
	e.budget--
	if e.entered[n] {
		e.budget = -1
	}
	if e.budget < 0 || n.Kind == Scalar {
		return n
	}
	e.entered[n] = true
	defer delete(e.entered, n)
	n = n.MapChildren(func(_ int, child *Node) *Node { return e.expand(child) })
	if key := n.Key("<<"); key == nil || !key.IsMerge() || e.budget < 0 {
		return n
	}
	return withMerges(n)
}

// withMerges keeps a mapping's own entries, and then the first of each key that its << bring in.
func withMerges(n *Node) *Node {
	var entries, sources []*Node
	taken := map[string]bool{}
	for key, value := range n.Pairs() {
		if key.IsMerge() {
			sources = append(sources, value.MergeSources()...)
		} else {
			entries, taken[key.Value] = append(entries, key, value), true
		}
	}
	for _, source := range sources {
		for key, value := range source.Pairs() {
			if !taken[key.Value] {
				entries, taken[key.Value] = append(entries, key, value), true
			}
		}
	}
	return n.WithChildren(entries)
}

var digestSeed = maphash.MakeSeed()

// Digest is the same for two trees that read alike, within one run of the program. It leaves out one node, which may be nil.
func (n *Node) Digest(except *Node) uint64 {
	sum := maphash.Comparable(digestSeed, shape{n.Kind, n.Type, n.Style, n.Templated, n.Origin != nil && n.Origin.Replaces != nil})
	if n.Value != "" {
		sum = combine(sum, maphash.String(digestSeed, n.Value))
	}
	for _, child := range n.Children {
		if child != except {
			sum = combine(sum, child.Digest(except))
		}
	}
	return sum
}

// combine depends on the order. It folds the two halves of a product, as wyhash does.
func combine(first, second uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(first^goldenRatio, second)
	return high ^ low
}

type shape struct {
	kind                     Kind
	t                        Type
	style                    Style
	isTemplated, hasReplaced bool
}

package schema

import (
	"slices"
	"strings"
)

// node is one step of one or more paths.
type node struct {
	Traits
	keys     map[string]*node
	globs    []glob
	items    map[int]*node // anyItem has [*]
	anywhere *node         // what follows **
	includes []*node
}

// glob is a key with a * in it. Letter case does not count, as in a file's extension.
type glob struct {
	prefix, suffix string
	*node
}

func (g glob) matches(key string) bool {
	rest := len(key) - len(g.suffix)
	return rest >= len(g.prefix) && strings.EqualFold(key[:len(g.prefix)], g.prefix) && strings.EqualFold(key[rest:], g.suffix)
}

// Type is what a place holds, and leads on to the places under it. The zero value knows nothing.
// Where several paths reach a place, the first to give a trait wins.
type Type struct {
	Traits
	// Shape is what the API server takes there.
	Shape    Shape
	nodes    []*node
	anywhere []*node // those that match at any depth from here
}

func (t *Type) add(n *node) {
	if n == nil {
		return
	}
	t.Traits = t.or(n.Traits)
	t.nodes = append(t.nodes, n)
	if n.anywhere != nil && !slices.Contains(t.anywhere, n.anywhere) {
		t.anywhere = append(slices.Clip(t.anywhere), n.anywhere)
	}
	for _, included := range n.includes {
		t.add(included)
	}
}

// below is what any place under t starts with.
func (t Type) below() Type { return Type{Traits: Traits{InValues: t.InValues}, anywhere: t.anywhere} }

// Key is the type of a mapping's entry.
func (t Type) Key(key string) Type {
	next := t.below()
	next.Shape = t.Shape.Key(key)
	for _, nodes := range [...][]*node{t.nodes, t.anywhere} {
		for _, n := range nodes {
			next.add(n.keys[key])
			for _, g := range n.globs {
				if g.matches(key) {
					next.add(g.node)
				}
			}
		}
	}
	return next
}

// Item is the type of a list's item.
func (t Type) Item(index int) Type {
	next := t.below()
	next.Shape = t.Shape.Item()
	for _, n := range t.nodes {
		next.add(n.items[index])
		next.add(n.items[anyItem])
	}
	return next
}

// Inner is the type of a document that the place holds as text. Paths go on through a string, and ** does not.
func (t Type) Inner(document Type) Type {
	var inner Type
	for _, n := range slices.Concat(t.nodes, document.nodes) {
		if !slices.Contains(inner.nodes, n) {
			inner.add(n)
		}
	}
	inner.Traits = inner.below().Traits
	return inner
}

// Known reports whether some path leads to or through the place.
func (t Type) Known() bool { return len(t.nodes) > 0 }

// ID is the same for two places that the same paths reach.
type ID struct {
	traits          Traits
	shape           Shape
	first           *node
	nodes, anywhere int
}

// ID identifies the type, for a map's key.
func (t Type) ID() ID {
	id := ID{traits: t.Traits, shape: t.Shape, nodes: len(t.nodes), anywhere: len(t.anywhere)}
	if t.Known() {
		id.first = t.nodes[0]
	}
	return id
}

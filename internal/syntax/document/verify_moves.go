package document

import (
	"reflect"
	"slices"
)

// VerifyMoves is Verify for moves: edited has their entries in the new places, and is otherwise this document.
func (d *Document) VerifyMoves(edited string, moves []Move) error {
	after, syntaxErr := Parse(edited, d.Format)
	if syntaxErr != nil || len(d.Roots) != 1 || !sameNodes([]*Node{withMoves(d.Roots[0], moves)}, after.Roots, nil) {
		return errChanged
	}
	was, err := d.asKubernetes()
	if err != nil {
		return errUnreadable
	}
	now, err := after.asKubernetes()
	if err != nil || !d.moveDecoded(was, moves) || !reflect.DeepEqual(was, now) {
		return errChanged
	}
	return nil
}

// withMoves copies a tree as the moves are to leave it.
func withMoves(n *Node, moves []Move) *Node {
	copied := *n
	copied.Children = nil
	for _, item := range n.Children {
		if n.Kind == Sequence {
			copied.Children = append(copied.Children, withMoves(item, moves))
		}
	}
	if n.Kind != Mapping {
		return &copied
	}
	for key, value := range n.Pairs() {
		var arriving []*Node
		value = withMoves(value, moves)
		for _, m := range moves {
			if m.To == key {
				value = &Node{Kind: Mapping, Children: m.entries()}
			} else if m.To == n && m.after() == key {
				arriving = m.entries()
			}
		}
		if !slices.ContainsFunc(moves, func(m Move) bool { return m.takes(key) }) {
			copied.Children = append(copied.Children, key, value)
		}
		copied.Children = append(copied.Children, arriving...)
	}
	return &copied
}

// entries are the keys and values that To gains.
func (m Move) entries() []*Node {
	first := slices.Index(m.From.Children, m.Keys[0])
	entries := m.From.Children[first : first+2*len(m.Keys)]
	if m.Under == "" {
		return entries
	}
	return []*Node{{Value: m.Under}, {Kind: Mapping, Children: entries}}
}

// moveDecoded makes the moves in what asKubernetes gave. It is false if one would overwrite something.
func (d *Document) moveDecoded(decoded any, moves []Move) bool {
	for _, m := range moves {
		from := decodedAt(decoded, pathTo(d.Roots[0], m.From))
		way := pathTo(d.Roots[0], m.To)
		var newKeys []string
		if m.To.Kind == Scalar {
			way, newKeys = way[:len(way)-1], []string{m.To.AsKey()}
		}
		if m.Under != "" {
			newKeys = append(newKeys, m.Under)
		}
		to := decodedAt(decoded, way)
		for _, key := range newKeys {
			if to == nil || to[key] != nil {
				return false
			}
			inner := map[string]any{}
			to[key], to = inner, inner
		}
		for _, key := range m.Keys {
			if _, taken := to[key.AsKey()]; taken || to == nil {
				return false
			}
			to[key.AsKey()] = from[key.AsKey()]
			delete(from, key.AsKey())
		}
	}
	return true
}

// decodedAt is the mapping at the end of a path from the first root, or nil.
func decodedAt(decoded any, path []*Node) map[string]any {
	parent := &Node{Kind: Sequence, Children: path[:1]}
	for _, n := range path {
		index := slices.Index(parent.Children, n)
		if items, isList := decoded.([]any); isList && index < len(items) {
			decoded = items[index]
		} else if entries, isMapping := decoded.(map[string]any); isMapping && index > 0 {
			decoded = entries[parent.Children[index-1].AsKey()]
		} else {
			return nil
		}
		parent = n
	}
	entries, _ := decoded.(map[string]any)
	return entries
}

package document

import "iter"

// Leaves yields the scalars that are no keys. Each has the indexes that lead to it from the roots, which the next one overwrites.
func (d *Document) Leaves() iter.Seq2[*Node, []int] {
	return func(yield func(*Node, []int) bool) {
		eachLeaf(&Node{Kind: Sequence, Children: d.Roots}, nil, yield)
	}
}

func eachLeaf(n *Node, path []int, yield func(*Node, []int) bool) bool {
	if n.Kind == Scalar {
		return yield(n, path)
	}
	for i, child := range n.Children {
		isKey := n.Kind == Mapping && i%2 == 0
		if !isKey && !eachLeaf(child, append(path, i), yield) {
			return false
		}
	}
	return true
}

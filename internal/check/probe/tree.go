package probe

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// nodeAt is nil if the tree has no such path.
func nodeAt(tree *document.Document, path []int) *document.Node {
	n := &document.Node{Kind: document.Sequence, Children: tree.Roots}
	for _, i := range path {
		if i >= len(n.Children) {
			return nil
		}
		n = n.Children[i]
	}
	return n
}

// keyOf is the key of the node at a path, and empty for an item.
func keyOf(tree *document.Document, path []int) string {
	last := len(path) - 1
	if parent := nodeAt(tree, path[:last]); parent.Kind == document.Mapping {
		return parent.Children[path[last]-1].Text()
	}
	return ""
}

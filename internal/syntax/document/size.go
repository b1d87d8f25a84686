package document

import "strings"

// MaxRenderedNodes bounds the trees that are made of one template's output, with all that is embedded in it.
// A chart can print far more than it holds, and a node takes some 700 bytes on its way through a check.
const MaxRenderedNodes = 200_000

// maxNodes does the same for any one document. The largest CRDs have a fifth of it.
const maxNodes = 500_000

// ErrTooLarge is what Parse says of a document past that limit.
var ErrTooLarge = &SyntaxError{Reason: "a document exceeds the limit of 500,000 nodes"}

// CountNodes estimates the nodes of YAML or JSON from above, without parsing it.
func CountNodes(source string) int {
	nodes := 1 + 2*strings.Count(source, ":") + 2*strings.Count(source, "?")
	for _, mark := range []string{",", "- ", "-\n", "-\r", "-\t", "[", "{"} {
		nodes += strings.Count(source, mark)
	}
	return nodes
}

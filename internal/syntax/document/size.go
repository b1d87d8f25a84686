package document

import "strings"

// MaxRenderedNodes bounds the trees that are made of one template's output, with all that is embedded in it.
// A chart can print far more than it holds, and a node takes some 700 bytes on its way through a check.
const MaxRenderedNodes = 200_000

// CountNodes estimates the nodes of YAML or JSON from above, without parsing it.
func CountNodes(source string) int {
	nodes := 1 + 2*strings.Count(source, ":") + 2*strings.Count(source, "?")
	for _, mark := range []string{",", "- ", "-\n", "-\r", "-\t", "[", "{"} {
		nodes += strings.Count(source, mark)
	}
	return nodes
}

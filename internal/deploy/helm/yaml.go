package helm

import (
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// What one node costs a YAML decoder or encoder.
const (
	yamlNodeSteps = 12
	yamlNodeBytes = 256
)

// decodeYAML decodes as Helm does, once the budget has paid for the document with its aliases written out.
func decodeYAML(source string, into datum, b *budget) error {
	payForDecoding(source, b)
	if values, isMap := into.(*Values); isMap {
		if plain := decodePlain(source); plain != nil {
			*values = plain
			return nil
		}
	}
	if hasAlias(source) {
		var root yamlv3.Node
		err := yamlv3.Unmarshal([]byte(source), &root)
		if err != nil {
			return err
		}
		payForExpanding(&root, 0, b)
	}
	return yaml.Unmarshal([]byte(source), into)
}

// decodePlain is several times faster than Helm's library. It gives nil unless a text is a mapping that leaves no doubt.
func decodePlain(source string) Values {
	doc := document.ParsePlain(source)
	if doc == nil || len(doc.Roots) != 1 {
		return nil
	}
	isPlain := true
	doc.Roots[0].Walk(func(n *document.Node) bool {
		for i, child := range n.Children {
			isKey := n.Kind == document.Mapping && i%2 == 0
			isPlain = isPlain && (!isKey || (child.Type == document.String && !child.IsMerge()))
		}
		isPlain = isPlain && n.Kind != document.Alias && (n.Type != document.Number || plainNumber().MatchString(n.Value))
		return isPlain
	})
	if !isPlain {
		return nil
	}
	values, _ := doc.Roots[0].Data().(Values)
	return values
}

var plainNumber = text.Pattern(`^(0|-?[1-9]\d{0,14})(\.\d{1,6})?$`)

func payForDecoding(source string, b *budget) {
	nodes := document.CountNodes(source)
	b.allocate(times(nodes, yamlNodeBytes) + 4*len(source))
	b.step(times(nodes+4, yamlNodeSteps))
}

// hasAlias reports whether some name follows both an ampersand and a star.
func hasAlias(source string) bool {
	anchors := map[string]bool{}
	for at := range text.Occurrences(source, "&") {
		anchors[anchorName(source[at+1:])] = true
	}
	delete(anchors, "")
	for at := range text.Occurrences(source, "*") {
		if anchors[anchorName(source[at+1:])] {
			return true
		}
	}
	return false
}

func anchorName(s string) string {
	end := 0
	for end < len(s) && text.Alphanumeric(s[end:end+1], "_-") {
		end++
	}
	return s[:end]
}

func payForExpanding(node *yamlv3.Node, depth int, b *budget) {
	b.allowValueDepth(depth)
	b.allocate(yamlNodeBytes + 8*len(node.Value))
	if node.Alias != nil {
		payForExpanding(node.Alias, depth+1, b)
	}
	for _, child := range node.Content {
		payForExpanding(child, depth+1, b)
	}
}

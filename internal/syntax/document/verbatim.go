package document

import (
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func verbatim(source string, start, end int) *Node {
	return &Node{Style: Verbatim, Value: source[start:end], Span: text.Span{Start: start, End: end}}
}

func parseRaw(source string) *Document {
	whole := []*Node{verbatim(source, 0, len(source))}
	return &Document{Source: source, Format: Raw, Roots: whole, Scalars: whole}
}

// parseEnv reads a kustomize envs file as one mapping. Like kustomize it drops a leading BOM,
// indentation and the line ending, and keeps all else after the first "=".
func parseEnv(source string) *Document {
	root := &Node{Kind: Mapping}
	at := len(source) - len(strings.TrimPrefix(source, text.BOM))
	for line := range strings.Lines(source[at:]) {
		entry := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		end := at + len(entry)
		at += len(line)
		entry = strings.TrimLeftFunc(entry, unicode.IsSpace)
		if entry == "" || entry[0] == '#' {
			continue
		}
		key, value, assigned := strings.Cut(entry, "=")
		start := end - len(entry)
		valueNode := verbatim(source, end-len(value), end)
		if !assigned {
			valueNode.Type = Null
		}
		root.Children = append(root.Children, verbatim(source, start, start+len(key)), valueNode)
	}
	return &Document{Source: source, Format: Env, Roots: []*Node{root}, Scalars: root.Children}
}

package kube

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
)

// Path leads from an object, or from the top of a document, to a field. nil is the empty path.
type Path struct {
	parent *Path
	key    string         // for a list item, the key that a kustomize literal sets
	index  int            // of item
	item   *document.Node // set for a step into a sequence
}

// Key is the path one key further.
func (p *Path) Key(key string) *Path { return &Path{parent: p, key: key} }

// String writes the path as in data["ca.crt"] or webhooks[0].clientConfig.
func (p *Path) String() string {
	return p.write(func(step *Path) string { return strconv.Itoa(step.index) })
}

// Stable writes the path with the names of list items for their numbers, so that it survives a new item.
func (p *Path) Stable() string {
	return p.write(func(step *Path) string { return cmp.Or(step.key, step.item.Get("name").Text()) })
}

// longestPath keeps a hostile document from giving each of many findings a huge path.
const longestPath = 64

func (p *Path) write(item func(*Path) string) string {
	var path string
	for steps := 0; p != nil && steps < longestPath; p, steps = p.parent, steps+1 {
		switch {
		case p.item != nil:
			path = "[" + item(p) + "]" + path
		case p.key == "" || strings.ContainsFunc(p.key, needsQuotes):
			path = "[" + strconv.Quote(p.key) + "]" + path
		default:
			path = "." + p.key + path
		}
	}
	return strings.TrimPrefix(path, ".")
}

func needsQuotes(r rune) bool {
	return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

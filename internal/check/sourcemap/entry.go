package sourcemap

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/reads"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// entry is a key of some values.
type entry struct {
	key, value, within *document.Node
	// path leads to it, with the indexes of items.
	path []string
	// above has what the chart reads of each mapping or list on the way, and read what it reads of this.
	above []reads.Key
	read  reads.Key
}

func (e entry) String() string { return spell(e.path) }

// spell writes the path of a release's value as --set does, without the keys that may be secrets themselves.
func spell(path []string) string {
	var spelt strings.Builder
	for i, step := range path {
		isUnderSecret := slices.ContainsFunc(path[:i], names.MayBeSecret)
		mayBeToken := isUnderSecret && (names.ListsSecrets(path[i-1]) || strings.ContainsAny(step, text.Digits))
		switch {
		case isIndex(step):
			spelt.WriteString("[" + step + "]")
		case mayBeToken || names.HasToken(step) || strings.ContainsAny(step, " :=@"):
			spelt.WriteString(".…")
		default:
			spelt.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(spelt.String(), ".")
}

// walk visits the entries of a tree, and goes below one only if visit says so.
func (e entry) walk(visit func(entry) bool) {
	below := func(key, value *document.Node, name string) entry {
		return entry{key, value, e.value, append(slices.Clip(e.path), name), append(slices.Clip(e.above), e.read), e.read.Below(name)}
	}
	for key, value := range e.value.Pairs() {
		if next := below(key, value, key.AsKey()); visit(next) {
			next.walk(visit)
		}
	}
	for i, item := range e.value.Items() {
		if next := below(item, item, strconv.Itoa(i)); visit(next) {
			next.walk(visit)
		}
	}
}

func (e entry) isItem() bool { return e.key == e.value }

// isIndex takes a longer number for a key, which may be a PIN.
func isIndex(step string) bool {
	return step != "" && len(step) < 4 && strings.Trim(step, text.Digits) == ""
}

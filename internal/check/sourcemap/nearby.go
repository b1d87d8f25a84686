package sourcemap

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/reads"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// remedyFor names the key that the chart does read, if one is near: by its spelling, or one or two levels away.
func remedyFor(e entry) string {
	depth := len(e.path) - 1
	name, siblings := e.path[depth], e.above[depth]
	at := func(depth int, more ...string) string {
		return spell(slices.Concat(e.path[:depth], more))
	}
	unset := slices.DeleteFunc(siblings.Names(), func(other string) bool { return e.within.Key(other) != nil })
	if near := nearName(name, unset); near != "" {
		return "rename it to " + near + ", or remove it"
	}
	// Such a name stands in many mappings, and means another thing in each.
	isCommon := slices.Contains([]string{"enabled", "create", "name", "type"}, name)
	for up := depth - 1; up >= max(depth-2, 0) && !isCommon; up-- {
		if slices.Contains(e.above[up].Names(), name) && name != e.path[up] {
			return "move it to " + at(up, name) + ", or remove it"
		}
	}
	if holders := holdersOf(name, siblings); len(holders) == 1 && !isCommon {
		return "move it to " + at(depth, holders[0], name) + ", or remove it"
	}
	fitsAbove := e.value.Is(document.Mapping)
	for key := range e.value.Pairs() {
		fitsAbove = fitsAbove && slices.Contains(siblings.Names(), key.Value)
	}
	if fitsAbove {
		return "move its entries one level up, or remove it"
	}
	return "remove it, or look up its name in the chart's values.yaml"
}

func nearName(name string, read []string) string {
	for _, other := range read {
		if names.Fold(other) == names.Fold(name) {
			return other
		}
	}
	if near := names.Misspelt(name, read); near != "" {
		return near
	}
	return names.Close(name, read)
}

// holdersOf lists the entries of a mapping that have a name among their own.
func holdersOf(name string, mapping reads.Key) []string {
	return slices.DeleteFunc(mapping.Names(), func(holder string) bool { return !slices.Contains(mapping.Below(holder).Names(), name) })
}

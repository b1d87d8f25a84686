package schema

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed builtin.txt
var builtInText string

// section describes one kind, perhaps under a condition.
type section struct {
	group       string
	name, value string // of the condition
	root        *node
}

type traitTable struct {
	kinds  map[string][]section // those with a condition come first
	shared map[string]*node
}

var builtIn = sync.OnceValue(func() *traitTable {
	t := &traitTable{kinds: map[string][]section{}}
	var root *node
	for line := range strings.Lines(builtInText) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] == "#":
		case line[0] != ' ':
			root = t.addHeading(fields)
		default:
			t.addRow(root, fields)
		}
	}
	return t
})

func (t *traitTable) addHeading(fields []string) *node {
	if fields[0][0] == '@' {
		return child(&t.shared, fields[0])
	}
	s := section{group: strings.TrimSuffix(fields[0], ":"), root: &node{}}
	if s.group == "core" {
		s.group = ""
	}
	kinds := fields[1:]
	if last := len(kinds) - 1; strings.Contains(kinds[last], "=") {
		s.name, s.value, _ = strings.Cut(kinds[last], "=")
		kinds = kinds[:last]
	}
	for _, kind := range kinds {
		if s.name != "" {
			t.kinds[kind] = slices.Insert(t.kinds[kind], 0, s)
		} else {
			t.kinds[kind] = append(t.kinds[kind], s)
		}
	}
	return s.root
}

func (t *traitTable) addRow(root *node, fields []string) {
	place := root.reach(fields[0])
	for _, word := range fields[1:] {
		traits, known := words[word]
		switch {
		case word[0] == '@':
			place.includes = append(place.includes, child(&t.shared, word))
		case known:
			place.Traits = place.or(traits)
		default:
			panic("builtin.txt has the unknown word " + word)
		}
	}
}

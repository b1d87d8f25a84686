package reads

import (
	"maps"
	"slices"
	"strings"
)

// thing is one value that an expression may have.
type thing struct {
	id   int
	kind kind
	// text is that of a word. It has anyName for each part that is not known.
	text string

	// An input has the children that have been reached. A section is all the values of a chart.
	children           map[string]*thing
	depth              int
	isWhole, isSection bool
	defaults, guards   []Site
	// wholeBut has, for each call of omit whose result is lost track of, the entries that it leaves out.
	wholeBut [][]string

	// A collection has fields, under anyName too, and also those of what was merged into it.
	fields map[string]set
	merged set
	// isPartial says that any other field is opaque.
	isPartial bool
	// One that omit makes also has those of ofOmit, but for some names.
	omitted []string
	ofOmit  set
	// escapedIn is the last pass that has marked all in it.
	escapedIn int
}

type kind uint8

const (
	// opaque holds no input, or only ones that are whole already.
	opaque kind = iota
	word
	input
	// collection is all the maps or lists that one call makes.
	collection
)

// anyName stands for a key, an index or a part of a word that is not known.
const anyName = "\x00"

// set is in the order of the ids.
type set []*thing

func (a *analysis) union(sets ...set) set {
	all := slices.Concat(sets...)
	a.steps += len(all)
	slices.SortFunc(all, func(x, y *thing) int { return x.id - y.id })
	all = slices.Compact(all)
	words := 0
	for _, t := range all {
		if t.kind == word {
			words++
		}
	}
	// Words say nothing more once there are many, and so a loop that makes them ends.
	if words > maxWords || (words > 0 && slices.Contains(all, a.tooMany)) {
		return a.union(slices.DeleteFunc(all, func(t *thing) bool { return t.kind == word }), set{a.tooMany})
	}
	return all
}

// grown is a set that outlives a pass, with more things.
func (a *analysis) grown(old, more set) set {
	all := a.union(old, more)
	a.hasGrown = a.hasGrown || !slices.Equal(all, old)
	return all
}

func (a *analysis) newThing(k kind) *thing {
	a.things++
	a.steps += thingSteps
	return &thing{id: a.things, kind: k}
}

// thingSteps bounds the memory too.
const thingSteps = 40

func (a *analysis) word(text string) set {
	if len(text) > maxWord || (text != "" && strings.Trim(text, anyName) == "") {
		return a.unknown
	}
	if a.words[text] == nil {
		a.words[text] = a.newThing(word)
		a.words[text].text = text
	}
	return set{a.words[text]}
}

// partial is a collection that has opaque fields besides those given.
func (a *analysis) partial(fields map[string]set) set {
	t := a.newThing(collection)
	t.fields, t.isPartial = fields, true
	return set{t}
}

func (a *analysis) child(t *thing, name string) *thing {
	if t.children == nil {
		t.children = map[string]*thing{}
	}
	if t.children[name] == nil {
		t.children[name] = a.newThing(input)
		t.children[name].depth = t.depth + 1
	}
	return t.children[name]
}

// field is an entry or an item of each thing.
func (a *analysis) field(things set, name string) set {
	var found []set
	seen := map[*thing]bool{}
	for queue := slices.Clone(things); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		a.steps++
		switch {
		case seen[t]:
		case t.kind == input && t.depth < maxKey:
			found = append(found, set{a.child(t, name)})
		case t.kind != collection:
			t.isWhole = true
			found = append(found, a.unknown)
		case name == anyName:
			found, queue = slices.AppendSeq(found, maps.Values(t.fields)), slices.Concat(queue, t.merged, t.ofOmit)
		default:
			found, queue = append(found, t.fields[name], t.fields[anyName]), append(queue, t.merged...)
			if !slices.Contains(t.omitted, name) {
				queue = append(queue, t.ofOmit...)
			}
		}
		if t.isPartial && t.fields[name] == nil {
			found = append(found, a.unknown)
		}
		seen[t] = true
	}
	return a.union(found...)
}

// namesOf are the keys that some things may spell.
func namesOf(things set) (names []string) {
	for _, t := range things {
		if t.kind != word || strings.Contains(t.text, anyName) {
			return []string{anyName}
		}
		names = append(names, t.text)
	}
	return names
}

// index is field for a name that is worked out.
func (a *analysis) index(things, key set) (found set) {
	for _, name := range namesOf(key) {
		found = a.union(found, a.field(things, name))
	}
	return found
}

// store puts values in each collection. Where they go in an input, they are lost track of.
func (a *analysis) store(targets, key, values set) {
	for _, t := range targets {
		if t.kind != collection {
			a.escape(values)
			continue
		}
		for _, name := range namesOf(key) {
			t.fields[name] = a.grown(t.fields[name], values)
		}
	}
}

// merge lets the fields of some sources show in each collection.
func (a *analysis) merge(targets, sources set) {
	for _, t := range targets {
		if t.kind == collection {
			t.merged = a.grown(t.merged, sources)
		} else {
			a.escape(sources)
		}
	}
}

// escape takes all in some things for read.
func (a *analysis) escape(things set) {
	for queue := slices.Clone(things); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		a.steps++
		t.isWhole = true
		if t.kind == collection && t.escapedIn != a.passes {
			t.escapedIn = a.passes
			queue = append(queue, t.merged...)
			for _, field := range t.fields {
				queue = append(queue, field...)
			}
			queue = append(queue, t.escapeOmitting()...)
		}
	}
}

// escapeOmitting marks the inputs that omit was given, and returns the other things.
func (t *thing) escapeOmitting() (others set) {
	isKnown := func(names []string) bool { return slices.Equal(names, t.omitted) }
	for _, source := range t.ofOmit {
		if source.kind != input {
			others = append(others, source)
		} else if !slices.ContainsFunc(source.wholeBut, isKnown) {
			source.wholeBut = append(source.wholeBut, t.omitted)
		}
	}
	return others
}

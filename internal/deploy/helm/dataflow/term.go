package dataflow

import (
	"maps"
	"slices"
)

// term is what a pipeline gives, in terms of the chart's inputs.
type term struct {
	kind     kind
	constant Datum
	key      Key              // of an input
	fields   map[string]*term // of a dict
	// isPartial says that a dict has more fields than are known.
	isPartial bool
	function  string // of a call
	// parts are the arguments of a call, the alternatives of a choice, or the pieces of an output.
	parts []part
}

type kind uint8

const (
	unknown kind = iota
	constant
	input
	dict
	call
	choice
	// output is the text of a template.
	output
)

// part is a term within another.
type part struct {
	*term
	when []*term // all are true where the part counts
	step *Step   // nil if the template's text shows none
}

var (
	anything = &term{}
	getFile  = &term{function: ".Files.Get"}
)

func constantOf(d Datum) *term { return &term{kind: constant, constant: d} }

func callOf(function string, arguments ...*term) *term {
	t := &term{kind: call, function: function, parts: make([]part, len(arguments))}
	for i, argument := range arguments {
		t.parts[i].term = argument
	}
	return t
}

func not(t *term) *term { return callOf("not", t) }

func all(conditions []*term) *term { return callOf("and", conditions...) }

// either is yes where the condition is true, and no elsewhere.
func either(condition, yes, no *term) *term {
	return &term{kind: choice, parts: []part{{term: yes, when: []*term{condition}}, {term: no, when: []*term{not(condition)}}}}
}

// oneOf is any of the parts, with no way to say which.
func oneOf(parts []part) *term {
	t := &term{kind: choice, parts: slices.Clone(parts)}
	for i := range t.parts {
		t.parts[i].when = and(t.parts[i].when, anything)
	}
	return t
}

func and(conditions []*term, more ...*term) []*term { return append(slices.Clip(conditions), more...) }

func (t *term) text() (s string, known bool) {
	s, known = t.constant.(string)
	return s, known
}

func (t *term) last() *term { return t.parts[len(t.parts)-1].term }

// distribute applies f to each alternative of a choice.
func (t *term) distribute(f func(*term) *term) *term {
	result := &term{kind: choice, parts: slices.Clone(t.parts)}
	for i, p := range t.parts {
		result.parts[i].term = f(p.term)
	}
	return result
}

// field is t.name.
func (w *Walker) field(t *term, name string) *term {
	if !w.enter() {
		return anything
	}
	defer w.leave()
	switch {
	case t.kind == input && len(t.key) < maxKey && len(name) <= maxName:
		return &term{kind: input, key: t.key.Child(name)}
	case t.kind == dict && t.fields[name] != nil:
		return t.fields[name]
	case t.kind == dict && !t.isPartial, t.kind == constant:
		return constantOf(nil)
	case t.kind == choice:
		return t.distribute(func(alternative *term) *term { return w.field(alternative, name) })
	}
	return anything
}

// element is what a range over t gives as its key and its value. named says that the template uses the key as a name.
func (w *Walker) element(t *term, named bool) (key, value *term) {
	if !w.enter() {
		return anything, anything
	}
	defer w.leave()
	switch {
	case t.kind == input && w.isMapping(t.key, named):
		return constantOf(Entry), w.field(t, Entry)
	case t.kind == input:
		return constantOf(0.0), w.field(t, Item)
	case t.kind == dict:
		w.steps += len(t.fields)
		return anything, oneOf(t.entries())
	case t.kind == choice:
		key = anything
		value = t.distribute(func(alternative *term) *term {
			own, element := w.element(alternative, named)
			if own != anything {
				key = own
			}
			return element
		})
		return key, value
	case t.function == "keys":
		return anything, constantOf(Entry)
	case t.function == "list":
		w.steps += len(t.parts)
		return anything, oneOf(t.parts)
	}
	return anything, anything
}

// isMapping believes a default that has elements. An empty one is often [] where {} is meant.
func (w *Walker) isMapping(key Key, named bool) bool {
	given, _ := key.In(w.defaults)
	_, isMapping := given.(Mapping)
	return isMapping || (named && IsEmpty(given))
}

// entries are the values of a dict, in the order of their keys.
func (t *term) entries() []part {
	var parts []part
	for _, name := range slices.Sorted(maps.Keys(t.fields)) {
		parts = append(parts, part{term: t.fields[name]})
	}
	return parts
}

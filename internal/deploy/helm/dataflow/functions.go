package dataflow

import (
	"fmt"
	"strings"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// What a function does with its arguments. Any other, such as sha256sum, gives nothing in which they can be found.
var (
	// keepsLast gives its last argument, as far as a template can tell by its fields and its truth.
	keepsLast = setOf("required deepCopy mustDeepCopy sortAlpha uniq compact")
	// showsLast and showsAll give text that has their last argument, or all of them.
	showsLast = setOf(`b64enc b64dec indent nindent trim trimAll trimPrefix trimSuffix toString replace join
		toYaml toYamlPretty mustToYaml toJson mustToJson toRawJson toPrettyJson toToml fromYaml fromYamlArray fromJson urlJoin`)
	showsAll = setOf("quote squote print printf println cat urlquery list append prepend concat")
	merges   = setOf("merge mustMerge mergeOverwrite mustMergeOverwrite")
)

// carried are the parts whose text shows in that of t.
func (t *term) carried() []part {
	switch {
	case t.kind == dict:
		return t.entries()
	case t.kind != call || showsAll[t.function] || len(t.parts) == 0:
		return t.parts
	case t.function == "tpl":
		return t.parts[:1]
	case showsLast[t.function]:
		return t.parts[len(t.parts)-1:]
	}
	return nil
}

// simplify works out the calls that choose between values, or that lead into one.
func (f *frame) simplify(t *term) *term {
	arguments := t.parts
	switch name, count := t.function, len(arguments); {
	case name == "dict":
		return dictOf(arguments)
	case count == 0:
		return t
	case keepsLast[name]:
		return t.last()
	case merges[name]:
		return oneOf(arguments)
	case name == "omit", name == "pick":
		return arguments[0].term
	case name == "include" && count == 2:
		return f.includeNamed(arguments[0].term, arguments[1])
	case name == "tpl" && count == 2 && arguments[0].function == getFile.function && len(arguments[0].parts) == 1:
		return f.includeNamed(arguments[0].last(), arguments[1])
	case name == "default" && count == 2:
		return either(t.last(), t.last(), arguments[0].term)
	case name == "coalesce", name == "or":
		return firstTrue(arguments)
	case name == "ternary" && count == 3:
		return either(t.last(), arguments[0].term, arguments[1].term)
	case name == "index", name == "get":
		return f.index(arguments[0].term, arguments[1:])
	case name == "dig" && count > 2:
		found := f.index(t.last(), arguments[:count-2])
		return either(found, found, arguments[count-2].term)
	case name == "set" && count == 3:
		return f.set(arguments[0].term, arguments[1].term, t.last())
	case name == "print", name == "printf":
		return folded(t)
	}
	return t
}

func dictOf(arguments []part) *term {
	t := &term{kind: dict, fields: map[string]*term{}}
	for i := 0; i+1 < len(arguments); i += 2 {
		if name, known := arguments[i].text(); known {
			t.fields[name] = arguments[i+1].term
		}
	}
	return t
}

func (f *frame) includeNamed(name *term, dot part) *term {
	template, known := name.text()
	if !known {
		return anything
	}
	alternatives := []part{{term: f.include(template, dot.term)}}
	for _, key := range f.namedKeys(dot.term) {
		alternatives = append(alternatives, part{term: &term{kind: input, key: key}, step: dot.step})
	}
	if len(alternatives) == 1 {
		return alternatives[0].term
	}
	return oneOf(alternatives)
}

// namedKeys are the keys that a helper is given by name, as "auth.password". Library charts read those in ways that cannot be followed.
func (f *frame) namedKeys(dot *term) []Key {
	var keys []Key
	for _, entry := range dot.entries() {
		names := []part{entry}
		if entry.function == "list" {
			names = entry.parts
		}
		f.steps += len(names)
		for _, name := range names {
			written, _ := name.text()
			if written == "" || len(written) > maxName {
				continue
			}
			key := Key(strings.Split(written, "."))
			given, _ := key.In(f.defaults)
			if _, isText := given.(string); isText && (len(key) > 1 || entry.function == "list") {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func firstTrue(arguments []part) *term {
	result := arguments[len(arguments)-1].term
	for i := len(arguments) - 2; i >= 0; i-- {
		result = either(arguments[i].term, arguments[i].term, result)
	}
	return result
}

func (f *frame) index(t *term, path []part) *term {
	for _, step := range path {
		name, known := step.text()
		switch {
		case known:
			t = f.field(t, name)
		case step.constant == 0.0:
			_, t = f.element(t, false)
		default:
			return anything
		}
	}
	return t
}

func (f *frame) set(mapping, key, value *term) *term {
	if name, known := key.text(); known && mapping.kind == dict {
		mapping.fields[name] = replaced(f.field(mapping, name), value, f.when)
	}
	return mapping
}

// folded joins constant strings, as templates do to make the name of a helper or a key.
func folded(t *term) *term {
	words := make([]Datum, len(t.parts))
	for i, p := range t.parts {
		word, known := p.text()
		if !known || len(word) > maxWord {
			return t
		}
		words[i] = word
	}
	if t.function == "print" {
		return constantOf(fmt.Sprint(words...))
	}
	format, _ := t.parts[0].text()
	if strings.Count(format, "%") != strings.Count(format, "%s") {
		return t // a width could ask for any amount of memory
	}
	return constantOf(fmt.Sprintf(format, words[1:]...))
}

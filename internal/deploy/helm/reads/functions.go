package reads

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// call knows the functions that choose between values, lead into one or put some together. Any other reads all of its operands.
func (f *frame) call(function *parse.IdentifierNode, operands []set) set {
	switch function.Ident {
	case "dict":
		made := f.collectionAt(function)
		for pair := range slices.Chunk(operands, 2) {
			f.store(made, pair[0], pair[len(pair)-1])
		}
		return made
	case "list", "tuple":
		made := f.collectionAt(function)
		for i, item := range operands {
			f.store(made, f.word(strconv.Itoa(i)), item)
		}
		return made
	}
	if len(operands) == 0 {
		return f.unknown
	}
	if result, isKnown := f.choose(function, operands); isKnown {
		return result
	}
	if result, isKnown := f.combine(function, operands); isKnown {
		return result
	}
	return f.compute(function.Ident, operands)
}

func (f *frame) collectionAt(call parse.Node) set {
	if f.collections[call] == nil {
		f.collections[call] = f.newThing(collection)
		f.collections[call].fields = map[string]set{}
	}
	return set{f.collections[call]}
}

// choose is for the functions that give one of their operands, or a part of one.
func (f *frame) choose(function *parse.IdentifierNode, operands []set) (result set, isKnown bool) {
	first, last := operands[0], operands[len(operands)-1]
	switch function.Ident {
	case "default":
		f.noteDefault(last, Site{f.file, int(function.Pos)})
		return f.union(operands...), true
	case "coalesce", "or", "and":
		return f.union(operands...), true
	case "ternary":
		return f.union(operands[:len(operands)-1]...), true
	case "required":
		return last, true
	case "omit":
		return f.omit(function, first), true
	case "pick", "unset":
		return first, true
	case "index", "get":
		return f.descend(first, operands[1:]), true
	case "dig":
		fallback := max(len(operands)-2, 0)
		return f.union(f.descend(last, operands[:fallback]), operands[fallback]), true
	case "first", "mustFirst":
		return f.field(first, "0"), true
	case "last", "mustLast":
		return f.field(first, anyName), true
	}
	return nil, false
}

// omit leaves out only the names that the call spells, which are the same in each run of it.
func (f *frame) omit(call *parse.IdentifierNode, source set) set {
	made := f.collectionAt(call)
	made[0].ofOmit, made[0].omitted = f.grown(made[0].ofOmit, source), f.literals
	return made
}

func (f *frame) noteDefault(given set, site Site) {
	for _, t := range given {
		if t.kind == input && site.File != "" && !slices.Contains(t.defaults, site) {
			t.defaults = append(t.defaults, site)
		}
	}
}

func (f *frame) descend(things set, keys []set) set {
	for _, key := range keys {
		things = f.index(things, key)
	}
	return things
}

// combine is for the functions that make or change a map or a list.
func (f *frame) combine(function *parse.IdentifierNode, operands []set) (result set, isKnown bool) {
	first, rest := operands[0], f.union(operands[1:]...)
	listOf := func(items ...set) (set, bool) {
		made := f.collectionAt(function)
		f.store(made, f.unknown, f.union(items...))
		return made, true
	}
	switch strings.ToLower(strings.TrimPrefix(function.Ident, "must")) {
	case "deepcopy":
		made := f.collectionAt(function)
		f.merge(made, first)
		return f.union(made, slices.DeleteFunc(slices.Clone(first), func(t *thing) bool { return t.kind > word })), true
	case "merge", "mergeoverwrite":
		f.merge(first, rest)
		return f.union(first, rest), true
	case "set":
		f.store(first, operands[min(1, len(operands)-1)], operands[len(operands)-1])
		return first, true
	case "append", "prepend":
		return listOf(f.field(first, anyName), rest)
	case "concat", "rest", "initial", "reverse", "compact", "values":
		return listOf(f.field(f.union(first, rest), anyName))
	case "pluck":
		return listOf(f.index(rest, first))
	}
	return nil, false
}

// compute is for the functions whose result holds no input.
func (f *frame) compute(function string, operands []set) set {
	first, last := operands[0], operands[len(operands)-1]
	switch function {
	case "not", "empty", "eq", "ne", "kindIs", "kindOf", "typeIs", "typeOf", "typeIsLike":
	case "hasKey":
		f.index(first, last)
	case "len", "keys":
		f.field(f.union(operands...), anyName)
	case "include":
		for _, name := range spellingsOf(first) {
			f.include(name, last)
		}
	case "tpl":
		f.use(first)
		for _, source := range spellingsOf(first) {
			if strings.Contains(source, anyName) {
				f.contexts = f.grown(f.contexts, last)
			}
			f.runText(strings.ReplaceAll(source, anyName, " "), last)
		}
	case "print", "printf":
		f.use(f.union(operands...))
		return f.joined(function, operands)
	default:
		f.use(f.union(operands...))
	}
	return f.unknown
}

// spellingsOf has anyName for what is no word.
func spellingsOf(things set) (spellings []string) {
	for _, t := range things {
		if t.kind == word {
			spellings = append(spellings, t.text)
		} else if !slices.Contains(spellings, anyName) {
			spellings = append(spellings, anyName)
		}
	}
	return spellings
}

var verb = text.Pattern(`%[^a-zA-Z%]*[a-zA-Z%]`)

// joined is the words that print or printf makes, as templates do for the name of a helper or a key.
func (f *frame) joined(function string, operands []set) set {
	spelt := func(operand set) string {
		if spellings := spellingsOf(operand); len(spellings) == 1 {
			return spellings[0]
		}
		return anyName
	}
	if function == "print" {
		var parts []string
		for _, operand := range operands {
			parts = append(parts, spelt(operand))
		}
		return f.word(strings.Join(parts, ""))
	}
	rest := operands[1:]
	return f.word(verb().ReplaceAllStringFunc(spelt(operands[0]), func(found string) string {
		if len(rest) == 0 || (found != "%s" && found != "%v") {
			rest = nil
			return anyName
		}
		next := spelt(rest[0])
		rest = rest[1:]
		return next
	}))
}

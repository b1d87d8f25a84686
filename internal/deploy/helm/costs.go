package helm

import (
	"reflect"
	"strings"
)

// versionByteSteps is what one byte of a version or a constraint costs to parse.
const versionByteSteps = 20

// leastMapItems is the room that even an empty map takes.
const leastMapItems = 8

// operands are those of one call, of the types that the function declares.
type operands []datum

func (o operands) text(i int) string { return o[i].(string) }
func (o operands) number(i int) int  { return o[i].(int) }

// cost pays for a call before it is made, and refuses one whose result would be too large to make.
type cost func(*machine, operands)

// costOf gives a function's cost. One that is not named here reads all of its operands, and makes something of like size.
func costOf(name string) cost {
	switch plainName(name) {
	case "include", "tpl", "list", "tuple", "default", "empty", "coalesce", "ternary", "all", "any", "required",
		"kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf", "first", "last", "get", "hasKey", "set", "unset",
		"pluck", "dig", "pick", "keys", "values", "merge", "mergeOverwrite",
		"_Get", "_GetBytes", "_Lines", "_AsConfig", "_AsSecrets", absentValue:
		return payForTexts
	case "append", "push", "prepend", "concat", "rest", "initial", "reverse", "compact", "omit":
		return payForTopLevel
	case "deepCopy":
		return func(m *machine, o operands) { m.budget.allocateItems(m.weigh(o[0]).nodes) }
	case "dict":
		return payForKeys
	case "toYaml", "toYamlPretty", "toToml":
		return payForEncoding
	case "fromJson", "fromJsonArray":
		return func(m *machine, o operands) { payForDecoding(o.text(0), m.budget) }
	case "uniq", "without":
		return payForComparing
	case "semver", "semverCompare", "_Glob":
		return payForVersions
	case "addf", "add1f", "subf", "mulf", "divf":
		return func(m *machine, o operands) { m.budget.step(times(m.weighAll(o).nodes*10*callSteps, len(o))) }
	case "trimAll", "trimall":
		return func(m *machine, o operands) {
			m.budget.read(m.weighAll(o).bytes + times(len(o.text(0)), len(o.text(1))))
		}
	case "regexMatch", "regexFind":
		return payForMatch
	case "regexFindAll", "regexSplit", "regexReplaceAll", "regexReplaceAllLiteral":
		return func(m *machine, o operands) { payForMatches(m, o, strings.HasSuffix(name, "ReplaceAll")) }
	case "until", "untilStep", "seq", "split", "splitn", "splitList", "chunk":
		return func(m *machine, o operands) {
			m.budget.allocateItems(itemsMade(plainName(name), o) + m.weighAll(o).nodes)
		}
	case "snakecase", "camelcase", "kebabcase", "swapcase", "title", "untitle", "initials", "nospace", "quote", "js", "html", "urlquery":
		return func(m *machine, o operands) { m.budget.step(m.weighAll(o).bytes / 4) }
	}
	return func(m *machine, o operands) { m.budget.allowText(bytesMade(name, o, m.weighAll(o))) }
}

// plainName is that of a function without the "must" of its variant that returns errors.
func plainName(name string) string {
	rest, isVariant := strings.CutPrefix(name, "must")
	if !isVariant {
		return name
	}
	return strings.ToLower(rest[:1]) + rest[1:]
}

func (m *machine) weighAll(o operands) weight {
	var all weight
	for _, operand := range o {
		w := m.weigh(operand)
		all = weight{all.nodes + w.nodes, all.bytes + w.bytes}
		m.budget.allowText(all.bytes)
	}
	m.budget.allocateItems(all.nodes - len(o))
	return all
}

// payForTexts is for functions that hand on maps and lists without looking through them.
func payForTexts(m *machine, o operands) {
	for _, operand := range o {
		if _, isText := operand.(string); isText {
			m.weigh(operand)
		}
	}
}

func payForTopLevel(m *machine, o operands) {
	payForTexts(m, o)
	for _, operand := range o {
		value := reflect.ValueOf(operand)
		switch value.Kind() {
		case reflect.Slice:
			m.budget.allocate(value.Len() * bytesPerStep)
		case reflect.Map:
			m.weighKeys(value)
		}
	}
}

// payForKeys allows for dict, which prints a key that is no string.
func payForKeys(m *machine, o operands) {
	for i := 0; i < len(o); i += 2 {
		m.budget.allocate(m.weigh(o[i]).bytes)
	}
}

func payForEncoding(m *machine, o operands) {
	w := m.weighAll(o)
	m.budget.allocate(times(w.nodes, yamlNodeBytes))
	m.budget.step(times(w.nodes+4, yamlNodeSteps) + w.bytes/2)
}

// payForComparing is for functions that compare each item with each other one.
func payForComparing(m *machine, o operands) {
	w := m.weighAll(o)
	m.budget.step(times(lengthOf(o[0])+len(o), w.nodes+w.bytes/(8*bytesPerStep)) / 2)
}

func payForVersions(m *machine, o operands) {
	for _, operand := range o {
		if s, isText := operand.(string); isText {
			m.budget.step(times(len(s), versionByteSteps))
		}
	}
}

func lengthOf(list datum) int {
	if value := reflect.ValueOf(list); value.Kind() == reflect.Slice {
		return value.Len()
	}
	return 0
}

// payForResult pays for the text or map that a function has made. The items of a list or map were paid for with the operands.
func (m *machine) payForResult(result reflect.Value) {
	if result.Kind() == reflect.String || result.Type() == reflect.TypeFor[[]byte]() {
		m.budget.allowText(result.Len())
		m.budget.allocate(result.Len())
	}
	if result.Kind() == reflect.Map {
		m.budget.allocateItems(leastMapItems)
	}
	if result.Type() == reflect.TypeFor[[]string]() {
		m.budget.allocate(m.budget.weigh(result.Interface(), nil).bytes)
	}
}

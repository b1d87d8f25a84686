package dataflow

import (
	"fmt"
	"slices"
	"strings"
)

// passesOn gives a value that is as true as its last argument, and for a plain word equal to it.
var passesOn = setOf("trim lower int int64 float64 indent nindent len keys")

// evaluate is the value of t under the settings so far, if that can be known without a render.
func (s *solver) evaluate(t *term) (d Datum, known bool) {
	if !s.enter() {
		return nil, false
	}
	defer s.leave()
	s.steps += len(t.parts)
	switch t.kind {
	case constant:
		return t.constant, true
	case input:
		return s.settings.over(s.defaults, t.key), true
	case choice:
		return s.evaluateChoice(t)
	case output:
		return s.evaluateOutput(t)
	case call:
		return s.evaluateCall(t)
	}
	return nil, false
}

func (s *solver) truth(t *term) (isTrue, known bool) {
	d, known := s.evaluate(t)
	return known && !IsEmpty(d), known
}

// allTrue is known as soon as one condition is false.
func (s *solver) allTrue(conditions []*term) (isTrue, known bool) {
	known = true
	for _, condition := range conditions {
		holds, sure := s.truth(condition)
		if sure && !holds {
			return false, true
		}
		known = known && sure
	}
	return known, known
}

func (s *solver) evaluateChoice(t *term) (Datum, bool) {
	for _, p := range t.parts {
		if chosen, _ := s.allTrue(p.when); chosen {
			return s.evaluate(p.term)
		}
	}
	return nil, false
}

func (s *solver) evaluateOutput(t *term) (Datum, bool) {
	var out strings.Builder
	for _, p := range t.parts {
		printed, known := s.allTrue(p.when)
		if known && !printed {
			continue
		}
		d, sure := s.evaluate(p.term)
		if !known || !sure {
			return nil, false
		}
		out.WriteString(wordOf(d))
	}
	return wordOf(out.String()), true
}

// wordOf is the start of what a template prints for d.
func wordOf(d Datum) string {
	switch d := d.(type) {
	case nil:
		return ""
	case string:
		return d[:min(len(d), maxWord)]
	case Mapping, []Datum:
		return "[]"
	}
	return fmt.Sprint(d)
}

func (s *solver) evaluateCall(t *term) (Datum, bool) {
	if t.function == "and" {
		return s.allTrue(t.arguments())
	}
	if same := t.restated(); same != nil {
		return s.evaluate(same)
	}
	switch name, count := t.function, len(t.parts); {
	case name == "not" && count == 1:
		isTrue, known := s.truth(t.last())
		return !isTrue, known
	case name == "toString" && count == 1:
		d, known := s.evaluate(t.last())
		return wordOf(d), known
	case name == "has" && count == 2:
		wanted, known := s.evaluate(t.parts[0].term)
		given, sure := s.evaluate(t.last())
		list, _ := given.([]Datum)
		return slices.ContainsFunc(list, func(item Datum) bool { return wordOf(item) == wordOf(wanted) }), known && sure
	case (name == "eq" || name == "kindIs" || name == "typeIs") && count == 2:
		first, known := s.evaluate(t.parts[0].term)
		second, sure := s.evaluate(t.last())
		if name != "eq" {
			return slices.Contains(typeNames(second), wordOf(first)), known && sure
		}
		return wordOf(first) == wordOf(second), known && sure
	}
	return nil, false
}

func typeNames(d Datum) []string {
	switch d.(type) {
	case nil:
		return []string{"invalid", "<nil>"}
	case Mapping:
		return []string{"map", "map[string]interface {}"}
	case []Datum:
		return []string{"slice", "[]interface {}"}
	}
	return []string{fmt.Sprintf("%T", d)}
}

func (t *term) arguments() []*term {
	arguments := make([]*term, len(t.parts))
	for i, p := range t.parts {
		arguments[i] = p.term
	}
	return arguments
}

// restated says a condition with not, and and eq, which are all that the solver knows. It is nil if there is no way.
func (t *term) restated() *term {
	arguments := t.arguments()
	switch name, count := t.function, len(arguments); {
	case count == 0:
		return nil
	case passesOn[name]:
		return t.last()
	case name == "tpl":
		return arguments[0]
	case name == "empty":
		return not(t.last())
	case name == "eq" && count > 2:
		return equalsAny(arguments[0], arguments[1:])
	case count != 2:
		return nil
	case name == "printf" && (arguments[0].constant == "%s" || arguments[0].constant == "%v"):
		return callOf("toString", t.last())
	case name == "ne":
		return not(callOf("eq", arguments...))
	case name == "contains", name == "hasPrefix", name == "hasSuffix":
		return callOf("eq", arguments...)
	case name == "has" && t.last().function == "list" && len(t.last().parts) > 0:
		return equalsAny(arguments[0], t.last().arguments())
	case name == "gt" && t.last().constant == 0.0, name == "ge" && t.last().constant == 1.0:
		return arguments[0]
	case name == "hasKey" && arguments[0].kind == input && t.last().kind == constant:
		return &term{kind: input, key: arguments[0].key.Child(wordOf(t.last().constant))}
	}
	return nil
}

func equalsAny(t *term, others []*term) *term {
	tests := make([]part, len(others))
	for i, other := range others {
		tests[i].term = callOf("eq", t, other)
	}
	return firstTrue(tests)
}

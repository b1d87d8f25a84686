package helm

import (
	"reflect"
	"slices"
	"text/template/parse"
)

// absences are what a plan declares and does not hold.
type absences struct {
	// keys are those of the dependencies.
	keys map[string]bool
	// hasImports says that one of them would add values anywhere.
	hasImports bool
}

func (l absences) affects(key string) bool { return l.keys[key] || l.hasImports }

// section finds the first key after Values, in a word's fields, that the lack affects. It is -1 if there is none.
func (l absences) section(fields []string) int {
	for i := 1; i < len(fields); i++ {
		if (fields[i-1] == "Values" && l.affects(fields[i])) || (fields[i-1] == "Subcharts" && l.keys[fields[i]]) {
			return i
		}
	}
	return -1
}

// isIndexedBy reports whether a call is an index of constant keys into a section, as a name with a dash needs.
func (l absences) isIndexedBy(c call) bool {
	if c.name() != "index" || len(c) > 1 || len(c.words()) < 3 {
		return false
	}
	_, field := splitField(c.words()[1])
	keys := c.words()[2:]
	isComputed := func(key parse.Node) bool { return key.Type() != parse.NodeString }
	return !slices.ContainsFunc(keys, isComputed) && l.section([]string{field, keys[0].(*parse.StringNode).Text}) >= 0
}

// markIncomplete notes the maps of a scope that cannot be read whole with no gap.
func (m *machine) markIncomplete(in *instance, values, subcharts Values) {
	for _, d := range in.metadata.Dependencies {
		m.budget.step(1 + len(in.children)/bytesPerStep)
		if !in.hasChild(d.key()) {
			m.incomplete[identityOf(values)] = true
			m.incomplete[identityOf(subcharts)] = true
		}
	}
}

// absentValue reads values to which a dependency that is not there could add. What it could add is in a gap.
func (m *machine) absentValue(values datum, keys ...string) datum {
	value, isSet := valueAt(values, keys)
	_, isMap := asValues(value)
	if !m.plan.absences.affects(keys[0]) || (isSet && !isMap) {
		return value
	}
	m.markCall(Absent)
	if !isSet {
		// More functions take an empty string than take nil.
		return ""
	}
	return value
}

// excuseAbsence is deferred around a call. If that fails where a dependency is lacking, its result is empty and in a gap.
func (m *machine) excuseAbsence(caller *frame, signature reflect.Type, results *[]reflect.Value) {
	hasFailed := len(*results) == 0 || (len(*results) == 2 && !(*results)[1].IsNil())
	if !hasFailed || m.budget.err != nil || m.frame != caller {
		return
	}
	if (m.control|m.gapOfCall(m.call))&Absent == 0 {
		return
	}
	_ = recover()
	m.failure = nil
	m.markCall(Absent)
	*results = nil
	for out := range signature.Outs() {
		*results = append(*results, reflect.New(out).Elem())
	}
	if signature.Out(0) == reflect.TypeFor[datum]() {
		(*results)[0].Set(reflect.ValueOf(""))
	}
}

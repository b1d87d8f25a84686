package helm

import (
	"maps"
	"text/template/parse"
)

// markChange marks a map if the running call changes it with, or because of, something in a gap.
func (m *machine) markChange(values Values) Cause {
	cause := m.control | m.touched
	for i := 1; i < len(m.call.words()); i++ {
		cause |= m.gapOfOperand(m.call, i)
	}
	if cause == 0 {
		return 0
	}
	if m.markedMaps == nil {
		m.markedMaps = map[identity]Cause{}
	}
	m.markedMaps[identityOf(values)] |= cause
	m.markTarget(m.call, cause)
	return cause
}

// markTarget marks what a call of set, unset or merge changes, as far as its words tell.
func (m *machine) markTarget(c call, cause Cause) {
	m.changedMore = true
	words := c.words()
	if len(words) < 2 {
		return
	}
	if key, ok := words[min(2, len(words)-1)].(*parse.StringNode); ok {
		m.markKey(key.Text, cause)
	}
	_, field := splitField(words[1])
	variable, isVariable := words[1].(*parse.VariableNode)
	switch {
	case field != "" && isMerge(c.name()):
		m.markKey(field, cause)
	case field == "" && isVariable && variable.Ident[0] != "$":
		m.setVariable(variable.Ident[0], m.variables[variable.Ident[0]]|cause)
	}
}

func (m *machine) markKey(key string, cause Cause) {
	if m.markedKeys == nil {
		m.markedKeys = map[string]Cause{}
	}
	m.markedKeys[key] |= cause
}

// forgetLocalMarks starts a file with only the marked keys that its scope still leads to.
func (m *machine) forgetLocalMarks() {
	if len(m.markedKeys) > 0 {
		reached := map[string]bool{}
		m.reachKeys(m.scopes[m.plan.top], reached, map[identity]bool{})
		maps.DeleteFunc(m.markedKeys, func(key string, _ Cause) bool { return !reached[key] })
	}
	for _, key := range m.chart.install.UnknownKeys {
		m.markKey(key, Stubbed)
	}
	m.hasGaps = len(m.markedKeys)+len(m.markedMaps) > 0
}

// reachKeys collects the keys that lead to, or stand in, a changed map.
func (m *machine) reachKeys(values Values, reached map[string]bool, seen map[identity]bool) {
	if seen[identityOf(values)] {
		return
	}
	seen[identityOf(values)] = true
	m.budget.step(callSteps + len(values))
	isMarked := m.markedMaps[identityOf(values)] != 0
	for key, value := range values {
		inner, isMap := asValues(value)
		if isMarked || m.markedMaps[identityOf(inner)] != 0 {
			reached[key] = true
		}
		if isMap {
			m.reachKeys(inner, reached, seen)
		}
	}
}

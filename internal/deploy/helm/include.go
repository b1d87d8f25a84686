package helm

import (
	"slices"
	"strings"
)

func (m *machine) include(name string, data datum) (string, error) {
	found, err := m.lookUp(name)
	m.lookups[name] = found
	switch {
	case err != nil:
		m.fail(err)
		return "", err
	case found == nil && len(m.absences.keys) > 0:
		m.markCall(Absent)
		return "", nil
	case found == nil:
		return "", errUndefined
	}
	out, err := m.execute(found, data, m.gapOfOperand(m.call, 1))
	return m.adopt(out), err
}

// lookUp finds a define, or a template file by the name that Helm gives it.
func (m *machine) lookUp(name string) (*definition, error) {
	if found := m.lookUpDefinition(name); found != nil {
		return found, nil
	}
	below, isInChart := strings.CutPrefix(name, m.plan.top.metadata.Name+"/")
	found, ok := m.plan.byName[below]
	if !isInChart || !ok {
		return nil, nil
	}
	source := m.chart.files[found.path]
	err := source.parse(m.budget)
	return source.body, err
}

func (m *machine) lookUpDefinition(name string) *definition {
	var found *definition
	for _, layer := range m.definitions {
		m.budget.read(bytesPerStep + len(name))
		if layer[name].replaces(found) {
			found = layer[name]
		}
	}
	return found
}

func (m *machine) tpl(source string, data datum) (string, error) {
	parsed := m.fileFor(source)
	if parsed.parse(m.budget) != nil {
		return "", errTplSyntax
	}
	outer := m.definitions
	if len(parsed.definitions) > 0 {
		m.definitions = append(slices.Clip(outer), parsed.definitions)
		defer func() { m.definitions = outer }()
	}
	out, err := m.execute(parsed.body, data, m.gapOfOperand(m.call, 1))
	out.dropNoValue()
	return m.adopt(out), err
}

// fileFor finds the chart's file that a text was read from, so that origins can lead there.
func (m *machine) fileFor(source string) *file {
	if read, ok := m.read[source]; ok {
		return read
	}
	if m.texts[source] == nil {
		m.texts[source] = newFile("", source)
	}
	return m.texts[source]
}

// adopt makes a program's output the result of the running call.
func (m *machine) adopt(out *output) string {
	m.included = append(m.included, out)
	// The output's own gaps tell what the data had to do with it.
	m.ignoreOperand(1)
	for _, d := range out.gaps {
		m.markCall(d.cause)
	}
	return out.text
}

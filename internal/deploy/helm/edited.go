package helm

import (
	"maps"
	"reflect"
	"slices"
)

// Edited is a chart that is loaded again and again, as in an editor. While only its templates change, it keeps
// what it has parsed, and RenderAll runs only the templates that an edit bears on. The zero value is ready.
type Edited struct {
	files Files
	chart *Chart
}

// maxRemembered bounds the output that an edited chart makes before it starts afresh.
const maxRemembered = 48 * mebibyte

// Load is the package's. It ends the use of the chart that it gave before. isFresh says that nothing is kept of that.
func (e *Edited) Load(files Files) (c *Chart, isFresh bool, err error) {
	c = e.withTemplatesOf(files)
	isFresh = c == nil
	if isFresh {
		c, err = Load(files)
	} else {
		err = c.budget.run(c.define)
	}
	if err != nil {
		return nil, false, err
	}
	if isFresh {
		c.history = &history{runs: map[string][]*pastRun{}}
	}
	e.files, e.chart = files, c
	return c, isFresh, nil
}

// withTemplatesOf is nil if more than the text of templates has changed.
func (e *Edited) withTemplatesOf(files Files) *Chart {
	if e.chart == nil || e.chart.Err() != nil || e.chart.history.bytes > maxRemembered || len(files) != len(e.files) {
		return nil
	}
	next := e.chart.derive()
	for name, source := range files {
		old, isKnown := e.files[name]
		if isKnown && old == source {
			continue
		}
		if len(source) > maxFileBytes || !next.IsTemplate(name) {
			return nil
		}
		next.files[name] = newFile(name, source)
	}
	*next.budget = budget{}
	clear(next.machine.texts)
	return next
}

// history has the latest run of RenderAll with each set of values, by the name of its release.
type history struct {
	runs  map[string][]*pastRun
	bytes int
}

type pastRun struct {
	install   Install
	overrides []Values
	rendered  map[string]*Rendered
}

func (h *history) runWith(install Install, overrides []Values) *pastRun {
	for _, run := range h.runs[install.Name] {
		if reflect.DeepEqual(run.install, install) && reflect.DeepEqual(run.overrides, overrides) {
			return run
		}
	}
	run := &pastRun{install, overrides, map[string]*Rendered{}}
	h.runs[install.Name] = append(h.runs[install.Name], run)
	return run
}

// renderAgain is renderEntry for each template in turn. It takes an output from the past run if the template
// would run the same code on the same scope, and would leave nothing for the next.
func (m *machine) renderAgain(h *history, overrides []Values) func(entry) *Rendered {
	run, isSameScope := h.runWith(m.chart.install, overrides), true
	return func(e entry) *Rendered {
		old := run.rendered[e.name]
		isSameCode := old != nil && m.wouldRunAs(old)
		if isSameScope && isSameCode && old.Err == nil && !old.affectsOthers {
			m.scopeOf(e)
			return old
		}
		r := m.renderEntry(e)
		r.affectsOthers = m.changedMore || isAnyIn(m.changed, m.scopes[m.plan.top])
		if !isSameCode && old != nil && (old.affectsOthers || r.affectsOthers) {
			isSameScope = false
		}
		run.rendered[e.name] = r
		h.bytes += len(r.Text) + itemBytes*(callSteps+r.output.parts)
		return r
	}
}

func (m *machine) wouldRunAs(old *Rendered) bool {
	for name, definition := range old.lookups {
		if found, _ := m.lookUp(name); found != definition {
			return false
		}
	}
	return m.chart.files[old.path] == old.source
}

// maxSearchedValues also ends the search of a map that holds itself.
const maxSearchedValues = 100_000

// isAnyIn reports whether a value may hold one of some maps.
func isAnyIn(wanted map[identity]bool, value datum) bool {
	open := []datum{value}
	for visits := 0; len(wanted) > 0 && len(open) > 0; visits++ {
		last := open[len(open)-1]
		values, _ := asValues(last)
		if wanted[identityOf(values)] || visits+len(open) > maxSearchedValues {
			return true
		}
		open = slices.AppendSeq(append(open[:len(open)-1], listOf(last)...), maps.Values(values))
	}
	return false
}

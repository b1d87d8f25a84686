package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Rendered is the output of one template.
type Rendered struct {
	// Template is a name from Templates. Text is empty after an error, and for a subchart that is turned off.
	Template, Text string
	// Err is a *Failure for a fault of a template, and wraps ErrLimit for a limit.
	Err error

	path         string
	output       *output
	missing      []MissingFile
	replacements []Replacement
	read         []*file
	// segments holds those of each piece, from its first use.
	segments [][]segment
}

// MissingFile is a .Files.Get of a file that the chart lacks.
type MissingFile struct {
	Name   string
	Origin Origin
	// IsExpected says that the action is a condition or has a default, so the chart allows for the lack.
	IsExpected bool
}

// MissingFiles lists each lacking file once for each action that asked for it.
func (r *Rendered) MissingFiles() []MissingFile { return r.missing }

// ReadFiles lists the files that .Files.Get has given, in order.
func (r *Rendered) ReadFiles() (paths []string) {
	for _, f := range r.read {
		paths = append(paths, f.path)
	}
	slices.Sort(paths)
	return paths
}

// render is the state of one Render or RenderAll.
type render struct {
	chart *Chart
	plan  *plan
	// definitions holds those of the plan, and then those of each running tpl.
	definitions []map[string]*definition
	scopes      map[*instance]table
	// incomplete holds the maps to which a lacking dependency would add.
	incomplete map[identity]bool
	changes
}

// Render renders one template alone, so it does not see what others do to the values with set or merge.
// The chart's values and the overrides are as they were when it returns.
func (c *Chart) Render(template string, overrides ...Values) *Rendered {
	if _, ok := c.complete.byName[template]; !ok {
		return failed(template, fmt.Errorf("the chart has no template %q", template))
	}
	defer c.machine.reset()
	err := c.budget.run(func() error { return c.prepare(overrides, false) })
	if err != nil {
		return failed(template, err)
	}
	found, isEnabled := c.machine.plan.byName[template]
	if !isEnabled {
		return failed(template, nil)
	}
	return c.machine.renderEntry(found)
}

// RenderAll renders the templates of the chart and of its enabled subcharts, and returns them sorted by name.
// As in Helm, what one does to the values is seen by the next. Unlike in Helm, one that fails does not stop the others.
func (c *Chart) RenderAll(overrides ...Values) []*Rendered {
	defer c.machine.reset()
	var all []*Rendered
	err := c.budget.run(func() error { return c.prepare(overrides, true) })
	if err != nil {
		for _, name := range c.Templates() {
			all = append(all, failed(name, err))
		}
		return all
	}
	for _, next := range c.machine.plan.entries {
		if next.isManifest() {
			all = append(all, c.machine.renderEntry(next))
		}
	}
	slices.SortStableFunc(all, func(a, b *Rendered) int { return strings.Compare(a.Template, b.Template) })
	return all
}

func failed(template string, err error) *Rendered {
	return &Rendered{Template: template, Err: err, path: template, output: &output{}}
}

// prepare sets the machine up. Subcharts under two aliases share their defaults unless isForAll is set.
func (c *Chart) prepare(overrides []Values, isForAll bool) error {
	p, values, err := c.resolve(overrides)
	if err != nil {
		return err
	}
	definitions, err := c.definitionsOf(p)
	if err != nil {
		return err
	}
	if isForAll {
		values = unshared(values, c.budget).(Values)
	}
	m := c.machine
	m.render = render{chart: c, plan: p, definitions: []map[string]*definition{definitions}, scopes: map[*instance]table{}}
	m.incomplete = map[identity]bool{}
	m.addScope(p.top, values, c.install.release(), newCapabilities())
	return nil
}

func (m *machine) reset() {
	m.undoChanges()
	m.render, m.execution = render{}, execution{}
}

func (m *machine) renderEntry(e entry) *Rendered {
	m.execution = execution{entry: e}
	r := failed(e.name, nil)
	r.path = e.path
	r.Err = m.budget.catch(func() error {
		m.forgetLocalMarks()
		source := m.chart.files[e.path]
		err := source.parse(m.budget)
		if err != nil {
			return err
		}
		top := m.plan.top.metadata.Name + "/"
		scope := m.scopes[e.owner]
		scope["Template"] = table{"Name": top + e.name, "BasePath": top + e.prefix + TemplatesFolder}
		out, err := m.execute(source.body, scope, 0)
		if err != nil {
			return err
		}
		out.dropNoValue()
		if document.CountNodes(out.text) > document.MaxRenderedNodes {
			m.budget.exceed("a template that prints more than %d thousand YAML nodes", document.MaxRenderedNodes/1000)
		}
		r.output, r.Text, r.missing = out, out.text, m.missing
		r.replacements = m.replacements
		r.read = slices.Collect(maps.Values(m.read))
		return nil
	})
	return r
}

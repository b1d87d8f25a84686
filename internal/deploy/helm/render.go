package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Rendered is the output of one template. It is safe for concurrent use.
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
	// source is the template's file, and lookups has what each include has found, which may be nil.
	source  *file
	lookups map[string]*definition
	// affectsOthers says that later templates may see what it has done. It is known only for an edited chart.
	affectsOthers bool

	// segments holds those of each piece, from its first use.
	segments repo.Memo[int, []segment]
	headers  repo.Lazy[[]Header]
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

// Ran reports whether the template, or anything that it has included, is in one of some files.
func (r *Rendered) Ran(files repo.Paths) bool {
	for _, d := range r.lookups {
		if d != nil && files[d.file.path] {
			return true
		}
	}
	return files[r.path]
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
	render := c.machine.renderEntry
	if c.history != nil {
		render = c.machine.renderAgain(c.history, overrides)
	}
	for _, next := range c.machine.plan.entries {
		if next.isManifest() {
			all = append(all, render(next))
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
	m.execution = execution{entry: e, lookups: map[string]*definition{}, changed: map[identity]bool{}}
	r := failed(e.name, nil)
	r.path, r.source, r.lookups = e.path, m.chart.files[e.path], m.lookups
	r.Err = m.budget.catch(func() error {
		m.forgetLocalMarks()
		err := r.source.parse(m.budget)
		if err != nil {
			return err
		}
		out, err := m.execute(r.source.body, m.scopeOf(e), 0)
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

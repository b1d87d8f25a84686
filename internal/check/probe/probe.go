// Package probe asks whether a chart delivers its user's bytes. It sends markers through the inputs that are
// named as passwords, free-form variables and certificates, and reads what arrives. It does no I/O.
package probe

import (
	"cmp"
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Rendering is a chart under one set of values.
type Rendering struct {
	Install helm.Install
	// Given are the values of a team, and empty for the defaults.
	Given helm.Values
	// Rendered is what RenderAll gives for them.
	Rendered []*helm.Rendered
}

// Result is what was found, and what was reached. An input is one values key in one template.
type Result struct {
	Findings  []Finding
	Samples   []Sample
	Probed    int
	Unreached []Unreached
}

// Finding is one cause in a template.
type Finding struct {
	Rule *rules.Rule
	Case *rules.Case
	// Words fill the case, whose headline continues a sentence that starts with Key.
	Words rules.Words
	// Flags have helm template show the finding. They are quoted for a shell.
	Flags string
	File  string
	// Span is the action that is the cause.
	Span text.Span
	// Key is the values key, as env.* or auth.password. Where an action reads none, it names the function.
	Key string
	// Edit is to File, and nil unless a render has proved it. The edits of one result work alone and together.
	Edit *text.Edit
	// Files are the others of the chart that take part.
	Files []string
	// Uses are the renderings that show a leftover.
	Uses []Use
}

// Use is a rendering that shows a finding. Key is the one of its own values that has a part in that, if one has.
type Use struct {
	*Rendering
	Key dataflow.Key
}

// Sample is a rendering into which sound certificates went.
type Sample struct {
	Keys     []string
	Rendered *helm.Rendered
	Flags    string
	// holders are the values that have one.
	holders []text.Span
}

// IsIn reports whether a part of the rendering has one of the certificates. No other says anything of the chart.
func (s Sample) IsIn(span text.Span) bool { return slices.ContainsFunc(s.holders, span.Overlaps) }

// Unreached is an input that was not probed.
type Unreached struct{ Key, File, Reason string }

// prober holds the work on one chart.
type prober struct {
	chart      *helm.Chart
	schema     *schema.Schema
	renderings []*Rendering
	defaults   helm.Values
	walker     *dataflow.Walker

	valuesLines  func() []valuesLine
	valuesSchema func() dataflow.Datum
	actions      map[string][]text.Span

	// references are the keys that are printed as a name.
	references map[string]bool
	// variables are the probed inputs that have a variable name.
	variables        map[string]*input
	trials           []*trial
	causes           []*cause
	sightings        map[sighting]bool
	work, keptFields int
	result           Result
}

// Check probes a chart, and looks for leftovers in its renderings. The error is a spent budget.
func Check(c *helm.Chart, s *schema.Schema, renderings []*Rendering) (*Result, error) {
	p := newProber(c, s, renderings)
	return p.check(p.inputs())
}

// Leftovers is Check for a chart that is another's, whose inputs are not probed.
func Leftovers(c *helm.Chart, s *schema.Schema, renderings []*Rendering) (*Result, error) {
	return newProber(c, s, renderings).check(nil)
}

func newProber(c *helm.Chart, s *schema.Schema, renderings []*Rendering) *prober {
	p := &prober{
		chart: c, schema: s, renderings: renderings, defaults: c.Values(),
		actions: map[string][]text.Span{}, references: map[string]bool{}, variables: map[string]*input{}, sightings: map[sighting]bool{},
	}
	p.walker = dataflow.NewWalker(c, p.defaults)
	p.valuesLines = sync.OnceValue(func() []valuesLine { return valuesLines(c.Source(helm.DefaultsFile)) })
	p.valuesSchema = sync.OnceValue(func() dataflow.Datum { return parseSchema(c.Source(helm.SchemaFile)) })
	return p
}

func (p *prober) check(inputs []*input) (*Result, error) {
	for _, rendering := range p.renderings {
		p.findLeftovers(rendering)
	}
	// Proving fixes comes last, so that a spent budget costs fixes before it costs findings.
	var faults []*fault
	for _, in := range inputs {
		for _, t := range p.probe(in) {
			faults = append(faults, p.faults(t)...)
		}
	}
	p.sample()
	p.count(inputs)
	for _, f := range faults {
		p.blame(f)
	}
	p.proveTogether()
	if err := p.chart.Err(); err != nil {
		return nil, err
	}
	for _, found := range p.causes {
		p.result.Findings = append(p.result.Findings, found.Finding)
	}
	slices.SortStableFunc(p.result.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	return &p.result, nil
}

// count tells the inputs that were followed to the end from the others.
func (p *prober) count(inputs []*input) {
	for _, in := range inputs {
		switch reason := cmp.Or(in.sameAs, in).whyUnprobed; {
		case reason == "":
			p.result.Probed++
		case reason != notDelivered || namesTypedWord(subject(in.key)):
			p.result.Unreached = append(p.result.Unreached, Unreached{Masked(in.key).String(), in.template, reason})
		}
	}
}

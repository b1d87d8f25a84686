// Package probe asks whether a chart delivers its user's bytes. It sends markers through the inputs that are
// named as passwords, free-form variables and certificates, and reads what arrives. It does no I/O.
package probe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/repo"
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

// Request is a chart with its renderings.
type Request struct {
	Chart      *helm.Chart
	Schema     *schema.Schema
	Renderings []*Rendering
	// IsForeign says that the chart is another's, whose inputs are not probed.
	IsForeign bool
	// Focus, unless it is nil, are the only files whose findings are wanted. Surveys may be nil too.
	Focus   repo.Paths
	Surveys Surveys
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
	focus      repo.Paths
	surveys    Surveys

	valuesLines  func() []valuesLine
	valuesSchema func() dataflow.Datum
	actions      map[string][]text.Span
	kinds        repo.Memo[string, kind]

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

// Check probes a chart, and looks for leftovers in its renderings. The error is a spent budget, or the context's.
func Check(ctx context.Context, request Request) (*Result, error) {
	p := newProber(request)
	var inputs []*input
	if !request.IsForeign {
		inputs = p.inputs()
	}
	for _, rendering := range p.renderings {
		p.findLeftovers(rendering)
	}
	var faults []*fault
	for _, in := range inputs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for _, t := range p.probe(in) {
			faults = append(faults, p.faults(t)...)
		}
	}
	if request.Focus != nil && slices.ContainsFunc(faults, p.straddles) {
		request.Focus = nil
		return Check(ctx, request)
	}
	p.sample()
	p.count(inputs)
	// Proving fixes comes last, so that a spent budget costs fixes before it costs findings.
	return p.conclude(faults)
}

func newProber(r Request) *prober {
	c := r.Chart
	p := &prober{
		chart: c, schema: r.Schema, renderings: r.Renderings, defaults: c.Values(), focus: r.Focus, surveys: r.Surveys,
		actions: map[string][]text.Span{}, references: map[string]bool{}, variables: map[string]*input{}, sightings: map[sighting]bool{},
	}
	if p.surveys == nil {
		p.surveys = Surveys{}
	}
	maps.DeleteFunc(p.surveys, func(_ string, s *survey) bool { return !s.isOf(c) })
	p.walker = dataflow.NewWalker(c, p.defaults)
	p.valuesLines = sync.OnceValue(func() []valuesLine { return valuesLines(c.Source(helm.DefaultsFile)) })
	p.valuesSchema = sync.OnceValue(func() dataflow.Datum { return parseSchema(c.Source(helm.SchemaFile)) })
	return p
}

// conclude finds the cause and the fix of each fault.
func (p *prober) conclude(faults []*fault) (*Result, error) {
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

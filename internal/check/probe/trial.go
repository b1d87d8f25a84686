package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Why an input was not probed.
const (
	pastLimit       = "the chart exceeds the probing limit"
	doesNotRender   = "the template does not render with the values that were tried"
	doesNotParse    = "the template does not produce valid YAML with the values that were tried"
	notPrinted      = "none of the values that were tried make the template print it"
	notDelivered    = "it is not used in a Secret, ConfigMap, env value or argument"
	needsDependency = "its value depends on a missing dependency or on a random function"
)

// trial is an input under settings with which its plain marker arrives.
type trial struct {
	*input
	settings dataflow.Settings
	plain    *helm.Rendered
	landings []*landing
}

// sending are the trial's settings with another marker.
func (t *trial) sending(marker dataflow.Datum) dataflow.Settings {
	settings := slices.Clone(t.settings)
	for i := range settings {
		if slices.Equal(settings[i].Key, t.key) {
			settings[i].Value = marker
		}
	}
	return settings
}

// render is nil if the template fails, or no more may be rendered.
func (p *prober) render(c *helm.Chart, template string, overrides ...helm.Values) *helm.Rendered {
	if r := p.attempt(c, template, overrides...); r != nil && r.Err == nil {
		return r
	}
	return nil
}

func (p *prober) attempt(c *helm.Chart, template string, overrides ...helm.Values) *helm.Rendered {
	if !p.mayRender() {
		return nil
	}
	r := c.Render(template, overrides...)
	p.spend(renderCost + len(r.Text))
	return r
}

func (p *prober) mended(template string, settings dataflow.Settings) (*helm.Rendered, dataflow.Settings) {
	return p.walker.Mended(settings, func(values helm.Values) *helm.Rendered { return p.attempt(p.chart, template, values) })
}

// probe looks for settings that take the input along each of its flows.
func (p *prober) probe(in *input) (landed []*trial) {
	if earlier := p.variables[in.variable()]; earlier != nil {
		earlier.alsoIn = append(earlier.alsoIn, in.template)
		in.sameAs = earlier
		return nil
	}
	var tried []string
	reason := ""
	for _, f := range in.flows {
		if len(tried) == maxTrials || slices.ContainsFunc(landed, func(t *trial) bool { return t.took(f) }) {
			continue
		}
		settings := p.walker.Reach(f, firstSettings(in.key))
		flags := p.flagsFor(in.template, settings)
		if slices.Contains(tried, flags) {
			continue
		}
		tried = append(tried, flags)
		switch t, why := p.try(in, settings); {
		case t != nil:
			landed = append(landed, t)
		case why == pastLimit:
			in.whyUnprobed = why
		default:
			reason = cmp.Or(reason, why)
		}
	}
	p.trials = append(p.trials, landed...)
	if len(landed) == 0 {
		in.whyUnprobed = cmp.Or(in.whyUnprobed, reason)
	} else if name := in.variable(); name != "" {
		p.variables[name] = in
	}
	return landed
}

// firstSettings give the key the plain marker, and the item that has it a name.
func firstSettings(key dataflow.Key) dataflow.Settings {
	var settings dataflow.Settings
	if parent := key.Parent(); (!key.IsElement() && parent.Last() == dataflow.Item) || (key.Last() == "value" && parent.IsElement()) {
		settings = settings.With(parent.Child("name"), dataflow.Entry)
	}
	return settings.With(key, plainMarker)
}

func (p *prober) try(in *input, settings dataflow.Settings) (t *trial, reason string) {
	r, settings := p.mended(in.template, settings)
	switch {
	case !p.mayRender() || p.walker.Spent():
		return nil, pastLimit
	case r == nil:
		return nil, doesNotRender
	case !showsMarker(r.Text):
		return nil, notPrinted
	}
	found, broken := landings(r.Text, p.schema)
	found = slices.DeleteFunc(found, func(l *landing) bool { return !in.isMeantFor(l) })
	// Neither the order of keys nor an empty cluster changes what becomes of a marker.
	gaps := r.GapsFrom(helm.Stubbed | helm.Absent)
	sure := slices.DeleteFunc(slices.Clone(found), func(l *landing) bool { return text.Covers(gaps, l.offset) })
	switch {
	case len(sure) > 0:
		for _, l := range sure {
			l.flow = in.flowTo(r.Origin(l.offset))
		}
		p.keptFields += len(sure[0].field.Doc.Fields)
		return &trial{in, settings, r, sure}, ""
	case len(found) > 0:
		return nil, needsDependency
	case broken:
		return nil, doesNotParse
	}
	return nil, notDelivered
}

// isMeantFor reports whether a place bears out what the input's name suggests.
func (in *input) isMeantFor(l *landing) bool {
	role := l.field.Type.Role
	switch in.kind {
	case certificate:
		return l.field.Type.Holds.IsPEM() || (l.isEntry() && l.isAlone() && (len(l.layers) > 1 || l.field.Node.IsBlock()))
	case freeForm:
		isNamedByUser := strings.Contains(strings.ToUpper(l.field.Name), dataflow.Entry)
		return !l.isEmbedded() && l.isAlone() && isNamedByUser && (role == schema.EnvValue || (role.IsEntry() && namesFreeForm(in.key)))
	}
	return l.isDelivered()
}

// took reports whether the marker of a trial went along a flow.
func (t *trial) took(f *dataflow.Flow) bool {
	return slices.ContainsFunc(t.landings, func(l *landing) bool { return l.flow == f })
}

// flowTo is the flow whose actions printed a marker, or nil. Of several, it is the one with most of them.
func (in *input) flowTo(origin helm.Origin) *dataflow.Flow {
	places := append(slices.Clip(origin.Callers), origin)
	var best *dataflow.Flow
	most := 0
	for _, f := range in.flows {
		matched := 0
		for _, at := range places {
			if slices.ContainsFunc(f.Steps, func(s *dataflow.Step) bool { return s.File == at.File && at.Span.Holds(s.Offset) }) {
				matched++
			}
		}
		if matched > most {
			best, most = f, matched
		}
	}
	return best
}

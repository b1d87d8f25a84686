package probe

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// sample renders certificates through the trials that take one. Those that land in one value go together.
func (p *prober) sample() {
	var groups [][]*trial
	for _, t := range p.trials {
		if t.kind != certificate || slices.ContainsFunc(t.landings, (*landing).wantsEncoding) || p.isConstrained(t.key) {
			continue
		}
		i := slices.IndexFunc(groups, func(group []*trial) bool { return group[0].sharesValueWith(t) })
		if i < 0 {
			groups = append(groups, []*trial{t})
		} else {
			groups[i] = append(groups[i], t)
		}
	}
	for _, group := range groups {
		if !p.sampleTogether(group) && len(group) > 1 {
			for _, t := range group {
				p.sampleTogether([]*trial{t})
			}
		}
		for _, t := range group {
			p.noteLimit(t)
		}
	}
}

func (l *landing) wantsEncoding() bool { return l.isUndecoded() || l.wrapped }

func (t *trial) sharesValueWith(other *trial) bool {
	return t.template == other.template && !slices.Equal(t.key, other.key) && slices.ContainsFunc(t.landings, func(a *landing) bool {
		return slices.ContainsFunc(other.landings, func(b *landing) bool { return a.document == b.document && a.field.Name == b.field.Name })
	})
}

// sampleTogether reports whether each input of the group landed.
func (p *prober) sampleTogether(group []*trial) bool {
	var settings dataflow.Settings
	for _, t := range group {
		for _, setting := range t.settings {
			settings = settings.With(setting.Key, setting.Value)
		}
	}
	var keys, sent []string
	for i, t := range group {
		keys = append(keys, Masked(t.key).String())
		settings, sent = withCertificates(settings, t.key, i, sent)
	}
	template := group[0].template
	r := p.render(p.chart, template, settings.Values())
	if r == nil || !p.delivers(r.Text, sent) {
		return false
	}
	p.result.Samples = append(p.result.Samples, Sample{keys, r, p.flagsFor(template, settings), p.holders(r.Text, sent)})
	return true
}

// withCertificates gives a key a certificate, and a list of them two.
func withCertificates(settings dataflow.Settings, key dataflow.Key, turn int, sent []string) (dataflow.Settings, []string) {
	all := rules.SampleCertificates
	if key.Last() == dataflow.Item {
		return settings.With(key.Parent(), []dataflow.Datum{all[0], all[1]}), all[:]
	}
	next := all[turn%len(all)]
	if !slices.Contains(sent, next) {
		sent = append(sent, next)
	}
	return settings.With(key, next), sent
}

// delivers reports whether a rendering has the body of each certificate in some value, whatever became of its line breaks.
func (p *prober) delivers(rendered string, certificates []string) bool {
	values := p.received(rendered)
	for _, certificate := range certificates {
		for line := range text.Lines(certificate) {
			if !strings.Contains(values, line) {
				return false
			}
		}
	}
	return true
}

func (p *prober) holders(rendered string, certificates []string) []text.Span {
	var spans []text.Span
	for _, d := range DocumentsOf(rendered, p.schema) {
		for _, f := range d.Fields {
			received := f.Value.Received()
			holds := func(certificate string) bool {
				return strings.Contains(received.Text, strings.Split(certificate, "\n")[1])
			}
			if received != nil && slices.ContainsFunc(certificates, holds) {
				spans = append(spans, f.Node.Span.Shift(d.Span.Start))
			}
		}
	}
	return spans
}

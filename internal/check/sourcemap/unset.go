package sourcemap

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// A chart's defaults often leave a value for the user to set. What goes wrong without it is no fault of the chart's.

var errAwaitsValue = errors.New("a template action prints invalid YAML")

// awaitsValue reports whether a finding may be gone once the user has set what is empty.
func (m *mapper) awaitsValue(s sighting, cause helm.Origin, r *release) bool {
	faulty := strings.TrimSpace(s.Span.Of(s.in.Text))
	switch s.Key.Rule {
	case rules.KeyMissing.Name:
		return m.mayPrintKey(strings.Trim(faulty, `"'`))
	case rules.ParseError.Name:
		// Helm itself fails on these, so little is lost by silence.
		if s.in.Origin(s.Span.Start).IsAction || strings.HasSuffix(faulty, ":") {
			return true
		}
	}
	filled := m.filling(s, cause, r)
	if len(filled) == 0 {
		return false
	}
	other := m.chart.As(r.Install).Render(s.in.Template, r.Given, filled.Values())
	return other.Err == nil && !slices.ContainsFunc(m.runRules([]*helm.Rendered{other}), func(o sighting) bool { return o.Key == s.Key })
}

// filling sets the empty keys that the faulty value's actions read. A syntax error may show only on the line after its cause.
func (m *mapper) filling(s sighting, cause helm.Origin, r *release) dataflow.Settings {
	source, span := m.chart.Source(cause.File), s.sourceOf(cmp.Or(s.Reach, s.Span), cause)
	if s.Reach.Len() == 0 {
		span = text.Span{Start: text.LineStart(source, max(text.LineStart(source, span.Start)-1, 0)), End: text.LineEnd(source, span.End)}
	}
	if !strings.Contains(span.Of(source), "{{") {
		return nil
	}
	walker, values := m.walker(), m.chart.Values(r.Given)
	walker.Read(s.in.Template)
	var settings dataflow.Settings
	for _, key := range walker.KeysAt(cause.File, span) {
		given, _ := key.In(values)
		if !key.HasElement() && (given == nil || given == "") {
			settings = settings.With(key, anyValue)
		}
	}
	return settings
}

// anyValue is valid in YAML and in JSON, with quotes and without.
const anyValue = "1"

// mayPrintKey reports whether a template has an entry of that name, which other values may turn on.
func (m *mapper) mayPrintKey(key string) bool {
	return slices.ContainsFunc(m.chart.Templates(), func(template string) bool {
		source := m.chart.Source(template)
		return text.ContainsAny(source, " "+key+": {{", " "+key+": \"{{", " "+key+": |")
	})
}

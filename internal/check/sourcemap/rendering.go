package sourcemap

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/olddeploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// maxFindings bounds the work on a chart whose loops print the same faults without end.
const maxFindings = 1000

// sighting is a finding in one rendered template, with its spans in that.
type sighting struct {
	engine.Finding
	in *helm.Rendered
}

var errRendered = errors.New("a rendering is not edited")

// runRules checks some rendered templates as one set.
func (t *tracer) runRules(all []*helm.Rendered) []sighting {
	var stream strings.Builder
	starts := make([]int, len(all))
	for i, r := range all {
		starts[i] = stream.Len()
		stream.WriteString(r.Text)
		if !strings.HasSuffix(r.Text, "\n") {
			stream.WriteString("\n")
		}
		stream.WriteString("---\n")
	}
	file := value.File{Name: "chart/templates/all.yaml", Text: stream.String(), Part: value.ChartRendering}
	options := engine.Options{Now: t.Now, Lock: errRendered}
	result := t.engine.Check(file, options)
	options.Around = olddeploy.Alone(result.Set.Told)
	if result.Set.AnsweredBy(options.Around) {
		result = t.engine.Check(file, options)
	}
	var sightings []sighting
	for _, f := range result.Findings[:min(len(result.Findings), maxFindings)] {
		i := sort.SearchInts(starts, f.Span.Start+1) - 1
		within := func(span text.Span) text.Span {
			return text.Span{Start: min(max(span.Start-starts[i], 0), len(all[i].Text)), End: min(max(span.End-starts[i], 0), len(all[i].Text))}
		}
		f.Span, f.Reach = within(f.Span), within(f.Reach)
		s := sighting{f, all[i]}
		if f.Key.Rule != rules.IgnoreUnused.Name && !s.isInGap(all) {
			sightings = append(sightings, s)
		}
	}
	return sightings
}

// mayMissText is true where a key, an item or a whole document may be missing, anywhere.
func mayMissText(r *helm.Rendered) bool { return len(r.GapsFrom(helm.Absent|helm.Cluster)) > 0 }

// isInGap reports whether helm, or a real install, may give something else where it counts.
func (s sighting) isInGap(all []*helm.Rendered) bool {
	mayMissKeys := func(r *helm.Rendered) bool {
		return r.Err != nil || mayMissText(r) && text.ContainsAny(r.Text, "Secret\n", "ConfigMap\n", "Secret\r", "ConfigMap\r")
	}
	at := cmp.Or(s.Reach, s.Span)
	touches := func(gap text.Span) bool { return gap.Start <= at.End+len(`"`) && at.Start <= gap.End+len(`"`) }
	return s.in.IsAllGap() || slices.ContainsFunc(s.in.Gaps(), touches) ||
		s.Reach == text.Span{} && mayMissText(s.in) ||
		s.Key.Rule == rules.KeyMissing.Name && slices.ContainsFunc(all, mayMissKeys)
}

func (t *tracer) checkRelease(r release) {
	hasDefaultsAlone := len(r.files) == 0
	for _, s := range t.runRules(r.Rendered) {
		f, origin := t.inTemplate(s)
		if hasDefaultsAlone && t.awaitsValue(s, origin) {
			if s.Key.Rule == rules.ParseError.Name {
				t.Failures[t.name(s.in.Template)] = errAwaitsValue
			}
			continue
		}
		if t.isProbed(s, origin) && (hasDefaultsAlone || s.Severity < rules.Error) {
			continue // the probe says more of the same cause
		}
		switch file, scalar := t.valueBehind(s, r); {
		case scalar != nil && isCause(scalar, s):
			f.Others = append(f.Others, f.File)
			f.File, f.Source, f.Span = file.Name, file.Text, scalar.Span
		case scalar != nil:
			f.Others = append(f.Others, file.Name)
		case origin.File == "":
			continue
		}
		t.add(f)
	}
}

// isProbed reports whether the probe has a finding at the cause, or at an action in the faulty value.
func (t *tracer) isProbed(s sighting, cause helm.Origin) bool {
	return slices.ContainsFunc(t.probed[cause.File], func(action text.Span) bool {
		return action.Start == cause.Span.Start || s.Reach.Len() > 0 && s.sourceOf(s.Reach, cause).Overlaps(action)
	})
}

// sourceOf is the part of the cause's file that printed a part of the rendering, as far as that is known.
func (s sighting) sourceOf(printed text.Span, cause helm.Origin) text.Span {
	span := cause.Span
	for _, at := range []int{printed.Start, printed.End - 1} {
		if origin := s.in.Origin(max(at, 0)); origin.File == cause.File {
			span = text.Span{Start: min(span.Start, origin.Span.Start), End: max(span.End, origin.Span.End)}
		}
	}
	return span
}

// checkSample asks only what became of the certificates, since all else in it is made up.
func (t *tracer) checkSample(sample probe.Sample) {
	for _, s := range t.runRules([]*helm.Rendered{sample.Rendered}) {
		if rules.Find(s.Key.Rule).IsOnLayoutOfPEM() && sample.IsIn(s.Reach) {
			f, _ := t.inTemplate(s)
			f.Headline += ", with a certificate as " + strings.Join(sample.Keys, " and ")
			f.Command = t.command(sample.Flags)
			t.add(f)
		}
	}
}

// inTemplate moves a finding to the innermost action or text that printed it, but into no library that the chart only calls.
func (t *tracer) inTemplate(s sighting) (Finding, helm.Origin) {
	origin := s.in.Origin(s.Span.Start)
	f := Finding{Finding: s.Finding, Others: []string{t.name(s.in.Template)}}
	for _, caller := range origin.Callers {
		f.Others = append(f.Others, t.name(caller.File))
		if t.chart.IsVendored(origin.File) && !t.chart.IsVendored(caller.File) {
			origin = caller
		}
	}
	f.File = t.name(origin.File)
	f.Source = t.chart.Source(origin.File)
	f.Span = origin.Span
	if !origin.IsAction {
		f.Span.End = max(min(f.Span.Start+s.Span.Len(), text.LineEnd(f.Source, f.Span.Start)), f.Span.Start)
	}
	kind, _, _ := strings.Cut(f.Object, "/")
	if mayMissText(s.in) {
		f.Headline = strings.Replace(f.Headline, f.Object, kind, 1) // a part of the name may be missing
		f.Object = kind
	}
	f.Unfixable, f.Reach = "", text.Span{}
	return f, origin
}

package sourcemap

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// maxFindings bounds the work on a chart whose loops print the same faults without end.
const maxFindings = 1000

// sighting is a finding in one rendered template, with its spans in that.
type sighting struct {
	engine.Diagnostic
	in *helm.Rendered
}

var errRendered = errors.New("rendered output cannot be edited")

// runRules checks some rendered templates as one unit.
func (m *mapper) runRules(all []*helm.Rendered) []sighting {
	rendering := m.open(all)
	rendering.Add(rendering.Rendering())
	// Other releases share most with the first. An editor needs each again.
	if m.memory == m.Memory || m.outputs == nil {
		m.outputs = append(m.outputs, rendering.Builds[0].Output())
	}
	return m.runRulesIn(rendering, all)
}

// open makes a file of each rendered template.
func (m *mapper) open(all []*helm.Rendered) *deploy.Repository {
	texts := map[string]string{}
	for _, r := range all {
		texts[r.Template] = r.Text
	}
	rendering := deploy.Open(repo.Texts(texts), m.memory.parsed)
	rendering.CRDs = m.Schema.CRDs
	return rendering
}

func (m *mapper) runRulesIn(rendering *deploy.Repository, all []*helm.Rendered) (sightings []sighting) {
	for _, r := range all {
		if strings.TrimSpace(r.Text) == "" || m.isOutOfFocus(r) {
			continue
		}
		file := value.File{Name: r.Template + ".yaml", Text: withOwnIgnores(r), Part: value.ChartRendering}
		result := engine.Check(file, engine.Options{Schema: m.Schema, Now: m.Now, Lock: errRendered, Deployed: rendering.File(r.Template)})
		for _, gap := range result.Gaps {
			if !gap.Unrendered && !m.folder.IsArchive {
				m.addGap(deploy.Gap{Path: m.pathOf(r.Template), Reason: "in its output, " + gap.Reason})
			}
		}
		for _, d := range result.Findings {
			if s := (sighting{d, r}); d.Key.Rule != rules.IgnoreUnused.Name && !s.isInGap(all) {
				sightings = append(sightings, s)
			}
		}
		if len(sightings) > maxFindings {
			m.addGap(deploy.Gap{Reason: "its output has over 1,000 findings, and the rest are not traced to their source"})
			return sightings[:maxFindings]
		}
	}
	return sightings
}

// withOwnIgnores disarms each ignore-file comment that a helper or a value has put into a rendering.
func withOwnIgnores(r *helm.Rendered) string {
	const word = "ignore-file"
	var edits []text.Edit
	for at := range text.Occurrences(r.Text, word) {
		if origin := r.Origin(at); origin.IsAction || len(origin.Callers) > 0 {
			edits = append(edits, text.Replace(at, at+1, "_"))
		}
	}
	return text.Apply(r.Text, edits)
}

// mayMissText is true where a key, an item or a whole document may be missing, anywhere.
func mayMissText(r *helm.Rendered) bool { return len(r.GapsFrom(helm.Absent|helm.Cluster)) > 0 }

// isInGap reports whether helm, or a real install, may give something else where it counts.
func (s sighting) isInGap(all []*helm.Rendered) bool {
	mayMissKeys := func(r *helm.Rendered) bool {
		return r.Err != nil || (mayMissText(r) && text.ContainsAny(r.Text, "Secret\n", "ConfigMap\n", "Secret\r", "ConfigMap\r"))
	}
	at := cmp.Or(s.Reach, s.Span)
	touches := func(gap text.Span) bool { return gap.Start <= at.End+len(`"`) && at.Start <= gap.End+len(`"`) }
	return s.in.IsAllGap() || slices.ContainsFunc(s.in.Gaps(), touches) ||
		(s.Reach == text.Span{} && mayMissText(s.in)) ||
		(s.Key.Rule == rules.KeyMissing.Name && slices.ContainsFunc(all, mayMissKeys))
}

func (m *mapper) checkRelease(r *release) {
	for _, s := range m.afterPostRenderers(r) {
		f, origin := m.inTemplate(s)
		if r.awaitsValues() && m.awaitsValue(s, origin, r) {
			if s.Key.Rule == rules.ParseError.Name && len(m.releases) == 1 {
				m.Failures[m.pathOf(s.in.Template)] = errAwaitsValue
			}
			continue
		}
		if m.isProbed(s, origin) && (len(r.layers) == 0 || s.Severity < rules.Error) {
			continue // the probe says more of the same cause
		}
		culprit := m.valueBehind(s, r)
		switch {
		case culprit != nil && (culprit.isCause || m.folder.IsArchive):
			m.addAtValue(r, f, culprit)
		case culprit != nil:
			f.Via = append(f.Via, deploy.At(culprit.Node))
			m.addFor(r, f)
		case m.folder.IsArchive && s.Key.Rule == rules.ParseError.Name && r.Installed && !r.Open:
			problem := "with these values, the chart's " + s.in.Template + " prints YAML that does not parse"
			m.addFault(r, deploy.Fault{At: r.place(), Via: r.valuesPlaces(), Problem: problem, Remedy: "correct the values that this template prints"})
		case origin.File != "":
			m.addFor(r, f)
		}
	}
}

const remedyInValues = "change this value, because the chart's output comes from it"

func (m *mapper) addAtValue(r *release, f engine.Diagnostic, value *culprit) {
	at := deploy.At(value.Node)
	f.Via = append(f.Via, deploy.Place{Path: f.File, Span: f.Span})
	f.File, f.Span, f.Digest = at.Path, at.Span, sha256.Sum256([]byte(value.Value))
	if !value.isCause {
		f.Remedy = remedyInValues
	}
	if r.owns(value.Node) {
		m.addFor(r, f)
	} else {
		m.add(f)
	}
}

// isProbed reports whether the probe has a finding at the cause, or at an action in the faulty value.
func (m *mapper) isProbed(s sighting, cause helm.Origin) bool {
	return slices.ContainsFunc(m.probed[cause.File], func(action text.Span) bool {
		return action.Start == cause.Span.Start || (s.Reach.Len() > 0 && s.sourceOf(s.Reach, cause).Overlaps(action))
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
func (m *mapper) checkSample(sample probe.Sample) {
	for _, s := range m.runRules([]*helm.Rendered{sample.Rendered}) {
		if rules.Find(s.Key.Rule).IsOnLayoutOfPEM() && sample.IsIn(s.Reach) {
			f, _ := m.inTemplate(s)
			f.Headline += ", with a certificate as " + strings.Join(sample.Keys, " and ")
			f.Command = m.command(sample.Flags)
			m.add(f)
		}
	}
}

// inTemplate moves a finding to the innermost action or text that printed it, but into no library that the chart only calls.
func (m *mapper) inTemplate(s sighting) (engine.Diagnostic, helm.Origin) {
	origin := s.in.Origin(s.Span.Start)
	f := s.Diagnostic
	f.Via = m.places(s.in.Template)
	for _, other := range s.Via {
		f.Via = append(f.Via, m.places(other.Path)...)
	}
	if origin.IsAction {
		f.Via = append(f.Via, m.places(m.filesReadAt(s.in, origin)...)...)
	}
	for _, caller := range origin.Callers {
		f.Via = append(f.Via, deploy.Place{Path: m.pathOf(caller.File), Span: caller.Span})
		if m.chart.IsVendored(origin.File) && !m.chart.IsVendored(caller.File) {
			origin = caller
		}
	}
	f.File = m.pathOf(origin.File)
	f.Span = m.chart.Extent(origin, s.Span.Len())
	if origin.IsAction {
		// The fault is the action's, whichever value of whichever release shows it.
		f.Digest = sha256.Sum256([]byte(f.Span.Of(m.chart.Source(origin.File))))
	}
	kind, _, _ := strings.Cut(f.Object, "/")
	if mayMissText(s.in) {
		f.Headline = strings.Replace(f.Headline, f.Object, kind, 1) // a part of the name may be missing
		f.Object = kind
	}
	f.Unfixable, f.Unit, f.Reach = "", "", text.Span{}
	return f, origin
}

// filesReadAt are the files other than values that an action may have printed from.
func (m *mapper) filesReadAt(r *helm.Rendered, action helm.Origin) (names []string) {
	code := action.Span.Of(m.chart.Source(action.File))
	if strings.Contains(code, ".Chart.") {
		names = append(names, helm.MetadataFile)
	}
	if strings.Contains(code, ".Files") {
		names = append(names, r.ReadFiles()...)
	}
	return names
}

package sourcemap

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/reads"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// falsy is a false, a 0 or an empty string that a release gives to its chart.
type falsy struct {
	entry
	given dataflow.Datum
	// standard is the chart's default, if it has one.
	standard dataflow.Datum
}

// findSwallowed looks for the values that a template takes for unset.
func (m *mapper) findSwallowed(r *release, top reads.Key) {
	var all []falsy
	for _, layer := range r.layers {
		entry{value: layer.Tree(), read: top}.walk(func(e entry) bool {
			if _, last, _ := r.entry(e.path); e.value.Kind == document.Scalar && last == e.value && !e.value.IsAbsent() && dataflow.IsEmpty(e.value.Data()) {
				standard, _ := dataflow.Key(e.path).In(m.standard())
				all = append(all, falsy{e, e.value.Data(), standard})
			}
			return e.read != nil
		})
	}
	proofs := maxProofs
	renderWith := func(f falsy, other dataflow.Datum) []*helm.Rendered {
		proofs--
		return m.renderWith(r, helm.With(r.Given, f.path, other))
	}
	all = slices.DeleteFunc(all, func(f falsy) bool { return proofs > 0 && m.isReplaced(r, f, renderWith) })
	for _, f := range all {
		if proofs > 0 {
			m.checkGuards(r, f, renderWith)
		}
	}
}

type rerender func(falsy, dataflow.Datum) []*helm.Rendered

// isReplaced reports a value for which a template prints just what it prints for the fallback.
func (m *mapper) isReplaced(r *release, f falsy, renderWith rerender) bool {
	for i, rendered := range r.Rendered {
		for _, replacement := range rendered.Replacements() {
			if !m.mayBeOf(replacement, f) {
				continue
			}
			other := renderWith(f, replacement.Fallback)
			isSwallowed := len(other) == len(r.Rendered) && other[i].Text == rendered.Text && len(other[i].Replacements()) < len(rendered.Replacements())
			if isSwallowed {
				m.addSwallowed(r, f, rules.ReplacedByDefault, reads.Site{File: replacement.File, Offset: replacement.Span.Start})
			}
			return isSwallowed
		}
	}
	return false
}

// mayBeOf reports whether a replacement may be that of a value, and goes against what the release has asked for.
func (m *mapper) mayBeOf(replacement helm.Replacement, f falsy) bool {
	isAt := func(site reads.Site) bool {
		return site.File == replacement.File && replacement.Span.Holds(site.Offset)
	}
	if fmt.Sprint(replacement.Given) != fmt.Sprint(f.given) || !slices.ContainsFunc(f.read.Defaults(), isAt) {
		return false
	}
	// A chart's own empty default means "work it out", and a release that repeats it means the same.
	switch isStandard := reflect.DeepEqual(f.given, f.standard); f.value.Type {
	case document.Boolean:
		return !isStandard || replacement.IsLiteral
	case document.Number:
		return !isStandard
	}
	return replacement.IsLiteral && !dataflow.IsEmpty(f.standard)
}

// checkGuards reports a value for which a template leaves out the very field that would have it.
func (m *mapper) checkGuards(r *release, f falsy, renderWith rerender) {
	guards := f.read.Guards()
	isAskedFor := f.standard == nil || !dataflow.IsEmpty(f.standard)
	if len(guards) == 0 || f.value.Type == document.String || !isAskedFor {
		return
	}
	var truthy dataflow.Datum = 1.0
	if f.value.Type == document.Boolean {
		truthy = true
	}
	other := renderWith(f, truthy)
	for i, rendered := range r.Rendered {
		if len(other) == len(r.Rendered) && rendered.Err == nil && strings.Count(other[i].Text, "\n") > strings.Count(rendered.Text, "\n") {
			m.addSwallowed(r, f, rules.DroppedByCondition, guards[0])
			return
		}
	}
}

func (m *mapper) addSwallowed(r *release, f falsy, c *rules.Case, site reads.Site) {
	line := 1 + strings.Count(m.chart.Source(site.File)[:site.Offset], "\n")
	words := rules.Words{"value": strings.Replace(fmt.Sprintf("%#v", f.given), `""`, "empty", 1), "site": fmt.Sprint(site.File, ":", line)}
	d := diagnose(rules.TemplateDefault, c, words, deploy.At(f.value), "")
	d.Path, d.Key.Path = f.String(), f.String()
	d.Headline = d.Path + " " + d.Headline
	d.Via = []deploy.Place{m.folder.Place(site.File, text.Span{Start: site.Offset, End: text.LineEnd(m.chart.Source(site.File), site.Offset)})}
	if m.folder.IsArchive {
		d.Remedy = "set it another way, such as with a post-render patch, or ask the chart's authors to check for the key with hasKey"
	}
	m.addFor(r, d)
}

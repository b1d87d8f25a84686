package probe

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// candidates are the edits at a site that may mend the fault, the plainest first.
func (f *fault) candidates(s site) []text.Edit {
	if f.wouldChangeOthers(s) {
		return nil
	}
	switch f.reason {
	case rules.EncodedAgain:
		return s.removed()
	case rules.EncodedInStringData:
		return slices.Concat(s.removed(), s.ifAlone(s.renamed("quote")))
	case rules.EncodedWithQuotes:
		if s.joins() {
			return nil
		}
		return slices.Concat(s.removed(), s.renamed(`default ""`))
	case rules.NotEncoded:
		return s.throughForText("b64enc")
	case rules.AddedSpace:
		return s.stripped()
	case rules.UnindentedPEM:
		return slices.Concat(s.indented(), s.unquoted("quote"), s.ifAlone(s.through("quote")))
	case rules.UnescapedInURL:
		if s.calls("urlquery") {
			return s.followedBy(spaceForURL)
		}
		return s.throughForText(forURL)
	case rules.Unquoted:
		return slices.Concat(s.ifAlone(s.through("quote")), s.formatted(""), s.formatted(withDefault))
	}
	return f.requotings(s)
}

// wouldChangeOthers reports whether a site also carries text that is right as it is, which no render here may show.
// All that passes the first b64enc also passes the second.
func (f *fault) wouldChangeOthers(s site) bool {
	first := slices.IndexFunc(f.flow.Steps, func(step *dataflow.Step) bool { return step.Function == "b64enc" })
	recodes := f.reason == rules.NotEncoded || (f.reason == rules.UnescapedInURL && !s.calls("urlquery")) ||
		(f.reason == rules.EncodedAgain && f.flow.Steps[first] != s.Step)
	return recodes && f.flow.Shares(s.Step)
}

func (f *fault) requotings(s site) []text.Edit {
	if s.calls("squote") {
		return s.renamed("quote")
	}
	edits := s.unquoted("quote")
	// default takes 0 and false for no value, and a variable may well be either.
	if f.kind != freeForm {
		edits = append(edits, s.unquoted(orEmpty+"quote")...)
	}
	if !f.inJSON() {
		edits = slices.Concat(edits, s.formatted(""), s.formatted(withDefault))
	}
	if f.layer.node.Style == document.SingleQuoted {
		return append(edits, s.through(forSingleQuotes)...)
	}
	return append(edits, s.through(forDoubleQuotes)...)
}

// findFix is the first edit that renders prove, with its site. Without one, the site is the first suspect.
func (p *prober) findFix(f *fault, suspects []site) (site, *text.Edit) {
	all := append([]string{screenMarker}, markers...)
	for _, s := range suspects[:min(len(suspects), maxSuspects)] {
		if !p.mayRender() || !p.knowsEveryUse(s, f) {
			continue
		}
		for _, edit := range f.candidates(s) {
			if !p.mayRender() {
				break
			}
			p.spend(len(s.source))
			edited, err := p.chart.With(s.File, text.Apply(s.source, []text.Edit{edit}))
			if err == nil && p.arrivesIn(edited, f, all...) && p.keepsOrdinaryOutput(edited, s, f) {
				edit = edit.Narrow(s.source)
				return s, &edit
			}
		}
	}
	return suspects[0], nil
}

// arrivesIn reports whether the markers arrive at the fault's place in an edited chart. A certificate input is sent a certificate.
func (p *prober) arrivesIn(edited *helm.Chart, f *fault, sent ...string) bool {
	if f.kind == certificate {
		sent = rules.SampleCertificates[:1]
	}
	s := p.sender(edited, f.trial)
	l := f.landingIn(s.send(plainMarker), p)
	return l != nil && !slices.ContainsFunc(sent, func(marker string) bool { return !f.isSound(l, s.arrival(l, marker)) })
}

// landingIn is the fault's place in another rendering of the plain marker, if it arrives there as it should.
func (f *fault) landingIn(r *helm.Rendered, p *prober) *landing {
	if r == nil {
		return nil
	}
	found, _ := landings(r.Text, p.schema)
	for _, l := range found {
		if l.isAt(f.landing) && !l.wrapped && !l.isUndecoded() && (l.isWhole() || !f.changesPlain()) {
			return l
		}
	}
	return nil
}

// isSound forgives a certificate its last newline, which is another rule's business.
func (f *fault) isSound(l *landing, a arrival) bool {
	if f.kind == certificate {
		return a.outcome == intact || (strings.TrimSpace(a.got) == strings.TrimSpace(a.sent) && l.isAlone())
	}
	return a.outcome == intact
}

// changesPlain reports whether even a plain value arrives wrong, so that a fix has to change ordinary output.
func (f *fault) changesPlain() bool {
	return f.rule == rules.TemplateEncoding || f.reason == rules.AddedSpace
}

// keepsOrdinaryOutput compares the renderings that an edit can touch: of a plain word, of a number, of no value,
// of the other inputs that pass the site, and of the defaults and a team's values.
func (p *prober) keepsOrdinaryOutput(edited *helm.Chart, at site, f *fault) bool {
	c := comparison{schema: p.schema}
	if f.changesPlain() {
		c.mended = func(before, _ *value.Field) bool { return before.Name == f.field.Name }
	}
	if f.reason == rules.UnescapedInURL {
		c.mended = sameButForURLEscapes
	}
	ordinary := []dataflow.Settings{f.settings, f.settings.Without(f.key), f.sending(nil)}
	if f.kind != certificate && !f.changesPlain() {
		ordinary = append(ordinary, f.sending(numberMarker))
	}
	for _, settings := range ordinary {
		before := p.render(p.chart, f.template, settings.Values())
		if before != nil && !p.showsNotation(before) && !p.rendersAlike(edited, c, before, settings.Values()) {
			return false
		}
	}
	for _, t := range p.trials {
		if !t.passes(at) {
			continue
		}
		if !p.stillArrives(edited, t) || (t != f.trial && !p.rendersAlike(edited, c, t.plain, t.settings.Values())) {
			return false
		}
	}
	return p.keepsRenderings(edited, c, at.File)
}

// showsNotation reports whether a function has already failed a value, so that there is no ordinary output to keep.
func (p *prober) showsNotation(r *helm.Rendered) bool {
	return text.ContainsAny(p.received(r.Text), "%!s(float64="+digitsMarker, "%!s(<nil>)", url.QueryEscape("<no value>"))
}

func (t *trial) passes(at site) bool {
	return slices.ContainsFunc(t.flows, func(f *dataflow.Flow) bool { return slices.ContainsFunc(f.Steps, at.holds) })
}

// keepsRenderings compares the templates that may use an edited file, under each set of values that was given.
func (p *prober) keepsRenderings(edited *helm.Chart, c comparison, file string) bool {
	isShared := !slices.Contains(p.chart.Templates(), file) || strings.Contains(p.chart.Source(file), "define")
	for _, rendering := range p.renderings {
		for _, before := range rendering.Rendered {
			mayUse := before.Template == file || isShared
			if mayUse && before.Err == nil && !p.rendersAlike(edited.As(rendering.Install), c, before, rendering.Given) {
				return false
			}
		}
	}
	return p.mayRender()
}

func (p *prober) rendersAlike(edited *helm.Chart, c comparison, before *helm.Rendered, overrides ...helm.Values) bool {
	after := p.render(edited, before.Template, overrides...)
	return after != nil && c.same(before.Text, after.Text)
}

// proveTogether withdraws the edits that overlap, or that do not work beside the others. Past the limit, it withdraws all.
func (p *prober) proveTogether() {
	for {
		fixed := slices.DeleteFunc(slices.Clone(p.causes), func(c *cause) bool { return c.Edit == nil })
		if len(fixed) < 2 {
			return
		}
		failing := p.firstFailing(fixed)
		if failing == nil {
			return
		}
		if p.mayRender() {
			fixed = []*cause{failing}
		}
		for _, c := range fixed {
			c.Edit = nil
		}
	}
}

func (p *prober) firstFailing(fixed []*cause) *cause {
	slices.SortStableFunc(fixed, func(a, b *cause) int { return cmp.Compare(a.Edit.Start, b.Edit.Start) })
	edits, last := map[string][]text.Edit{}, map[string]*cause{}
	for _, c := range fixed {
		if earlier := last[c.File]; earlier != nil && c.Edit.Start <= earlier.Edit.End {
			return c
		}
		edits[c.File] = append(edits[c.File], *c.Edit)
		last[c.File] = c
	}
	edited := p.chart
	for _, file := range slices.Sorted(maps.Keys(edits)) {
		var err error
		edited, err = edited.With(file, text.Apply(p.chart.Source(file), edits[file]))
		if err != nil {
			return last[file]
		}
	}
	for _, c := range fixed {
		if !c.isMendedIn(edited) {
			return c
		}
	}
	return nil
}

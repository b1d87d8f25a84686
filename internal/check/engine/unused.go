package engine

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// embedded are the ignores of the strings in a document, each once however many aliases lead to it.
func (s scopes) embedded(top *value.Document) []*ignores {
	var all []*ignores
	byPlace := map[string]*ignores{}
	for d := range top.All() {
		g := s[d.Outer]
		if g == nil || d == top {
			continue
		}
		place := placeOf(g.in)
		if byPlace[place] == nil {
			byPlace[place] = g
			all = append(all, g)
		}
		for i, d := range g.all {
			byPlace[place].all[i].used = byPlace[place].all[i].used || d.used
		}
	}
	return all
}

func (p *pass) reportUnused(g *ignores, judge *redact.Judge) {
	for _, d := range g.all {
		known := rules.Find(d.rule) != nil
		mayBeNeeded := p.incomplete && (known || (d.rule == "" && d.wholeFile))
		if d.used || mayBeNeeded || d.rule == rules.IgnoreUnused.Name {
			continue
		}
		mayQuote := rules.LooksLikeName(d.rule) && !judge.Secret(g.in.Field)
		found := rules.Unused(d.rule, d.wholeFile, mayQuote)
		found.Field, found.In, found.At = g.in.Field, g.in, d.span
		if g.silences(found.Rule, target(g.in.Text, d.span)) {
			continue
		}
		for _, c := range p.admit([]rules.Finding{found}, scopes{&p.root.Value: p.ignores, g.in: g}, judge) {
			p.report(c, "", judge, p.maskAround(found))
		}
	}
}

// maskAround shows only the words of an ignore comment, and those only if they are rule names.
func (p *pass) maskAround(comment rules.Finding) *redact.Mask {
	span, exact := locate(comment)
	words := strings.FieldsFunc(span.Of(p.file.Text), func(r rune) bool { return strings.ContainsRune("#, \t", r) })
	isHarmless := func(word string) bool {
		return slices.Contains([]string{rules.IgnorePrefix, "ignore", "ignore-file"}, word) || rules.Find(word) != nil || rules.LooksLikeName(word)
	}
	if !exact || slices.ContainsFunc(words, func(word string) bool { return !isHarmless(word) }) {
		span.End = span.Start
	}
	return redact.Hide(text.Span{End: span.Start}, text.Span{Start: span.End, End: len(p.file.Text)})
}

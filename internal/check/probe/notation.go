package probe

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// explain finds the value that Go printed so. Without one there is no case: a string or a file spells the notation out.
// shown is the notation with no value in it.
func (p *prober) explain(l leftover) (reason *rules.Case, key, shown string) {
	values := p.chart.Values(l.rendering.Given)
	keys := p.keysAt(l)
	if len(keys) > maxKeys {
		return nil, "", ""
	}
	keyWith := func(matches func(dataflow.Datum) bool) dataflow.Key {
		for _, key := range keys {
			if slices.ContainsFunc(under(key, values), matches) {
				return key
			}
		}
		return nil
	}
	if keyWith(func(d dataflow.Datum) bool { return spells(d, l.notation) }) != nil {
		return nil, "", ""
	}
	switch {
	case strings.Contains(l.notation, "<n"):
		return p.explainNothing(l, keys, values)
	case strings.HasPrefix(l.notation, "%!"):
		return p.explainVerb(l, keyWith(func(d dataflow.Datum) bool { return strings.Contains(l.printed, fmt.Sprintf("%T=%v", d, d)) }))
	case l.notation == "map[":
		reason, shown = rules.PrintedMapping, "map[…]"
	default:
		reason = rules.PrintedExponent
	}
	if found := keyWith(l.isPrintOf); found != nil {
		return reason, Masked(found).String(), shown
	}
	return nil, "", ""
}

func (l leftover) isPrintOf(d dataflow.Datum) bool {
	switch d := d.(type) {
	case float64:
		return d == math.Trunc(d) && math.Abs(d) < math.MaxInt64 && fmt.Sprint(math.Abs(d)) == l.notation
	case dataflow.Mapping:
		first := "]"
		if len(d) > 0 {
			first = slices.Min(slices.Collect(maps.Keys(d))) + ":"
		}
		return strings.HasPrefix(l.printed, "map["+first)
	}
	return false
}

// under is what a key leads to, through every element of each range. A key that is not there gives nil.
func under(key dataflow.Key, d dataflow.Datum) []dataflow.Datum {
	if len(key) == 0 {
		return []dataflow.Datum{d}
	}
	mapping, _ := d.(dataflow.Mapping)
	children := []dataflow.Datum{mapping[key[0]]}
	if key[:1].IsElement() {
		children = childrenOf(d)
	}
	var found []dataflow.Datum
	for _, child := range children {
		found = append(found, under(key[1:], child)...)
	}
	return found
}

func childrenOf(d dataflow.Datum) []dataflow.Datum {
	if mapping, isMapping := d.(dataflow.Mapping); isMapping {
		return slices.Collect(maps.Values(mapping))
	}
	list, _ := d.([]dataflow.Datum)
	return list
}

func spells(d dataflow.Datum, notation string) bool {
	if s, isText := d.(string); isText {
		return strings.Contains(s, notation)
	}
	return slices.ContainsFunc(childrenOf(d), func(child dataflow.Datum) bool { return spells(child, notation) })
}

// explainNothing is silent if values.yaml names any of the unset keys, which is then for the user to set.
func (p *prober) explainNothing(l leftover, keys []dataflow.Key, values helm.Values) (reason *rules.Case, key, shown string) {
	unset := slices.DeleteFunc(slices.Clone(keys), func(key dataflow.Key) bool {
		return !slices.ContainsFunc(under(key, values), func(d dataflow.Datum) bool { return d == nil })
	})
	isUsers := func(key dataflow.Key) bool { return key[0] == "global" || p.describe(key).found }
	if len(unset) == 0 || slices.ContainsFunc(unset, isUsers) {
		return nil, "", ""
	}
	return rules.PrintedNothing, Masked(unset[0]).String(), l.notation
}

func (p *prober) explainVerb(l leftover, key dataflow.Key) (reason *rules.Case, name, shown string) {
	verb, _, _ := strings.Cut(l.notation, "(")
	action := l.origin.Span.Of(p.chart.Source(l.origin.File))
	switch {
	case key != nil:
		return rules.WrongVerb, Masked(key).String(), verb + "(…)"
	case strings.Contains(action, "printf") && !text.ContainsAny(action, "%!", ".Files"):
		return rules.WrongVerb, "printf", verb + "(…)"
	}
	return nil, "", ""
}

// keyWord is a word of an action that reads a value.
var keyWord = text.Pattern(`(\$\w*)?(\.\w+)+|\$\w+|\B\.\B`)

// printingDigits are the edits that print a key's number in full. int64 makes 0 of text, so it needs a schema that refuses text.
func (p *prober) printingDigits(s site, key dataflow.Key) []text.Edit {
	if p.schemaOf(key)["type"] == "integer" {
		return s.through("int64")
	}
	pipeline := s.pipeline()
	words := keyWord().FindAllStringIndex(pipeline.Of(s.source), -1)
	if len(words) != 1 {
		return nil
	}
	word := text.Span{Start: words[0][0], End: words[0][1]}.Shift(pipeline.Start)
	spelt := fmt.Sprintf(`ternary (toJson %[1]s) %[1]s (kindIs "float64" %[1]s)`, word.Of(s.source))
	if word != pipeline {
		spelt = "(" + spelt + ")"
	}
	return []text.Edit{{Span: word, Text: spelt}}
}

// fixExponent edits only an action that prints one key that is a number.
func (p *prober) fixExponent(c *cause, l leftover) {
	number, err := strconv.ParseFloat(l.notation, 64)
	keys := p.walker.KeysAt(c.File, c.Span)
	if err != nil || len(keys) != 1 || keys[0].HasElement() {
		return
	}
	integer := strconv.FormatFloat(number, 'f', 0, 64)
	c.isMendedIn = func(edited *helm.Chart) bool {
		after := p.render(edited.As(l.rendering.Install), l.rendered.Template, l.rendering.Given)
		return after != nil && strings.Count(p.received(after.Text), integer) > strings.Count(p.received(l.rendered.Text), integer)
	}
	var sites []site
	for _, f := range p.walker.Flows(l.rendered.Template, func(key dataflow.Key) bool { return slices.Equal(key, keys[0]) }) {
		if all := p.sites(f); len(all) > 0 && c.holds(all[0].Step) {
			sites = all[:1]
		}
	}
	for _, s := range sites {
		for _, edit := range p.printingDigits(s, keys[0]) {
			edited, err := p.chart.With(s.File, text.Apply(s.source, []text.Edit{edit}))
			if err == nil && c.isMendedIn(edited) && p.keepsRenderings(edited, comparison{p.schema, sameButForExponents}, s.File) {
				edit = edit.Narrow(s.source)
				c.Edit = &edit
			}
		}
	}
}

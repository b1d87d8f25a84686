package probe

import (
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// exponentForm is how Go prints a large float.
const exponentForm = `\d(\.\d+)?e\+\d\d`

var (
	notation = text.Pattern(`%![a-zA-Z]?\((<nil>\)|[\w*\[])|<nil>|<no value>|\bmap\[|` + exponentForm)
	// notationSigns spare most renderings the parser.
	notationSigns = []string{"%!", "<nil>", "<no value>", "map[", "e+0", "e+1"}
	// The text around a number that YAML or JSON reads as one.
	beforeNumber = text.Pattern(`(^\s*- +|^\s*(- +)?["']?[\w./-]+["']?: +|": ?)-?$`)
	afterNumber  = text.Pattern(`^(\s*$|\s+#|\s*[,}])`)
)

// leftover is some of Go's notation in a value.
type leftover struct {
	rendering *Rendering
	rendered  *helm.Rendered
	origin    helm.Origin
	// printed runs from the notation to the end of its line. It may have a value, and is not to be shown.
	printed, notation string
}

// sighting is a notation that an action printed under one set of values. Each is looked into once.
type sighting struct {
	file     string
	action   text.Span
	notation string
	values   *Rendering
	template string
}

func (l leftover) sighting() sighting {
	return sighting{l.origin.File, l.origin.Span, l.notation, l.rendering, l.rendered.Template}
}

func (p *prober) findLeftovers(rendering *Rendering) {
	for _, r := range rendering.Rendered {
		if r.Err != nil || p.chart.IsVendored(r.Template) || (p.focus != nil && !r.Ran(p.focus)) {
			continue
		}
		for _, missing := range r.MissingFiles() {
			p.reportMissing(leftover{rendering: rendering, rendered: r, origin: missing.Origin}, missing)
		}
		for _, span := range document.SplitRendering(r.Text) {
			if source := span.Of(r.Text); text.ContainsAny(source, notationSigns...) || strings.Contains(source, "kind: Secret") {
				p.searchDocument(rendering, r, span)
			}
		}
	}
}

func (p *prober) searchDocument(rendering *Rendering, r *helm.Rendered, span text.Span) {
	gaps := sync.OnceValue(r.Gaps)
	for _, d := range DocumentsOf(span.Of(r.Text), p.schema) {
		for _, f := range d.Fields {
			received := f.Value.Received()
			if received == nil || f.Unread || f.Node.Type != document.String || !text.ContainsAny(received.Text, notationSigns...) {
				continue
			}
			for _, at := range notation().FindAllStringIndex(received.Text, maxLeftovers) {
				found := text.Span{Start: at[0], End: at[1]}
				offset := span.Start + d.Span.Start + offsetOf(received, found.Start)
				if isHarmless(received.Text, found) || text.Covers(gaps(), offset) {
					continue
				}
				rest := received.Text[found.Start:text.LineEnd(received.Text, found.Start)]
				p.reportLeftover(leftover{rendering, r, r.Origin(offset), rest, found.Of(received.Text)})
			}
		}
	}
}

// offsetOf carries an offset in what a field's consumer gets to the field's document.
func offsetOf(received *value.Value, at int) int {
	layers := []layer{{tree: received.Doc.Tree, node: received.Node}}
	if received.Layer == value.Base64 {
		layers = append(layers, layer{})
	}
	return outerOffset(layers, at)
}

// isHarmless reports whether a notation is in a comment, or is a number to the YAML or JSON that has it.
func isHarmless(s string, found text.Span) bool {
	const maxLead = 256
	before := s[max(found.Start-maxLead, 0):found.Start]
	before = before[text.LineStart(before, len(before)):]
	if strings.HasPrefix(strings.TrimSpace(before), "#") {
		return true
	}
	return text.IsDigit(s[found.Start]) && beforeNumber().MatchString(before) && afterNumber().MatchString(s[found.End:text.LineEnd(s, found.End)])
}

// reportMissing wants the name written in the action. One that is a value is a file for the user to add.
func (p *prober) reportMissing(l leftover, missing helm.MissingFile) {
	if !missing.IsExpected && missing.Name != "" && strings.Contains(l.origin.Span.Of(p.chart.Source(l.origin.File)), missing.Name) {
		p.addLeftover(l, rules.FileMissing, ".Files.Get", "")
	}
}

func (p *prober) reportLeftover(l leftover) {
	if !l.origin.IsAction || p.chart.IsVendored(l.origin.File) || p.joinsKnown(l) {
		return
	}
	seen := l.sighting()
	if p.sightings[seen] {
		return
	}
	if len(p.sightings) >= maxLeftovers || !p.mayRender() {
		if rest := (Unreached{"*", l.rendered.Template, pastLimit}); !slices.Contains(p.result.Unreached, rest) {
			p.result.Unreached = append(p.result.Unreached, rest)
		}
		return
	}
	p.sightings[seen] = true
	reason, key, shown := p.explain(l)
	if reason == nil {
		return
	}
	if c := p.addLeftover(l, reason, key, shown); c != nil && reason == rules.PrintedExponent {
		p.fixExponent(c, l)
	}
}

// joinsKnown adds a leftover's files to the finding that its action already has.
func (p *prober) joinsKnown(l leftover) bool {
	i := slices.IndexFunc(p.causes, func(c *cause) bool {
		return c.Rule == rules.TemplateLeftover && c.File == l.origin.File && c.Span == l.origin.Span
	})
	if i >= 0 && !p.sightings[l.sighting()] {
		p.sightings[l.sighting()] = true
		p.involveSources(p.causes[i], l)
	}
	return i >= 0
}

// involveSources adds the templates that a leftover came through, and the values files that have a say in it.
func (p *prober) involveSources(c *cause, l leftover) {
	for _, caller := range l.origin.Callers {
		c.involve(caller.File)
	}
	c.involve(l.rendered.Template)
	keys := p.keysAt(l)
	use := Use{Rendering: l.rendering}
	if i := slices.IndexFunc(keys, func(key dataflow.Key) bool { return isSet(key, l.rendering.Given) }); i >= 0 {
		use.Key = keys[i]
	} else if len(keys) > 0 {
		c.involve(helm.DefaultsFile)
	}
	c.Uses = append(c.Uses, use)
}

// keysAt are those that a leftover's action reads.
func (p *prober) keysAt(l leftover) []dataflow.Key {
	p.walker.Read(l.rendered.Template)
	return p.walker.KeysAt(l.origin.File, l.origin.Span)
}

func isSet(key dataflow.Key, values helm.Values) bool {
	return slices.ContainsFunc(under(key, values), func(d dataflow.Datum) bool { return d != nil })
}

func (p *prober) addLeftover(l leftover, reason *rules.Case, key, shown string) *cause {
	if p.chart.IsVendored(l.origin.File) || p.joinsKnown(l) {
		return nil
	}
	c := &cause{Finding: Finding{
		Rule: rules.TemplateLeftover, Case: reason, Words: rules.Words{"printed": shown}, Flags: p.flagsFor(l.rendered.Template, nil),
		File: l.origin.File, Span: l.origin.Span, Key: key,
	}}
	p.involveSources(c, l)
	p.causes = append(p.causes, c)
	return c
}

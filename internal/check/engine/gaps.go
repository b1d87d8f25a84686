package engine

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func (p *pass) addGap(gap deploy.Gap) {
	if !slices.ContainsFunc(p.Gaps, func(known deploy.Gap) bool { return known.Reason == gap.Reason }) {
		p.Gaps = append(p.Gaps, gap)
	}
}

// noteGaps says what a document leaves unchecked. reported says that a rule has a finding for its not parsing.
func (p *pass) noteGaps(d *value.Document, reported bool) {
	p.incomplete = p.incomplete || d.Err != nil || d.TooDeep
	switch {
	case d.TooDeep:
		p.addGap(deploy.Gap{Reason: value.ErrTooDeep.Error(), Limit: true})
	case d.Err == document.ErrTooLarge:
		p.addGap(deploy.Gap{Reason: d.Err.Reason})
	case d.TooLarge:
		p.addGap(deploy.Gap{Reason: "its output has too much embedded YAML to check all of it"})
	case d.Abridged:
		p.addGap(deploy.Gap{Reason: "its aliases expand to over 4 MiB; beyond that, each value is checked only once for each kind of field"})
	case d.Err == nil || reported:
	case d.Layer != "":
		p.addGap(deploy.Gap{Reason: "embedded YAML contains another tool's syntax", Unrendered: true})
	case p.root.Matters(d) || p.options.Piped:
		p.addGap(deploy.Gap{Reason: whyUnparsed(d), Unrendered: true})
	}
	for _, f := range d.Fields {
		isText := f.Value != nil && !f.Unread && f.Node.Text() != "" && f.HasEntries()
		// value-type reports any other.
		if isText && (f.Value.IsStandIn() || !f.Type.Shape.Known()) {
			p.addGap(deploy.Gap{Reason: "the " + f.Name + " of a " + f.Object.Kind + " is not a mapping; is the space after a colon missing?"})
		}
	}
}

func whyUnparsed(d *value.Document) string {
	switch {
	case d.Template != nil && !d.Template.Foreign:
		return "a Go template that has to be rendered first; try: helm template CHART | manifest-guard -"
	case d.OtherTool():
		return "a template for another tool; pipe in its output"
	}
	return "it does not parse, and is not a Kubernetes object"
}

func (p *pass) countEncrypted(d *value.Document) {
	for _, f := range d.Fields {
		if f.Value != nil && f.Value.IsEncrypted() {
			p.Encrypted++
		}
	}
}

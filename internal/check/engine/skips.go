package engine

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Skip is a part of a file that could not be checked.
type Skip struct {
	Reason string
	// Limit says that the cause is one of the stated limits.
	Limit bool
	// Always says that a report lists it even if it is not verbose.
	Always bool
	// Unrendered says that a rendering of the file would make up for it.
	Unrendered bool
}

func (p *pass) skip(skip Skip) {
	if !slices.Contains(p.Skips, skip) {
		p.Skips = append(p.Skips, skip)
	}
}

// noteSkips says what a document leaves unchecked. reported says that a rule has a finding for its not parsing.
func (p *pass) noteSkips(d *value.Document, reported bool) {
	p.incomplete = p.incomplete || d.Err != nil || d.TooDeep
	switch {
	case d.TooDeep:
		p.skip(Skip{Reason: value.ErrTooDeep.Error(), Limit: true})
	case d.TooLarge:
		p.skip(Skip{Reason: "it prints too many YAML nodes inside strings for all of them to be read"})
	case d.Abridged:
		p.skip(Skip{Reason: "its aliases repeat over 4 MiB; past that, a value is checked once for each kind of field"})
	case d.Err == nil || reported:
	case d.Layer != "":
		p.skip(Skip{Reason: "YAML in a string has the syntax of another tool", Unrendered: true})
	case p.root.Matters(d):
		p.skip(Skip{Reason: whyUnparsed(d), Unrendered: true})
	}
	for _, f := range d.Fields {
		if f.Value != nil && !f.Unread && f.Node.Text() != "" && f.HasEntries() {
			p.skip(Skip{Reason: "the " + f.Name + " of a " + f.Object.Kind + " is not a mapping; is the space after a colon missing?"})
		}
	}
}

func whyUnparsed(d *value.Document) string {
	switch {
	case d.Template != nil && !d.Template.Foreign:
		return "a Go template that cannot be read unrendered; try: helm template CHART | manifest-guard -"
	case d.OtherTool():
		return "a template for another tool; pipe in its output"
	}
	return "it does not parse, and is no Kubernetes object"
}

func (p *pass) countEncrypted(d *value.Document) {
	for _, f := range d.Fields {
		if f.Value != nil && f.Value.IsEncrypted() {
			p.Encrypted++
		}
	}
}

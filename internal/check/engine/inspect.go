package engine

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Inspection is what the consumer of one value receives.
type Inspection struct {
	Location
	Receipt
	Layers   []value.Layer
	Bundles  []Bundle
	Findings []Diagnostic
	// Reach is the value with its key.
	Reach text.Span

	// name is that of the entry, the variable or the file. Unlike Path it is not masked.
	name string
	// Values with the same owner are a server's certificate, its key and its authority.
	owner string
	part  part
}

// IsUnder reports whether a pattern matches the value's key or its whole path.
func (i *Inspection) IsUnder(key *regexp.Regexp) bool {
	return key.MatchString(i.name) || key.MatchString(i.Path)
}

// In is the inspection with the name that reports have for its file.
func (i Inspection) In(file string) Inspection {
	i.File = file
	for n := range i.Findings {
		i.Findings[n].File = file
	}
	return i
}

// InspectBuilt describes a field that no file spells, such as one that a chart prints. It leaves the receipt empty.
// owner is the same for the fields of one object.
func InspectBuilt(f *value.Field, at Location, owner string, now time.Time) Inspection {
	i := Inspection{Location: at, Layers: []value.Layer{}, name: strings.Clone(f.Name), owner: owner, part: partNamed(f, f.Name)}
	i.addLayers(f.Value, now)
	return i
}

// inspect describes the values that a consumer decodes, and any other that has a finding.
func (p *pass) inspect(top *value.Document, findings map[*value.Field][]Diagnostic) {
	judge := &redact.Judge{ShowsSettings: true}
	var values []Inspection
	seen, template := map[string]bool{}, helmSource(top)
	for d := range top.All() {
		for _, f := range d.Fields {
			// The row of a field that holds JSON speaks for all in it.
			if f.Value == nil || f.Unread || f.Node.Type == document.Null || f.OutsideJSON() != f {
				continue
			}
			i := Inspection{Layers: []value.Layer{}, Findings: findings[f]}
			i.addLayers(f.Value, p.options.Now)
			isPlain := !f.Type.Role.IsEntry() && f.Type.Decoder == schema.NoDecoder && f.Type.Holds == schema.Anything
			if isPlain && len(i.Bundles)+len(i.Findings) == 0 {
				continue
			}
			if use := fmt.Sprint(placeOf(f.Value), f.Name, f.Type.Traits); !seen[use] {
				p.describe(&i, f, judge)
				i.Template = template
				values = append(values, i)
				seen[use] = true
			}
		}
	}
	slices.SortStableFunc(values, func(a, b Inspection) int { return cmp.Compare(a.Start.Line, b.Start.Line) })
	p.Values = append(p.Values, values...)
}

func (p *pass) describe(i *Inspection, f *value.Field, judge *redact.Judge) {
	span, _ := f.Value.Locate(text.Span{})
	i.Location = p.location(span, f, judge)
	i.Secret = judge.HoldsSecret(f.Value)
	i.name = strings.Clone(cmp.Or(f.Name, path.Base(p.file.Name)))
	i.Reach = span
	if f.Key != nil && f.Key.Span.Len() > 0 {
		key, _ := f.Doc.Outer.Locate(f.Doc.InOuter(f.Key.Span))
		i.Reach.Start = min(key.Start, span.Start)
	}
	i.owner, i.part = p.ownerOf(f), partNamed(f, i.name)
	received := f.Value.Received()
	i.Unknown = WhyUnknown(f.Value.Text)
	if received != nil {
		i.Unknown = cmp.Or(i.Unknown, WhyUnknown(received.Text))
	}
	if f.Value.IsEncrypted() {
		i.Unknown = Encrypted
	}
	i.Typed = f.Node.Type != document.String
	if received == nil || i.Typed || i.Unknown != "" {
		return
	}
	mask := judge.Value(received)
	if p.options.ShowSecrets {
		mask = nil
	}
	i.Receive(received.Text, mask)
}

// addLayers finds the deepest layers of a value, and its PEM. The fields of embedded YAML have rows of their own.
func (i *Inspection) addLayers(v *value.Value, now time.Time) {
	for ; v != nil; v = v.Inner {
		i.deepen(v.Layers())
		if v.PEM != nil && len(v.PEM.Blocks) > 0 {
			i.Bundles = append(i.Bundles, summarise(v, now))
		}
		for _, d := range v.Documents {
			i.deepen(d.Layers())
			for _, f := range d.Fields {
				if d.Layer == value.JSON {
					i.addLayers(f.Value, now)
				}
			}
		}
	}
}

func (i *Inspection) deepen(layers []value.Layer) {
	if len(layers) > len(i.Layers) {
		i.Layers = layers
	}
}

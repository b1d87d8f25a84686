package rules

import (
	"cmp"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Finding is one case at one place.
type Finding struct {
	Case  *Case
	Words Words
	// At is the faulty part of In's text; the zero span means all of it.
	At text.Span
	// ByStyle says that a block scalar's header is the cause, if the scalar has one.
	ByStyle bool
	// Repaired is what In should become, unless the case has no fix.
	Repaired string
	// Spelling is set where the fix changes a scalar's type.
	Spelling document.Spelling
	// Move is set in place of Repaired, where the fix moves keys.
	Move *value.Move
	// Related is another field that an ignore comment for this finding may stand by.
	Related *value.Field
	// Via are the places in other files that have a part in the finding.
	Via []deploy.Place
	// Basis is what the finding rests on in other files. If that changes, the finding is a new one.
	Basis string
	// Units name the builds that have the finding, where the file alone does not show it.
	Units []string
	// Refusal says why the case's fix is not to be made here.
	Refusal error

	// The pass fills in the rest. A rule sets Field or In if the finding is about another than it was given.
	Rule   *Rule
	Field  *value.Field
	In     *value.Value
	Layers []value.Layer
	// Unparsed is the document, if the finding is that it does not parse.
	Unparsed *value.Document
}

// Words fill in the texts of a case. They quote no value that may not be printed.
type Words map[string]string

// Fill puts the words in a case's text.
func (w Words) Fill(s string) string {
	var pairs []string
	for name, word := range w {
		pairs = append(pairs, "{"+name+"}", word)
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// Judge says what a message may quote.
type Judge interface {
	Secret(*value.Field) bool
	Shows(*value.Value) bool
	ShowsFault(f *value.Field, faulty string) bool
}

// Pass runs the rules on one document of a file, and on those embedded in it.
type Pass struct {
	// Deployed is what the builds say of the file.
	Deployed *deploy.File
	// StringDefault finds a chart's default that is a string, and that a value of the file overrides. keys lead to that value.
	StringDefault func(value text.Span, keys []string) (deploy.Place, bool)
	// Substituted is set if the settings say that Flux substitutes in the file. It gives all variables of the repository.
	Substituted func() *deploy.Variables
	Judge       Judge
	Now         time.Time
	// Rendered says that the values come from a chart, where any of them may be secret by its name in a values file.
	Rendered bool
	// Built is set for an object as a build makes it. Source then gives the file's own field for one of its fields, or nil.
	Built  *deploy.Delivery
	Source func(*value.Field) *value.Field
	// Gaps say what the rules could not check.
	Gaps []string

	searched int // entries, for what dropped keys meant
	findings []Finding
	subject  Finding // what the running rule looks at
}

// Run gives the findings of the rules.
func (p *Pass) Run(rules []*Rule, top *value.Document) []Finding {
	for d := range top.All() {
		if d.Layer != "" && d.Outer.Host().Foreign {
			continue
		}
		if d.Err != nil && d.Err != document.ErrTooLarge {
			p.checkUnparsed(rules, d)
		}
		p.checkDocument(rules, d)
		for _, f := range d.Fields {
			if !f.Unread && !f.Foreign {
				p.checkField(rules, f)
			}
		}
	}
	return p.findings
}

func (p *Pass) checkUnparsed(rules []*Rule, d *value.Document) {
	p.subject = Finding{Field: d.Outer.Field, In: d.Outer, At: faultyLine(d, d.Err), Layers: d.Layers(), Unparsed: d}
	for _, rule := range rules {
		if rule.Unparsed != nil {
			p.subject.Rule = rule
			rule.Unparsed(p, d)
		}
	}
}

func faultyLine(d *value.Document, err *document.SyntaxError) text.Span {
	return d.InOuter(text.Span{Start: err.Offset, End: text.LineEnd(d.Source(), err.Offset)})
}

func (p *Pass) checkDocument(rules []*Rule, d *value.Document) {
	p.subject = Finding{}
	for _, rule := range rules {
		if rule.Document != nil && (p.Built == nil || !rule.AsWritten) {
			p.subject.Rule = rule
			rule.Document(p, d)
		}
	}
}

func (p *Pass) checkField(rules []*Rule, f *value.Field) {
	p.subject = Finding{Field: f}
	for _, rule := range rules {
		if rule.Field != nil {
			p.subject.Rule = rule
			rule.Field(p, f)
		}
	}
	for v := f.Value; v != nil && f.Node.Type != document.Null; v = v.Inner {
		p.subject.In = v
		for _, rule := range rules {
			if rule.Value != nil {
				p.subject.Rule = rule
				rule.Value(p, v)
			}
		}
	}
}

// Report adds a finding about what the rule was given. One about a field points at its key.
func (p *Pass) Report(found Finding) {
	s := &p.subject
	if found.In != nil {
		found.Field = cmp.Or(found.Field, found.In.Field)
	}
	found.Rule, found.Field, found.In = s.Rule, cmp.Or(found.Field, s.Field), cmp.Or(found.In, s.In)
	switch {
	case found.In == nil:
		d := found.Field.Doc
		found.In, found.At, found.Layers = d.Outer, d.InOuter(cmp.Or(found.Field.Key, found.Field.Node).Span), d.Layers()
	case s.Unparsed != nil:
		found.At = cmp.Or(found.At, s.At)
		found.Layers = s.Layers
		found.Unparsed = s.Unparsed
	default:
		found.Layers = found.In.Layers()
	}
	p.findings = append(p.findings, found)
}

// shown is a word that tells what became of a value, or if that value may not be printed, a vaguer one.
func (p *Pass) shown(v *value.Value, telling, vague string) string {
	if !p.Rendered && p.Judge.Shows(v) {
		return telling
	}
	return vague
}

// landings finds a scalar, or the string that has it, in what is built.
func (p *Pass) landings(f *value.Field) []deploy.Landing {
	for f.Doc.Layer != "" && !f.Doc.IsPatch() {
		f = f.Doc.Outer.Field
	}
	if p.Built != nil {
		f = p.Source(f)
	}
	if f == nil {
		return nil
	}
	landings, _ := p.Deployed.Landings(f)
	return landings
}

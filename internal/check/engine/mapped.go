package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// A mapped finding was made in what a chart renders, and has the Span and the Edit of its cause in the file at hand.

// mark is where a rule has fired in the file itself, whether or not that is reported.
type mark struct {
	rule string
	span text.Span
}

func (p *pass) markRaised(found []rules.Finding) {
	if len(p.options.Mapped) == 0 {
		return
	}
	for _, f := range found {
		span, _ := locate(f)
		p.raised = append(p.raised, mark{f.Rule.Name, span})
	}
}

// isMended reports whether a finding in a template's own text is one that no release deploys.
func (p *pass) isMended(f rules.Finding) bool {
	return slices.ContainsFunc(p.options.Mended, func(mended Diagnostic) bool {
		span, _ := locate(f)
		return mended.Key.Rule == f.Rule.Name && mended.Span.Overlaps(span)
	})
}

// silenceMapped honours the comments of a document and of the YAML in its strings, for the mapped findings at their keys and values.
func (p *pass) silenceMapped(top *value.Document, scopes scopes) {
	if len(p.options.Mapped) == 0 || !hasIgnoreComment(top.Source()) {
		return
	}
	for d := range top.All() {
		for _, field := range d.Fields {
			for _, n := range []*document.Node{field.Key, field.Node} {
				if !n.Is(document.Scalar) {
					continue
				}
				at := d.InOuter(n.Span)
				span, _ := d.Outer.Locate(at)
				for i, f := range p.options.Mapped {
					if f.Span.Start == span.Start && scopes.silences(rules.Finding{Rule: rules.Find(f.Key.Rule), Field: field, In: d.Outer, At: at}) {
						p.silenced = append(p.silenced, i)
					}
				}
			}
		}
	}
}

// adoptMapped treats the mapped findings as the file's own. Their edits wait for a round that has no others.
func (p *pass) adoptMapped() {
	if len(p.Edits) > 0 {
		return
	}
	var admitted []Diagnostic
	for i, f := range p.options.Mapped {
		if slices.Contains(p.silenced, i) || p.isRaised(f) || !p.admitMapped(&f) {
			continue
		}
		admitted = append(admitted, f)
		if p.options.Fix.Makes(f.Fix, f.Severity) {
			p.Edits = append(p.Edits, *f.Edit)
		}
	}
	slices.SortFunc(p.Edits, func(a, b text.Edit) int { return cmp.Compare(a.Start, b.Start) })
	p.Fixed, p.EditsActions = len(p.Edits), len(p.Edits) > 0
	if len(p.Edits) == 0 && len(admitted) > 0 {
		p.reportMapped(admitted)
	}
}

func (p *pass) isRaised(f Diagnostic) bool {
	line := p.lines().Position(f.Span.Start).Line
	// Two parsers may stop at different lines for one fault.
	isSyntax := f.Case == rules.BrokenChart
	return slices.ContainsFunc(p.raised, func(m mark) bool {
		return m.rule == f.Key.Rule && (isSyntax || m.span.Overlaps(f.Span) || p.lines().Position(m.span.Start).Line == line)
	})
}

// admitMapped honours the settings, the ignore comments and the hidden findings.
func (p *pass) admitMapped(f *Diagnostic) bool {
	if severity, set := p.options.Severities[f.Key.Rule]; set {
		f.Severity = severity
	}
	if f.Edit != nil && p.options.Lock != nil {
		f.Refuse(p.options.Lock)
	}
	// A value may start on the line under its key.
	anchors := []int{f.Span.Start}
	above := text.SkipBack(p.file.Text, text.LineStart(p.file.Text, f.Span.Start), text.Spaces)
	if endsInKey().MatchString(p.file.Text[text.LineStart(p.file.Text, above):above]) {
		anchors = append(anchors, above)
	}
	return !p.ignores.silences(rules.Find(f.Key.Rule), anchors...) && f.Severity != rules.Off && !p.isHidden(f.Identity)
}

var endsInKey = text.Pattern(`:( +[|>][-+]?)?$`)

func (p *pass) reportMapped(findings []Diagnostic) {
	source, mask := p.file.Text, &redact.Mask{}
	if p.options.Editing {
		mask = redact.Hide(text.Whole(source)) // an editor shows no excerpt
	} else if !p.options.ShowSecrets {
		mask = maskAt(&p.file, p.options.Schema, []text.Span{text.Whole(source)})
	}
	for _, f := range findings {
		f.File, f.Start, f.End = p.file.Name, p.lines().Position(f.Span.Start), p.lines().Position(f.Span.End)
		shown := mask
		isKey := f.Key.Rule == rules.ValueUnread.Name && text.Is(source, f.Span.End, ":")
		if p.file.Part != value.ChartTemplate && !isKey && !p.options.ShowSecrets {
			// Whatever its name, the value may end up in a Secret.
			shown = redact.Join([]*redact.Mask{mask, redact.Hide(f.Span)})
		}
		f.Excerpt = shown.Excerpt(source, p.lines().Line(f.Start.Line), f.Span, false)
		if f.Edit != nil {
			f.Suggestion = p.suggest(*f.Edit, f.Edit.Span, shown)
		}
		if p.options.Editing {
			f.Ignore = p.ignoringMapped(f)
		}
		p.Findings = append(p.Findings, f)
	}
}

// ignoringMapped gives a template a comment that prints nothing, and trims what the action after it would.
func (p *pass) ignoringMapped(f Diagnostic) *text.Edit {
	at := f.Span.Start
	if p.file.Part != value.ChartTemplate {
		return commentAbove(p.file.Text, at, f.Key.Rule)
	}
	opening := "{{"
	if strings.HasPrefix(p.file.Text[at:], "{{- ") {
		opening = "{{- "
	}
	return new(text.Replace(at, at, opening+"/* "+rules.IgnorePrefix+" ignore "+f.Key.Rule+" */}}"))
}

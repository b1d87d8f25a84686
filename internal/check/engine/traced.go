package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// A traced finding was made in what a chart renders, and has the Span and the Edit of its cause in the file at hand.

// mark is where a rule has fired in the file itself, whether or not that is reported.
type mark struct {
	rule string
	span text.Span
}

func (p *pass) markRaised(found []rules.Finding) {
	if len(p.options.Traced) == 0 {
		return
	}
	for _, f := range found {
		span, _ := locate(f)
		p.raised = append(p.raised, mark{f.Rule.Name, span})
	}
}

// adoptTraced treats the traced findings as the file's own. Their edits wait for a round that has no others.
func (p *pass) adoptTraced() {
	admitted := slices.DeleteFunc(slices.Clone(p.options.Traced), p.isRaised)
	var left []Finding
	var edits []text.Edit
	for _, f := range admitted {
		if !p.admitTraced(&f) {
			continue
		}
		if len(p.edits) == 0 && p.options.Fix.Makes(f.Fix, f.Severity) {
			edits = append(edits, *f.Edit)
		} else {
			left = append(left, f)
		}
	}
	p.traced = admitted
	if len(edits) > 0 {
		slices.SortFunc(edits, func(a, b text.Edit) int { return cmp.Compare(a.Start, b.Start) })
		p.edits, p.Fixed = edits, len(edits)
		p.traced = slices.DeleteFunc(admitted, func(f Finding) bool { return f.Edit != nil && slices.Contains(edits, *f.Edit) })
	}
	if len(p.edits) == 0 && len(left) > 0 {
		p.reportTraced(left)
	}
}

func (p *pass) isRaised(f Finding) bool {
	line := p.lines().Position(f.Span.Start).Line
	return slices.ContainsFunc(p.raised, func(m mark) bool {
		return m.rule == f.Key.Rule && (m.span.Overlaps(f.Span) || p.lines().Position(m.span.Start).Line == line)
	})
}

// admitTraced honours the settings, the ignore comments and the old findings.
func (p *pass) admitTraced(f *Finding) bool {
	if severity, set := p.options.Severities[f.Key.Rule]; set {
		f.Severity = severity
	}
	if f.Edit != nil && p.options.Lock != nil {
		f.Fix = rules.NoFix
		f.Edit = nil
		f.Unfixable = p.options.Lock.Error()
	}
	// A value may start on the line under its key.
	anchors := []int{f.Span.Start}
	above := text.SkipBack(p.file.Text, text.LineStart(p.file.Text, f.Span.Start), text.Spaces)
	if endsInKey().MatchString(p.file.Text[text.LineStart(p.file.Text, above):above]) {
		anchors = append(anchors, above)
	}
	return !p.ignores.silences(rules.Find(f.Key.Rule), anchors...) && f.Severity != rules.Off && !p.isOld(f.Identity)
}

var endsInKey = text.Pattern(`:( +[|>][-+]?)?$`)

func (p *pass) reportTraced(findings []Finding) {
	source, mask := p.file.Text, &redact.Mask{}
	if !p.options.ShowSecrets {
		mask = p.maskAt(&p.file, []text.Span{text.Whole(source)})
	}
	for _, f := range findings {
		f.File, f.Start, f.End = p.file.Name, p.lines().Position(f.Span.Start), p.lines().Position(f.Span.End)
		shown := mask
		if p.file.Part != value.ChartTemplate && !p.options.ShowSecrets {
			// Whatever its name, the value may end up in a Secret.
			shown = redact.Join([]*redact.Mask{mask, redact.Hide(f.Span)})
		}
		f.Excerpt = shown.Excerpt(source, p.lines().Line(f.Start.Line), f.Span, false)
		if f.Edit != nil {
			f.Suggestion = p.suggest(*f.Edit, f.Edit.Span, shown)
		}
		if p.options.Editing {
			f.Ignore = p.ignoringTraced(f)
		}
		p.Findings = append(p.Findings, f)
	}
}

// ignoringTraced gives a template a comment that prints nothing, and trims what the action after it would.
func (p *pass) ignoringTraced(f Finding) *text.Edit {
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

// followTraced gives the traced findings their places after some edits, and drops those whose cause is edited.
func followTraced(traced []Finding, edits []text.Edit) []Finding {
	var followed []Finding
	for _, f := range traced {
		span, kept := text.Follow(f.Span, edits)
		if kept && f.Edit != nil {
			edit := *f.Edit
			edit.Span, kept = text.Follow(edit.Span, edits)
			f.Edit = &edit
		}
		if kept {
			f.Span = span
			followed = append(followed, f)
		}
	}
	return followed
}

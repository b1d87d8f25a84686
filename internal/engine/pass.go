package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// pass is one reading of a file's text. It ends with either edits to make or the final findings.
type pass struct {
	*Engine
	file    File
	options Options
	locked  string // why the file may not be edited

	index   *text.Index
	ignores *ignores
	old     map[Key]int

	findings []Finding
	values   []Inspection
	skips    []Skip
	parsed   int // documents

	edits []text.Edit
	fixed int
}

// issue is a problem with all that is known about where it is.
type issue struct {
	rules.Problem
	rule   *rules.Rule
	object *kube.Object
	path   *kube.Path
	layers []layer.Name
	span   text.Span // in the file
	// anchors are the offsets in the file whose lines an ignore comment may mean.
	anchors []int

	value     *layer.Value
	unfixable string
}

func (p *pass) run() {
	if reason := p.file.unreadable(); reason != "" {
		p.skip(Skip{Reason: reason})
		return
	}
	parts := p.file.parts(func(source string) bool { return p.options.NoSieve || p.sieve.Passes(source) })
	if len(parts) == 0 {
		return
	}
	p.old = maps.Clone(p.options.Old)
	p.ignores = p.findIgnores(parts)
	for _, part := range parts {
		// Two readings of the same bytes take turns, a round each.
		if part.uses != nil && len(p.edits) > 0 {
			break
		}
		if r, err := p.read(&p.file, part); err != nil {
			p.unparsable(part, err)
		} else {
			p.parsed++
			p.check(r)
		}
	}
	p.reportUnusedIgnores()
}

func (p *pass) skip(skip Skip) {
	if !slices.Contains(p.skips, skip) {
		p.skips = append(p.skips, skip)
	}
}

func (p *pass) unparsable(part part, err *document.SyntaxError) {
	p.ignores.incomplete = true
	if part.template != nil {
		p.skip(Skip{Reason: "a Go template that cannot be read unrendered; try: helm template CHART | manifest-guard -"})
	} else if reason := whyNotManifest(p.file.Name, part.Of(p.file.Text), err.Offset); reason != "" {
		p.skip(Skip{Reason: reason})
	} else {
		p.parsed++
		at := part.Start + err.Offset
		found := issue{Problem: rules.Unparsable(err), rule: rules.ParseError, anchors: []int{at}}
		found.span = text.Span{Start: at, End: text.LineEnd(p.file.Text, at)}
		if p.admit(&found) {
			// Nothing is known about these bytes, so none is shown.
			p.report(&found, helmSource(part.Of(p.file.Text)), hideAll(text.Span{End: len(p.file.Text)}))
		}
	}
}

func (p *pass) check(r *reading) {
	var issues []*issue
	for _, object := range r.Objects {
		issues = append(issues, p.checkObject(r, object)...)
	}
	scalars := p.checkFields(r)
	if len(p.old) > 0 {
		for _, s := range scalars {
			s.drop(p.isOld)
		}
	}
	p.repair(r, scalars)
	for _, s := range scalars {
		issues = append(issues, s.distinctIssues()...)
	}
	if len(issues) == 0 || len(p.edits) > 0 {
		return
	}
	hidden, template := r.masks(&p.file), helmSource(r.doc.Source)
	for _, found := range issues {
		p.report(found, template, hidden)
	}
}

func (p *pass) checkObject(r *reading, object *kube.Object) []*issue {
	if section := object.UnreadSection(); section != "" {
		p.skip(Skip{Reason: "the " + section + " of a " + object.Kind + " is not a mapping; is the space after a colon missing?"})
	}
	var issues []*issue
	for _, rule := range p.rules {
		if rule.Object == nil {
			continue
		}
		for _, problem := range rule.Object(object, r.doc) {
			span := problem.Key.Span.Shift(r.Start)
			found := &issue{Problem: problem.Problem, rule: rule, object: object, path: problem.Path, span: span, anchors: []int{span.Start}}
			if problem.Related != nil {
				found.anchors = append(found.anchors, r.Start+problem.Related.Span.Start)
			}
			if p.admit(found) {
				issues = append(issues, found)
			}
		}
	}
	return issues
}

// applies honours the ignore comments and the settings.
func (p *pass) applies(found *issue) bool {
	if severity, set := p.options.Severities[found.rule.Name]; set {
		found.Severity = severity
	}
	return !p.ignores.silences(found.rule.Name, found.anchors) && found.Severity != rules.Off
}

// isOld uses up one of the old findings, if the issue is one.
func (p *pass) isOld(found *issue) bool {
	if len(p.old) == 0 || p.old[found.key()] == 0 {
		return false
	}
	p.old[found.key()]--
	return true
}

func (p *pass) admit(found *issue) bool { return p.applies(found) && !p.isOld(found) }

func (i *issue) key() Key {
	key := Key{Rule: i.rule.Name, Object: i.object.String(), Path: i.path.Stable()}
	if i.object != nil {
		key.Namespace = i.object.Namespace
	}
	return key
}

func (p *pass) lines() *text.Index {
	if p.index == nil {
		p.index = text.NewIndex(p.file.Text)
	}
	return p.index
}

func (p *pass) locate(span text.Span, object *kube.Object, path *kube.Path, template string) Location {
	return Location{
		File: p.file.Name, Start: p.lines().Position(span.Start), End: p.lines().Position(span.End),
		Object: object.String(), Path: path.String(), Template: strings.Clone(template),
	}
}

func (p *pass) report(found *issue, template string, hidden *masks) {
	f := Finding{
		Location: p.locate(found.span, found.object, found.path, template),
		Key:      found.key(), Severity: found.Severity, Fix: found.Fix, Layers: found.layers,
		Headline: found.Defect, Consequence: found.Consequence, Remedy: found.Remedy,
	}
	if found.unfixable != "" {
		f.Fix, f.Unfixable = rules.NoFix, found.unfixable
	}
	if found.rule != rules.ParseError && found.rule != rules.IgnoreUnused {
		f.Headline = cmp.Or(f.Subject(), "the file") + " " + f.Headline
	}
	if template != "" {
		f.Headline += fmt.Sprintf(" (from %s)", template)
	}
	if p.options.ShowSecrets {
		hidden = &masks{}
	}
	f.Excerpt = hidden.excerpt(p.file.Text, p.lines().Line(f.Start.Line), found.span)
	p.findings = append(p.findings, f)
}

func (p *pass) result() *Result {
	slices.SortStableFunc(p.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column), cmp.Compare(a.Key.Rule, b.Key.Rule))
	})
	// A file that is both a manifest and a generator's source is read twice.
	if len(p.file.Uses) > 0 {
		p.findings = slices.CompactFunc(p.findings, func(a, b Finding) bool { return a.Start == b.Start && a.Key.Rule == b.Key.Rule })
	}
	return &Result{Findings: p.findings, Skips: p.skips, Unread: p.parsed == 0 && len(p.skips) > 0, Values: p.values}
}

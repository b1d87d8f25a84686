package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// pass is one reading of a file's text. It ends with either edits to make or the final findings.
type pass struct {
	*Result
	file    value.File
	root    *value.Root
	options Options

	lines   func() *text.Index
	code    func() redact.Code
	ignores *ignores
	hidden  map[Identity]int
	// incomplete says that some value went unchecked, so an idle ignore comment may yet be needed.
	incomplete bool

	whole  []rules.Built // those that wait for the document that has their place
	raised []mark
	// silenced are the indexes of mapped findings.
	silenced []int
	proofs   int

	edited text.Span // all documents that have edits are in it
}

var allRules = rules.All()

func run(file value.File, options Options) *Result {
	p := &pass{Result: &Result{}, file: file, options: options, hidden: maps.Clone(options.Hidden)}
	p.root = value.Open(&p.file, options.Schema)
	p.lines = sync.OnceValue(func() *text.Index { return text.NewIndex(file.Text) })
	p.code = sync.OnceValue(func() redact.Code { return codeOf(&p.file) })
	// The comments are read first, since one may apply to a document above it.
	p.ignores = readIgnores(&p.root.Value, p.root.Documents(hasIgnoreComment))
	if file.Part == value.ChartTemplate {
		p.ignores.addFromTemplate()
	}
	// What a template's comments are for, only some of its renderings may show.
	p.incomplete = file.Part == value.ChartTemplate || options.LacksChart
	if p.root.Prefilter(file.Text) || options.Deployed.Inputs != nil {
		p.whole = rules.InBuilds(options.Deployed)
	}
	read := false
	for d := range p.root.Documents(p.prefilter) {
		read = p.check(d) || read
	}
	p.proveTogether()
	p.options.Mapped = append(slices.Clip(p.options.Mapped), p.unplaced()...)
	p.adoptMapped()
	p.reportUnused(p.ignores, &redact.Judge{})
	p.Unread = !read && len(p.Gaps) > 0
	slices.SortStableFunc(p.Findings, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column), cmp.Compare(a.Key.Rule, b.Key.Rule))
	})
	// A file that is both a manifest and a generator's source is read twice.
	if file.IsGenerated() {
		p.Findings = slices.CompactFunc(p.Findings, func(a, b Diagnostic) bool {
			return a.Start == b.Start && a.Key.Rule == b.Key.Rule && slices.Equal(a.Layers, b.Layers)
		})
	}
	if len(p.Edits) > 0 {
		p.Findings = nil
	}
	return p.Result
}

// prefilter also lets through a document that may have the place of a build's finding, and one with an ignore comment,
// which is idle only if that document parses.
func (p *pass) prefilter(source string) bool {
	return p.options.unfiltered || len(p.whole) > 0 || p.root.Prefilter(source) || hasIgnoreComment(source)
}

func (p *pass) newRun(judge rules.Judge) *rules.Pass {
	return &rules.Pass{
		Deployed: p.options.Deployed, StringDefault: p.options.StringDefault, Substituted: p.options.Substituted,
		Judge: judge, Now: p.options.Now, Rendered: p.file.Part == value.ChartRendering,
	}
}

// check checks one document of the file, and reports whether anything could be made of it.
func (p *pass) check(top *value.Document) bool {
	judge := &redact.Judge{}
	run := p.newRun(judge)
	found := slices.DeleteFunc(p.asBuilt(run.Run(allRules, top), top), p.isMended)
	found = append(found, p.takeWhole(top, found, judge)...)
	for _, reason := range run.Gaps {
		p.addGap(deploy.Gap{Reason: reason})
	}
	p.markRaised(found)
	unparsed := map[*value.Document]bool{}
	for _, f := range found {
		unparsed[f.Unparsed] = true
	}
	p.ignores.template = helmSource(top)
	scopes := scopes{&p.root.Value: p.ignores}
	for d := range top.All() {
		p.noteGaps(d, unparsed[d])
		scopes.add(d)
		if !p.root.IsSecondReading(top) {
			p.countEncrypted(d)
		}
	}
	causes := p.admit(found, scopes, judge)
	causes = p.repair(top, causes, judge)
	byField := map[*value.Field][]Diagnostic{}
	// The findings of a round with edits are never seen.
	if len(causes) > 0 && len(p.Edits) == 0 {
		mask := judge.Alone(top).Showing(p.code(), p.linesOf(top.Span))
		for _, c := range causes {
			p.report(c, p.ignores.template, judge, mask)
			if p.options.Inspect {
				field := c.Field.OutsideJSON()
				byField[field] = append(byField[field], p.Findings[len(p.Findings)-1].WithoutSecrets())
			}
		}
	}
	p.silenceMapped(top, scopes)
	for _, embedded := range scopes.embedded(top) {
		p.reportUnused(embedded, judge)
	}
	if p.options.Inspect {
		p.inspect(top, byField)
	}
	return top.Err == nil || unparsed[top]
}

// cause is a finding that counts, with its echoes in the other uses of the same bytes.
type cause struct {
	rules.Finding
	severity rules.Severity
	echoes   []rules.Finding

	edit    *text.Edit
	refusal error
}

// admit honours the settings, the ignore comments and the hidden findings, and gives one cause for each fault.
func (p *pass) admit(found []rules.Finding, scopes scopes, judge *redact.Judge) []*cause {
	var causes []*cause
	byFault := map[string]*cause{}
	for _, f := range found {
		severity := p.severityOf(f)
		if scopes.silences(f) || severity == rules.Off {
			continue
		}
		fault := faultOf(f)
		switch c := byFault[fault]; {
		case c == nil:
			byFault[fault] = &cause{Finding: f, severity: severity}
			causes = append(causes, byFault[fault])
		case severity > c.severity:
			c.echoes = append(c.echoes, c.Finding)
			c.Finding, c.severity = f, severity
		default:
			c.echoes = append(c.echoes, f)
			c.Via, c.Units = append(slices.Clip(c.Via), f.Via...), append(slices.Clip(c.Units), f.Units...)
			c.Refusal = cmp.Or(c.Refusal, f.Refusal)
		}
	}
	return slices.DeleteFunc(causes, func(c *cause) bool { return len(p.hidden) > 0 && p.isHidden(c.identify(judge)) })
}

func (p *pass) severityOf(f rules.Finding) rules.Severity {
	if severity, set := p.options.Severities[f.Rule.Name]; set {
		return severity
	}
	return f.Case.Severity
}

// faultOf is the same for the findings that aliases or generators repeat.
func faultOf(f rules.Finding) string {
	fault := fmt.Sprint(f.Rule.Name, f.At, placeOf(f.In))
	if f.Related != nil {
		fault += fmt.Sprint(f.Related.Node.Span)
	}
	return fault
}

// placeOf is the same for each use of the same bytes.
func placeOf(v *value.Value) string {
	var place []byte
	for ; v.Outer != nil; v = v.Outer {
		place = fmt.Append(place, v.Layer, v.Doc.InOuter(v.Node.Span))
	}
	return string(place)
}

// isHidden uses up one of the hidden findings, if there is one like it.
func (p *pass) isHidden(identity Identity) bool {
	if p.hidden[identity] == 0 {
		return false
	}
	p.hidden[identity]--
	return true
}

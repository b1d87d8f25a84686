package engine

import (
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

func keyOf(f rules.Finding, judge *redact.Judge) Key {
	object := judge.Object(f.Field)
	key := Key{Rule: f.Rule.Name, Object: object.String(), Path: judge.StablePath(f.Field)}
	// An entry is the same one wherever it stands in its list.
	if f.Rule.IsOnBuilds() {
		key.Path = ""
	}
	if object != nil {
		key.Namespace = object.Namespace
	}
	return key
}

func (c *cause) identify(judge *redact.Judge) Identity {
	// Where the finding is in a whole stream, only its own part counts.
	faulty := c.In.Text
	switch {
	case c.Unparsed != nil || c.Rule == rules.IgnoreUnused:
		faulty = c.At.Of(faulty)
	case c.In.Field != c.Field:
		faulty = c.Field.Node.Value
	}
	if c.Related != nil {
		faulty += "\x00" + c.Related.Node.Value
	}
	return Identity{keyOf(c.Finding, judge), c.severity, sha256.Sum256([]byte(faulty + c.Basis))}
}

// locate finds the bytes of the file that a finding is about, and says whether they are the faulty ones and no more.
func locate(f rules.Finding) (span text.Span, exact bool) {
	if outer, header, found := f.In.Header(); found && f.ByStyle {
		return outer.Locate(header)
	}
	return f.In.Locate(f.At)
}

func (p *pass) location(span text.Span, f *value.Field, judge *redact.Judge) Location {
	l := Location{File: p.file.Name, Span: span, Start: p.lines().Position(span.Start), End: p.lines().Position(span.End), Path: judge.Path(f)}
	if object := judge.Object(f); object != nil {
		l.Object, l.Namespace = object.String(), object.Namespace
	}
	return l
}

// report makes the finding that users see. template is the chart file that its document came from, if any.
func (p *pass) report(c *cause, template string, judge *redact.Judge, mask *redact.Mask) {
	span, exact := locate(c.Finding)
	f := Diagnostic{
		Location: p.location(span, c.Field, judge),
		Identity: c.identify(judge), Case: c.Case, Via: c.Via, Layers: c.Layers,
		Headline: c.Words.Fill(c.Case.Headline), Consequence: c.Words.Fill(c.Case.Consequence), Remedy: c.Words.Fill(c.Case.Remedy),
	}
	if c.edit != nil {
		f.Fix, f.Edit = c.Case.Fix, c.edit
	} else if c.refusal != nil {
		f.Unfixable = c.refusal.Error()
	}
	if c.Rule != rules.ParseError && c.Rule != rules.IgnoreUnused && !c.Rule.IsOnBuilds() {
		f.Headline = cmp.Or(f.Subject(), "the file") + " " + partOf(c.Field) + f.Headline
	}
	if f.Namespace != "" && !c.Rule.IsOnBuilds() {
		f.Headline += " (namespace " + f.Namespace + ")"
	}
	if c.Rule != rules.BuildError {
		f.Unit = rules.NameUnits(c.Units)
	}
	f.Template = template
	if f.Template != "" {
		f.Headline += " (from " + f.Template + ")"
	}
	f.Rendered = p.options.Piped && template != ""
	if f.Rendered || p.file.Part == value.ChartRendering {
		f.Remedy = cmp.Or(c.Case.RemedyInChart, f.Remedy)
	}
	if c.In.Field == c.Field && c.Unparsed == nil && c.Field.Doc != nil {
		f.Reach, _ = c.In.Locate(text.Span{})
	}
	if p.options.ShowSecrets {
		mask = &redact.Mask{}
	}
	f.Excerpt = mask.Excerpt(p.file.Text, p.lines().Line(f.Start.Line), span, exact && judge.ShowsFault(c.Field, span.Of(p.file.Text)))
	if f.Edit != nil {
		f.Suggestion = p.suggest(*f.Edit, f.Reach, mask)
	}
	if p.options.Editing {
		f.Ignore = ignoring(p.file.Text, c.Finding)
	}
	p.Findings = append(p.Findings, f)
}

// partOf leads from a path that stops at JSON to the value inside.
func partOf(f *value.Field) string {
	switch {
	case f.OutsideJSON() == f:
		return ""
	case f.Type.Decoder == schema.Docker:
		return "has an auth that "
	}
	return "has a JSON string that "
}

// helmSource finds the template that helm template names at the top of a document.
func helmSource(d *value.Document) string {
	for line := range text.Lines(d.Source()) {
		if name, ok := strings.CutPrefix(line, "# Source: "); ok {
			return strings.Clone(name)
		}
		if line[0] != '#' {
			break
		}
	}
	return ""
}

// linesOf widens a span to whole lines, as far as an excerpt of it can reach.
func (p *pass) linesOf(span text.Span) text.Span {
	lines := p.lines()
	return text.Span{Start: lines.Line(lines.Position(span.Start).Line).Start, End: lines.Line(lines.Position(span.End).Line).End}
}

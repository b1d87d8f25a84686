package sourcemap

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// This file has the diagnostics that are made of a chart's own text, and not of a rendering.

func diagnose(rule *rules.Rule, c *rules.Case, words rules.Words, at deploy.Place, faulty string) (d engine.Diagnostic) {
	d.File, d.Span, d.Case = at.Path, at.Span, c
	d.Identity = engine.Identity{Key: engine.Key{Rule: rule.Name}, Severity: c.Severity, Digest: sha256.Sum256([]byte(faulty))}
	d.Headline, d.Consequence, d.Remedy = words.Fill(c.Headline), words.Fill(c.Consequence), words.Fill(c.Remedy)
	return d
}

// addUnreadable is silent on a file that another tool fills in before Helm reads it.
func (m *mapper) addUnreadable(failure *helm.Failure, file, source string) {
	if !failure.IsSyntax || value.AwaitsOtherTool(source, failure.Span.Start) {
		return
	}
	line := text.Span{Start: text.Skip(source, failure.Span.Start, text.Blanks), End: text.LineEnd(source, failure.Span.Start)}
	m.add(diagnose(rules.ParseError, rules.BrokenChart, rules.Words{"reason": failure.Reason}, deploy.Place{Path: file, Span: line}, line.Of(source)))
}

func (m *mapper) addProbed(result *probe.Result) {
	m.Probed = result.Probed
	for _, input := range result.Unreached {
		if !m.folder.IsArchive {
			m.addGap(deploy.Gap{Path: m.pathOf(input.File), Input: input.Key, Reason: input.Reason})
		}
	}
	for _, p := range result.Findings {
		if p.Case == rules.FileMissing && len(m.folder.Unfollowed) > 0 {
			continue
		}
		d := diagnose(p.Rule, p.Case, p.Words, deploy.Place{Path: m.pathOf(p.File), Span: p.Span}, p.Span.Of(m.chart.Source(p.File)))
		d.Path, d.Key.Path = p.Key, p.Key
		d.Headline = p.Key + " " + d.Headline
		d.Command = m.command(p.Flags)
		if p.Edit != nil && !m.isCalledFromValues(p.File) {
			d.Fix, d.Edit = p.Case.Fix, p.Edit
		} else if p.Case.Fix != rules.NoFix {
			d.Unfixable = "no edit could be verified to leave the rest of the output unchanged"
		}
		d.Via = m.places(p.Files...)
		if p.Case == rules.FileMissing {
			d.Via = append(d.Via, m.places(helm.IgnoreFile)...)
		}
		m.probed[p.File] = append(m.probed[p.File], p.Span)
		if p.Uses == nil {
			m.add(d)
		}
		for _, use := range p.Uses {
			m.addLeftover(d, use)
		}
	}
}

// addLeftover adds a finding for each release that shows it. In a remote chart, only a release's own value can be changed.
func (m *mapper) addLeftover(leftover engine.Diagnostic, use probe.Use) {
	for _, r := range m.releases {
		if &r.Rendering != use.Rendering {
			continue
		}
		d := leftover
		if flags, ok := m.flags(r); ok && !m.folder.IsArchive {
			d.Command += flags
		} else {
			d.Command = ""
		}
		key, value, rest := r.entry(use.Key)
		switch {
		case key == nil:
			m.add(d)
		case m.folder.IsArchive && len(rest) == 0:
			d.Fix, d.Edit, d.Unfixable = rules.NoFix, nil, ""
			m.addAtValue(r, d, &culprit{Node: value})
		default:
			d.Via = append(slices.Clip(d.Via), deploy.At(value))
			m.addFor(r, d)
		}
	}
}

var definition = text.Pattern(`define +("[^"]+")`)

// isCalledFromValues reports whether a text for tpl may call a helper of a file. No dataflow leads there.
func (m *mapper) isCalledFromValues(file string) bool {
	var helpers, texts []string
	for _, match := range definition().FindAllStringSubmatch(m.chart.Source(file), -1) {
		helpers = append(helpers, "include "+match[1], "template "+match[1], "include "+strings.ReplaceAll(match[1], `"`, `\"`))
	}
	for name, content := range m.folder.Files {
		if value.IsValuesName(name) {
			texts = append(texts, content)
		}
	}
	for _, r := range m.releases {
		texts = append(texts, r.layers.Templates()...)
	}
	return slices.ContainsFunc(texts, func(content string) bool { return text.ContainsAny(content, helpers...) })
}

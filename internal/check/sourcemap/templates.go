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
		m.addGap(deploy.Gap{Path: m.pathOf(input.File), Input: input.Key, Reason: input.Reason})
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
			d.Unfixable = "no edit is proved to leave all other output as it is"
		}
		d.Via = append(m.places(p.Files...), m.placesOfValues(p.ValuesFiles)...)
		if p.Case == rules.FileMissing {
			d.Via = append(d.Via, m.places(helm.IgnoreFile)...)
		}
		m.probed[p.File] = append(m.probed[p.File], p.Span)
		m.add(d)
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
		for _, values := range r.files {
			texts = append(texts, values.text)
		}
	}
	return slices.ContainsFunc(texts, func(content string) bool { return text.ContainsAny(content, helpers...) })
}

// placesOfValues finds the values files that reports call by some names.
func (m *mapper) placesOfValues(names []string) (places []deploy.Place) {
	for _, r := range m.releases {
		for i, file := range r.files {
			if slices.Contains(names, r.Files[i]) {
				places = append(places, deploy.Place{Path: file.path}, r.at)
			}
		}
	}
	return places
}

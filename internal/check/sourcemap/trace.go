// Package sourcemap checks a Helm chart by what it renders, and follows each finding back to the line that is its cause.
// It does no I/O.
package sourcemap

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Request is one chart. Files are named as reports name them.
type Request struct {
	Dir   string
	Files helm.Files
	// Releases are the sets of values files to render it with. With none, it is rendered with its defaults.
	Releases [][]ValuesFile
	Schema   *schema.Schema
	Now      time.Time
}

// ValuesFile is one that would follow helm's -f.
type ValuesFile struct{ Name, Text string }

// Finding has the File, the Span and the Edit of its cause.
type Finding struct {
	engine.Finding
	// Source is the text that those refer to.
	Source string
	// Others are the files that take part.
	Others []string
}

// Result is what was found, and what was reached.
type Result struct {
	Findings []Finding
	// Failures has each template of the chart itself: why it did not render, or nil if some release rendered it.
	Failures  map[string]error
	Probed    int
	Unreached []probe.Unreached
}

type tracer struct {
	*Request
	*Result // apart from the tracer, so that it does not keep the chart in memory
	chart   *helm.Chart
	engine  *engine.Engine
	seen    map[place]bool
	// probed are the actions of each file that have a finding of the probe.
	probed  map[string][]text.Span
	walker  func() *dataflow.Walker
	scalars map[string][]*document.Node // of values files
}

type place struct {
	rule, file string
	start      int
}

// ErrValues says that the fault is in a team's values file, and not in the chart.
var ErrValues = errors.New("cannot be read as values")

// Check gives an error if the chart cannot be read, or is past a limit.
func Check(request *Request) (*Result, error) {
	c, err := helm.Load(request.Files)
	if err != nil {
		return nil, err
	}
	t := &tracer{
		Request: request, Result: &Result{}, chart: c, engine: engine.New(request.Schema),
		seen: map[place]bool{}, probed: map[string][]text.Span{}, scalars: map[string][]*document.Node{},
	}
	t.walker = sync.OnceValue(func() *dataflow.Walker { return dataflow.NewWalker(c, c.Values()) })
	releases, err := t.render()
	if err != nil {
		return nil, err
	}
	renderings := make([]probe.Rendering, len(releases))
	for i, r := range releases {
		renderings[i] = r.Rendering
	}
	probed, err := probe.Check(c, request.Schema, renderings)
	if err != nil {
		return nil, err
	}
	t.addProbed(probed)
	for _, r := range releases {
		t.checkRelease(r)
	}
	for _, sample := range probed.Samples {
		t.checkSample(sample)
	}
	return t.Result, c.Err()
}

// name is that of one of the chart's files in a report.
func (t *tracer) name(file string) string { return path.Join(t.Dir, file) }

// release is the chart under one set of values files.
type release struct {
	probe.Rendering
	files []ValuesFile
}

func (t *tracer) render() ([]release, error) {
	releases := make([]release, max(len(t.Releases), 1))
	for i, files := range t.Releases {
		r := &releases[i]
		for _, file := range files {
			values, err := helm.ParseValues(file.Name, file.Text)
			if err != nil {
				return nil, fmt.Errorf("%s %w: %w", file.Name, ErrValues, err)
			}
			r.Overrides = append(r.Overrides, values)
			r.Files = append(r.Files, file.Name)
			r.files = files
		}
	}
	t.Failures = map[string]error{}
	for i := range releases {
		releases[i].Rendered = t.chart.RenderAll(releases[i].Overrides...)
		for _, r := range releases[i].Rendered {
			name := t.name(r.Template)
			if _, known := t.Failures[name]; !known || r.Err == nil {
				t.Failures[name] = r.Err
			}
		}
	}
	return releases, t.chart.Err()
}

func (t *tracer) addProbed(result *probe.Result) {
	t.Probed = result.Probed
	for _, input := range result.Unreached {
		input.File = t.name(input.File)
		t.Unreached = append(t.Unreached, input)
	}
	for _, p := range result.Findings {
		f := Finding{Source: t.chart.Source(p.File)}
		f.File = t.name(p.File)
		f.Span = p.Span
		f.Path = p.Key
		f.Identity = engine.Identity{Key: engine.Key{Rule: p.Rule.Name, Path: p.Key}, Severity: p.Case.Severity, Digest: sha256.Sum256([]byte(p.Span.Of(f.Source)))}
		f.Headline = p.Key + " " + p.Words.Fill(p.Case.Headline)
		f.Consequence = p.Words.Fill(p.Case.Consequence)
		f.Remedy = p.Words.Fill(p.Case.Remedy)
		f.Command = t.command(p.Flags)
		if p.Edit != nil {
			f.Fix, f.Edit = p.Case.Fix, p.Edit
		} else if p.Case.Fix != rules.NoFix {
			f.Unfixable = "no edit is proved to leave all other output as it is"
		}
		f.Others = p.ValuesFiles
		for _, other := range p.Files {
			f.Others = append(f.Others, t.name(other))
		}
		t.probed[p.File] = append(t.probed[p.File], p.Span)
		t.add(f)
	}
}

// command spells the folder so that it cannot be taken for a flag, or for a chart in one of helm's repositories.
func (t *tracer) command(flags string) string {
	dir := t.Dir
	if dir != "." && !strings.HasPrefix(dir, "../") && !filepath.IsAbs(dir) {
		dir = "./" + dir
	}
	return "helm template " + shell.Quote(dir) + " " + flags
}

// add keeps one finding for each cause, however many templates and releases show it.
func (t *tracer) add(f Finding) {
	f.Traced = true
	cause := place{f.Key.Rule, f.File, f.Span.Start}
	if !t.seen[cause] {
		t.seen[cause] = true
		t.Findings = append(t.Findings, f)
		return
	}
	first := &t.Findings[slices.IndexFunc(t.Findings, func(g Finding) bool { return cause == place{g.Key.Rule, g.File, g.Span.Start} })]
	f.Others = slices.Compact(slices.Sorted(slices.Values(append(f.Others, first.Others...))))
	if f.Severity > first.Severity {
		*first = f
	}
	first.Others = f.Others
}

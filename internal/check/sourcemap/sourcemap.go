// Package sourcemap checks a Helm chart by what it renders, and follows each finding back to the line that is its cause.
package sourcemap

import (
	"cmp"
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
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Request is one chart with its releases.
type Request struct {
	Snapshot repo.Snapshot
	Chart    string
	Releases []*deploy.Release
	Schema   *schema.Schema
	Now      time.Time
	// Name is what reports call a path, for commands and reasons.
	Name func(path string) string
}

// Result is what was found, and what was reached.
type Result struct {
	// Diagnostics have the File, the Span and the Edit of their cause.
	Diagnostics []engine.Diagnostic
	// Failures has each template of the chart itself: why it did not render, or nil if some release rendered it.
	Failures map[string]error
	Probed   int
	Gaps     []deploy.Gap
}

// mapper holds the work on one chart.
type mapper struct {
	*Request
	*Result  // apart from the mapper, so that it does not keep the chart in memory
	folder   *helm.Folder
	chart    *helm.Chart
	releases []release
	// seen has the index of each cause's diagnostic.
	seen map[cause]int
	// probed are the actions of each file that have a finding of the probe.
	probed  map[string][]text.Span
	walker  func() *dataflow.Walker
	scalars map[string][]*document.Node // of values files
}

type cause struct {
	rule, file string
	start      int
}

// release is the chart under one set of values files.
type release struct {
	probe.Rendering
	files []valuesFile
	at    deploy.Place
}

// valuesFile is one that would follow helm's -f.
type valuesFile struct{ path, text string }

// Check renders and probes a chart.
func Check(request *Request) *Result {
	m, err := load(request)
	if err == nil {
		err = m.check()
	}
	if err != nil {
		m.Diagnostics = slices.DeleteFunc(m.Diagnostics, func(d engine.Diagnostic) bool { return d.Case != rules.BrokenChart })
		m.Failures = nil
		m.addGap(deploy.Gap{Reason: "the chart is not rendered: " + err.Error()})
	}
	return m.Result
}

func load(request *Request) (m *mapper, err error) {
	m = &mapper{
		Request: request, Result: &Result{Failures: map[string]error{}},
		seen: map[cause]int{}, probed: map[string][]text.Span{}, scalars: map[string][]*document.Node{},
	}
	m.walker = sync.OnceValue(func() *dataflow.Walker { return dataflow.NewWalker(m.chart, m.chart.Values()) })
	m.folder, err = helm.ReadFolder(m.Snapshot, m.Chart)
	if err != nil {
		return m, err
	}
	m.chart, err = helm.Load(m.folder.Files)
	if failure, hasPlace := errors.AsType[*helm.Failure](err); hasPlace {
		m.addUnreadable(failure, m.pathOf(failure.File), m.folder.Files[failure.File])
	}
	if err != nil {
		return m, err
	}
	for _, r := range m.Releases {
		if err := m.addRelease(r); err != nil {
			m.addGap(deploy.Gap{Reason: "a release is not rendered: " + err.Error(), Always: true})
		}
	}
	if len(m.releases) == 0 {
		m.releases = []release{{}}
	}
	return m, nil
}

// addRelease fails for one that lacks a file, as where that is kept out of git.
func (m *mapper) addRelease(given *deploy.Release) error {
	r := release{at: given.At}
	for _, name := range given.Files() {
		content, err := repo.Follow(m.Snapshot, name)
		if err != nil {
			return fmt.Errorf("%s: %w", m.Name(name), repo.Cause(err))
		}
		file := valuesFile{text: helm.Decoded(helm.DefaultsFile, content)}
		file.path, _ = repo.ResolveFile(m.Snapshot, name)
		values, err := helm.ParseValues(m.Name(name), file.text)
		if failure, hasPlace := errors.AsType[*helm.Failure](err); hasPlace {
			m.addUnreadable(failure, file.path, file.text)
		}
		if err != nil {
			return err
		}
		r.Overrides = append(r.Overrides, values)
		r.Files = append(r.Files, m.Name(file.path))
		r.files = append(r.files, file)
	}
	m.releases = append(m.releases, r)
	return nil
}

func (m *mapper) check() error {
	for _, failure := range m.chart.SyntaxFailures() {
		m.addUnreadable(failure, m.pathOf(failure.File), m.chart.Source(failure.File))
	}
	for _, name := range m.folder.Unfollowed {
		m.addGap(deploy.Gap{Reason: "its link " + name + " leads nowhere, or out of the repository"})
	}
	renderings := make([]probe.Rendering, len(m.releases))
	for i := range m.releases {
		m.releases[i].Rendered = m.chart.RenderAll(m.releases[i].Overrides...)
		renderings[i] = m.releases[i].Rendering
		for _, r := range renderings[i].Rendered {
			if _, known := m.Failures[m.pathOf(r.Template)]; !known || r.Err == nil {
				m.Failures[m.pathOf(r.Template)] = r.Err
			}
		}
	}
	probed, err := probe.Check(m.chart, m.Schema, renderings)
	if err != nil {
		return err
	}
	m.addProbed(probed)
	for _, r := range m.releases {
		m.checkRelease(r)
	}
	for _, sample := range probed.Samples {
		m.checkSample(sample)
	}
	return m.chart.Err()
}

// pathOf is the real path of one of the chart's files. That of a file in an archive leads through the archive.
func (m *mapper) pathOf(name string) string {
	return cmp.Or(m.folder.Paths[name], path.Join(m.Chart, name))
}

func (m *mapper) places(names ...string) (places []deploy.Place) {
	for _, name := range names {
		places = append(places, deploy.Place{Path: m.pathOf(name)})
	}
	return places
}

// addGap is for one of the chart as a whole, unless it has a path.
func (m *mapper) addGap(gap deploy.Gap) {
	gap.Path = cmp.Or(gap.Path, path.Join(m.Chart, helm.MetadataFile))
	m.Gaps = append(m.Gaps, gap)
}

// command spells the folder so that it cannot be taken for a flag, or for a chart in one of helm's repositories.
func (m *mapper) command(flags string) string {
	dir := m.Name(m.Chart)
	if dir != "." && !strings.HasPrefix(dir, "..") && !filepath.IsAbs(dir) {
		dir = "./" + dir
	}
	return "helm template " + shell.Quote(dir) + " " + flags
}

// add keeps one diagnostic for each cause, however many templates and releases show it.
func (m *mapper) add(d engine.Diagnostic) {
	if archive, _, isPacked := strings.Cut(d.File, ".tgz/"); isPacked && d.Severity > rules.Note {
		m.addGap(deploy.Gap{Reason: "its archive " + path.Base(archive) + ".tgz has a fault of the rule " + d.Key.Rule})
		return
	}
	at := cause{d.Key.Rule, d.File, d.Span.Start}
	if i, known := m.seen[at]; known {
		Merge(&m.Diagnostics[i], d)
		return
	}
	m.seen[at] = len(m.Diagnostics)
	m.Diagnostics = append(m.Diagnostics, d)
}

// Merge makes one of two diagnostics with the same cause: the more severe, with the places of both.
func Merge(first *engine.Diagnostic, second engine.Diagnostic) {
	via := first.Via
	for _, place := range second.Via {
		if !slices.Contains(via, place) {
			via = append(via, place)
		}
	}
	if second.Severity > first.Severity {
		*first = second
	}
	first.Via = via
}

// Package sourcemap checks a Helm chart by what it renders, and follows each finding back to the line that is its cause.
package sourcemap

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Request is one chart with its releases.
type Request struct {
	Repository *deploy.Repository
	// Chart is a folder, or the archive of a remote chart.
	Chart  string
	Builds []*deploy.Build
	Schema *schema.Schema
	Now    time.Time
	// Name is what reports call a path, for commands and reasons.
	Name func(path string) string
	// Wanted, unless it is nil, are the only files whose diagnostics count. All else in the result may then be incomplete.
	Wanted repo.Paths
	// Memory may be nil.
	Memory *Memory
}

// Result is what was found, and what was reached.
type Result struct {
	// Diagnostics have the File, the Span and the Edit of their cause.
	Diagnostics []engine.Diagnostic
	// Mended would be among them, but for the post-renderers.
	Mended []engine.Diagnostic
	// Failures has each template of the chart itself: why it did not render, or nil if some release rendered it.
	Failures map[string]error
	Probed   int
	Gaps     []deploy.Gap
	// Judged are the releases whose keys are each in Read, or in or below one of Unread.
	Judged map[*deploy.Release]bool
	Read   Spellings
	Unread []Unread
}

// mapper holds the work on one chart.
type mapper struct {
	*Request
	*Result  // apart from the mapper, so that it does not keep the chart in memory
	folder   *helm.Folder
	chart    *helm.Chart
	releases []*release
	// focus is nil, or has the templates that Wanted narrows the work to.
	focus repo.Paths
	// memory is the request's, or one that goes with this check. outputs are what that is to hold next.
	memory  *Memory
	outputs []*deploy.Output
	// renderings are by the fingerprints of their releases.
	renderings map[string]*rendering
	// seen has the index of each cause's diagnostic.
	seen map[Cause]int
	// probed are the actions of each file that have a finding of the probe.
	probed map[string][]text.Span
	walker func() *dataflow.Walker
	// defaults are empty for a remote chart, since no finding can point there.
	defaults func() helm.Layers
	// standard is what the templates get with no other values.
	standard func() helm.Values
}

// Check renders and probes a chart. Once the context is done, the result is incomplete.
func Check(ctx context.Context, request *Request) *Result {
	m, err := load(request, request.Memory)
	if err == nil {
		err = m.check(ctx)
	}
	if err != nil {
		m.Diagnostics = slices.DeleteFunc(m.Diagnostics, func(d engine.Diagnostic) bool { return d.Case != rules.BrokenChart })
		m.Failures, m.Judged, m.Unread = nil, nil, nil
		m.addGap(deploy.Gap{Reason: "the chart was not rendered: " + err.Error()})
	}
	return m.Result
}

func load(request *Request, memory *Memory) (m *mapper, err error) {
	m = &mapper{
		Request: request, Result: &Result{Failures: map[string]error{}, Judged: map[*deploy.Release]bool{}, Read: Spellings{}},
		seen: map[Cause]int{}, probed: map[string][]text.Span{}, renderings: map[string]*rendering{}, memory: cmp.Or(memory, &Memory{parsed: &deploy.Cache{}}),
	}
	m.standard = sync.OnceValue(func() helm.Values { return m.chart.Values() })
	m.walker = sync.OnceValue(func() *dataflow.Walker { return dataflow.NewWalker(m.chart, m.standard()) })
	m.defaults = sync.OnceValue(func() helm.Layers {
		layers, _ := helm.ReadLayers(m.Repository, &deploy.Release{Values: deploy.ValuesFiles(m.pathOf(helm.DefaultsFile))})
		return layers
	})
	m.folder, err = helm.ReadFolder(m.Repository, m.Chart)
	if err != nil {
		return m, err
	}
	if memory == nil {
		m.chart, err = helm.Load(m.folder.Files)
	} else {
		m.chart, err = memory.load(m.folder.Files)
	}
	if failure, hasPlace := errors.AsType[*helm.Failure](err); hasPlace {
		m.addUnreadable(failure, m.pathOf(failure.File), m.folder.Files[failure.File])
	}
	if err != nil {
		return m, err
	}
	for _, b := range m.Builds {
		if err := m.addRelease(b); err != nil {
			m.skipRelease(b.Release, err)
		}
	}
	if len(m.releases) == 0 && !m.folder.IsArchive {
		return m, m.addRelease(&deploy.Build{Release: &deploy.Release{Chart: m.Chart}})
	}
	return m, nil
}

func (m *mapper) check(ctx context.Context) error {
	m.focus = m.findFocus()
	for _, failure := range m.chart.SyntaxFailures() {
		m.addUnreadable(failure, m.pathOf(failure.File), m.chart.Source(failure.File))
	}
	for _, name := range m.folder.Unfollowed {
		m.addGap(deploy.Gap{Reason: "its link " + name + " is broken, or points outside the repository"})
	}
	var renderings []*probe.Rendering
	for _, r := range m.releases {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if m.render(r) {
			renderings = append(renderings, &r.Rendering)
			r.sightings = m.runRules(r.Rendered)
			m.noteFailures(r)
		}
	}
	m.memory.outputs = m.outputs
	probed, err := probe.Check(ctx, probe.Request{
		Chart: m.chart, Schema: m.Schema, Renderings: renderings, IsForeign: m.folder.IsArchive, Focus: m.focus, Surveys: m.memory.surveys,
	})
	if err != nil {
		return err
	}
	m.addProbed(probed)
	for _, r := range m.releases {
		m.chart.AllowRelease()
		m.checkRelease(r)
		m.checkInstall(r)
	}
	m.Mended = slices.DeleteFunc(m.Mended, m.isReported)
	if m.focus == nil && ctx.Err() == nil {
		m.checkValues()
	}
	for _, sample := range probed.Samples {
		m.checkSample(sample)
	}
	return m.chart.Err()
}

func (m *mapper) noteFailures(r *release) {
	for _, rendered := range r.Rendered {
		if m.isOutOfFocus(rendered) {
			continue
		}
		if _, known := m.Failures[m.pathOf(rendered.Template)]; !known || rendered.Err == nil {
			m.Failures[m.pathOf(rendered.Template)] = rendered.Err
		}
		if m.folder.IsArchive && rendered.Err != nil {
			m.addGap(deploy.Gap{Path: r.At.Path, Reason: "a template of " + path.Base(m.Chart) + " does not render: " + rendered.Err.Error()})
		}
	}
}

// pathOf is the real path of one of the chart's files. That of a file in an archive leads through the archive.
func (m *mapper) pathOf(name string) string {
	if file, isOnDisk := m.folder.Paths[name]; isOnDisk {
		return file
	}
	return path.Join(m.Chart, name)
}

func (m *mapper) places(names ...string) (places []deploy.Place) {
	for _, name := range names {
		places = append(places, deploy.Place{Path: m.pathOf(name)})
	}
	return places
}

// addGap is for one of the chart as a whole, unless it has a path.
func (m *mapper) addGap(gap deploy.Gap) {
	if m.Builds != nil && m.Builds[0].Release.Remote != nil {
		gap.Path = cmp.Or(gap.Path, m.Chart)
	}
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

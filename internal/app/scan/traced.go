package scan

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// maxChartsAtOnce keeps a folder of hostile charts, each of which may take all its memory, under 2 GB.
const maxChartsAtOnce = 3

// maxChartRounds bounds how often the charts are rendered, where one fix brings another fault to light.
const maxChartRounds = 4

// checkCharts is the last phase. It renders the charts as the fixes have left them, and checks again each file that is the cause of a finding.
func (sel *selection) checkCharts(ctx context.Context, jobs []job, outcomes []outcome) []outcome {
	p := chartPhase{selection: sel, index: map[string]int{}, jobs: jobs, outcomes: outcomes, traced: map[string][]sourcemap.Finding{}}
	for i, o := range outcomes {
		if o.Result != nil && !o.nameless {
			p.index[o.path] = i
		}
	}
	dirs := sel.chartsFor(slices.Collect(maps.Keys(p.index)))
	_, onDisk := sel.tree.(repo.Disk)
	for round := 1; ; round++ {
		fixed := p.fixed()
		more := p.round(ctx, dirs)
		if !onDisk || p.fixed() == fixed || round == maxChartRounds {
			return more
		}
	}
}

// fixed counts the fixes that have been written.
func (p chartPhase) fixed() (n int) {
	for _, o := range p.outcomes {
		if o.written {
			n += o.Fixed
		}
	}
	return n
}

// round gives the outcomes of the charts, and of the files that are checked only for their sake.
func (p chartPhase) round(ctx context.Context, dirs []string) []outcome {
	results, more := make([]*sourcemap.Result, len(dirs)), make([]outcome, len(dirs))
	for i, dir := range dirs {
		more[i] = outcome{target: p.reader(filepath.Join(dir, helm.MetadataFile)), Result: &engine.Result{Unread: true}}
	}
	p.inParallel(ctx, len(dirs), maxChartsAtOnce, func(i int) { results[i] = p.checkChart(dirs[i], &more[i]) })
	// A file that an earlier round blamed is checked again, even with no finding now.
	for path := range p.traced {
		p.traced[path] = nil
	}
	results = slices.DeleteFunc(results, func(result *sourcemap.Result) bool { return result == nil })
	for _, result := range results {
		p.take(result.Findings)
	}
	for _, path := range slices.Sorted(maps.Keys(p.traced)) {
		more = append(more, p.checkCause(ctx, path)...)
	}
	for _, result := range results {
		p.noteRendered(result)
	}
	return more
}

// checkChart fills in the outcome of the chart as a whole. It gives nil if that cannot be rendered.
func (p chartPhase) checkChart(dir string, o *outcome) *sourcemap.Result {
	var result *sourcemap.Result
	request, err := p.readChart(dir, p.read)
	if err == nil {
		o.Skips = p.addReleases(request, dir, p.read)
		result, err = sourcemap.Check(request)
	}
	switch {
	case errors.Is(err, sourcemap.ErrValues):
		o.valuesErr = err
		return nil
	case err != nil:
		o.Skips = append(o.Skips, engine.Skip{Reason: "the chart is not rendered: " + err.Error()})
		return nil
	}
	o.probed = result.Probed
	for _, input := range result.Unreached {
		o.unprobed = append(o.unprobed, Unprobed{input.File, input.Key, input.Reason})
	}
	return result
}

type chartPhase struct {
	*selection
	jobs     []job
	outcomes []outcome
	index    map[string]int                 // of both, by path
	traced   map[string][]sourcemap.Finding // by the path of the cause
}

func (p chartPhase) read(path string) (string, error) {
	if i, isTarget := p.index[path]; isTarget {
		return p.jobs[i].read(p.tree)
	}
	return p.tree.Read(path)
}

func (p chartPhase) isChecked(name string) bool {
	_, checked := p.index[p.absolute(filepath.FromSlash(name))]
	return checked
}

// take keeps the findings that a checked file has a part in.
func (p chartPhase) take(findings []sourcemap.Finding) {
	for _, f := range findings {
		path := p.absolute(filepath.FromSlash(f.File))
		if (p.isChecked(f.File) || slices.ContainsFunc(f.Others, p.isChecked)) && !p.Settings.Excludes(path) {
			p.traced[path] = append(p.traced[path], f)
		}
	}
}

var errNotChecked = errors.New("its file is not among those that are being checked; name it to fix it")

// checkCause replaces the outcome of a checked file. For any other it gives one, with only the traced findings.
func (p chartPhase) checkCause(ctx context.Context, path string) []outcome {
	if i, checked := p.index[path]; checked {
		j, first := p.jobs[i], p.outcomes[i]
		j.traced = p.traced[path]
		p.outcomes[i] = p.check(ctx, j)
		if first.written && p.outcomes[i].Result != nil {
			p.outcomes[i].Fixed += first.Fixed
			p.outcomes[i].written = true
		}
		return nil
	}
	t := p.reader(path)
	t.lock, t.part = errNotChecked, p.partOf(path)
	o := p.check(ctx, job{target: t, tree: p.tree, traced: p.traced[path]})
	if o.Result == nil {
		return nil // it is in an archive
	}
	return []outcome{o.only(func(f engine.Finding) bool { return f.Traced })}
}

// noteRendered says of each template whether a rendering has made up for what could not be read in it.
func (p chartPhase) noteRendered(result *sourcemap.Result) {
	for name, failure := range result.Failures {
		i, checked := p.index[p.absolute(filepath.FromSlash(name))]
		if !checked || p.outcomes[i].Result == nil {
			continue
		}
		o := p.outcomes[i]
		o.Skips = slices.DeleteFunc(o.Skips, func(skip engine.Skip) bool { return skip.Unrendered })
		o.Unread = o.Unread && (failure != nil || len(o.Skips) > 0)
		if failure != nil {
			o.Skips = append(o.Skips, engine.Skip{Reason: "it does not render with the values at hand: " + failure.Error(), Unrendered: true})
		}
	}
}

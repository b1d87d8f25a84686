package check

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// maxChartsAtOnce keeps a folder of hostile charts, each of which may take all its memory, under 2 GB.
const maxChartsAtOnce = 3

var errSharedTemplate = errors.New("another chart uses this template too")

// charts is what the renderings say of each file, by its path.
type charts struct {
	mapped   map[string][]engine.Diagnostic
	failures map[string]error
}

// chartsOf lists the charts that read a file, and are rendered.
func (r *run) chartsOf(file string) (charts []string) {
	for _, in := range r.repository.Inputs(file) {
		if release := in.Build.Release; release != nil && !slices.Contains(charts, release.Chart) && r.state.Settings.Renders(release.Chart) {
			charts = append(charts, release.Chart)
		}
	}
	return charts
}

func (r *run) requestFor(chart string) *sourcemap.Request {
	request := &sourcemap.Request{Snapshot: r.state, Chart: chart, Schema: r.state.Settings.Schema(chart), Now: r.Options.Now, Name: r.name}
	metadata, _ := repo.ResolveFile(r.state, path.Join(chart, helm.MetadataFile)) // it is what makes the folder a chart
	for _, in := range r.repository.Inputs(metadata) {
		if release := in.Build.Release; release != nil && release.Chart == chart {
			request.Releases = append(request.Releases, release)
		}
	}
	return request
}

// renderCharts renders those that read a file of the scope, and adds their counts and gaps to a result.
func (r *run) renderCharts(ctx context.Context, s scope, result *Result) *charts {
	reading := repo.Paths{}
	for file := range s {
		maps.Copy(reading, repo.PathsOf(r.chartsOf(file)))
	}
	dirs := reading.Sorted()
	rendered := make([]*sourcemap.Result, len(dirs))
	r.Progress.inParallel(ctx, len(dirs), maxChartsAtOnce, func(i int) { rendered[i] = sourcemap.Check(r.requestFor(dirs[i])) })
	all := &charts{mapped: map[string][]engine.Diagnostic{}, failures: map[string]error{}}
	for _, chart := range slices.DeleteFunc(rendered, func(chart *sourcemap.Result) bool { return chart == nil }) {
		result.Charts++
		result.Probed += chart.Probed
		result.Gaps = append(result.Gaps, chart.Gaps...)
		maps.Copy(all.failures, chart.Failures)
		for _, d := range chart.Diagnostics {
			if d.Edit != nil && len(r.chartsOf(d.File)) > 1 {
				d.Refuse(errSharedTemplate)
			}
			all.add(d)
		}
	}
	return all
}

// add keeps one diagnostic for a cause that several charts show.
func (c *charts) add(d engine.Diagnostic) {
	for i, known := range c.mapped[d.File] {
		if known.Key.Rule == d.Key.Rule && known.Span.Start == d.Span.Start {
			sourcemap.Merge(&c.mapped[d.File][i], d)
			return
		}
	}
	c.mapped[d.File] = append(c.mapped[d.File], d)
}

// closeGaps drops the gaps of a template that its rendering makes up for, and says why if it has none.
func (c *charts) closeGaps(f *File) {
	failure, isTemplate := c.failures[f.Path]
	if !isTemplate {
		return
	}
	f.Gaps = slices.DeleteFunc(f.Gaps, func(gap deploy.Gap) bool { return gap.Unrendered })
	f.Unread = f.Unread && (failure != nil || len(f.Gaps) > 0)
	if failure != nil {
		f.Gaps = append(f.Gaps, deploy.Gap{Reason: "it does not render with the values at hand: " + failure.Error()})
	}
}

// prover proves a fix to a file by rendering each chart and release that reads it. It is nil if none does.
// Values that stand in a chart's folder are taken for a release of it.
func (r *run) prover(file string) func(edited string, rule *rules.Rule) error {
	var provers []sourcemap.Prover
	for _, chart := range r.chartsOf(file) {
		request := r.requestFor(chart)
		if r.repository.Describe(file).Part == 0 && value.IsValuesName(file) {
			request.Releases = []*deploy.Release{{Chart: chart, Values: deploy.ValuesFiles(file)}}
		}
		provers = append(provers, sourcemap.NewProver(request))
	}
	if provers == nil {
		return nil
	}
	return func(edited string, rule *rules.Rule) error {
		verdict := engine.ErrUnseen
		for _, p := range provers {
			switch err := p.Prove(file, edited, rule); {
			case err == nil:
				verdict = nil
			case !errors.Is(err, engine.ErrUnseen):
				return err
			}
		}
		return verdict
	}
}

package check

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// maxChartsAtOnce keeps a folder of hostile charts, each of which may take all its memory, under 2 GB.
const maxChartsAtOnce = 3

var errSharedTemplate = errors.New("another chart uses this template too")

// ChartMemory is what an editor's checks keep of each chart.
type ChartMemory = repo.Memo[string, *sourcemap.Memory]

// charts is what the renderings say of each file, by its path.
type charts struct {
	mapped, mended map[string][]engine.Diagnostic
	failures       map[string]error
}

// renderCharts renders those that read a file of the scope, and adds their counts and gaps to a result.
func (r *run) renderCharts(ctx context.Context, s scope, result *Result) *charts {
	read := map[string][]string{}
	for file := range s {
		for _, chart := range r.chartsOf(file) {
			read[chart] = append(read[chart], file)
		}
	}
	dirs := slices.Sorted(maps.Keys(read))
	if r.Query.IsNarrow() {
		// The answer is awaited, and needs no probe.
		result.Charts, dirs = len(dirs), nil
	}
	rendered := make([]*sourcemap.Result, len(dirs))
	r.Progress.inParallel(ctx, len(dirs), maxChartsAtOnce, func(i int) { rendered[i] = r.checkChart(ctx, dirs[i], read[dirs[i]]) })
	all := &charts{mapped: map[string][]engine.Diagnostic{}, mended: map[string][]engine.Diagnostic{}, failures: map[string]error{}}
	rendered = slices.DeleteFunc(rendered, func(chart *sourcemap.Result) bool { return chart == nil })
	for _, d := range r.unreadByAll(rendered) {
		all.add(d)
	}
	for _, chart := range rendered {
		result.Charts++
		result.Probed += chart.Probed
		result.Gaps = append(result.Gaps, chart.Gaps...)
		maps.Copy(all.failures, chart.Failures)
		for _, d := range chart.Mended {
			all.mended[d.File] = append(all.mended[d.File], d)
		}
		for _, d := range chart.Diagnostics {
			if d.Edit != nil && r.isSharedTemplate(d.File) {
				d.Refuse(errSharedTemplate)
			}
			all.add(d)
		}
	}
	result.Gaps = append(result.Gaps, r.unpulled(s)...)
	return all
}

// checkChart is done once for a state. wanted are the chart's files in the scope, to which an editor's check is narrowed.
func (r *run) checkChart(ctx context.Context, chart string, wanted []string) *sourcemap.Result {
	return r.checked.Get(chart, func() *sourcemap.Result {
		request := r.requestFor(chart)
		if r.Charts != nil {
			request.Wanted, request.Memory = repo.PathsOf(wanted), r.Charts.Get(chart, func() *sourcemap.Memory { return &sourcemap.Memory{} })
		}
		return sourcemap.Check(ctx, request)
	})
}

// unreadByAll keeps the keys that no release reads. One that could not be judged may read any of its own.
func (r *run) unreadByAll(rendered []*sourcemap.Result) (found []engine.Diagnostic) {
	read, judged, files := sourcemap.Spellings{}, map[*deploy.Release]bool{}, repo.Paths{}
	lastChart, isShared := map[sourcemap.Spelling]string{}, map[sourcemap.Spelling]bool{}
	var unread []sourcemap.Unread
	for _, chart := range rendered {
		maps.Copy(read, chart.Read)
		maps.Copy(judged, chart.Judged)
		unread = append(unread, chart.Unread...)
	}
	for _, key := range unread {
		isShared[key.Spelling] = isShared[key.Spelling] || (lastChart[key.Spelling] != "" && lastChart[key.Spelling] != key.Chart)
		files[key.File], lastChart[key.Spelling] = true, key.Chart
	}
	for _, b := range r.repository.Builds {
		if b.Release != nil && !judged[b.Release] && slices.ContainsFunc(b.Paths(), func(file string) bool { return files[file] }) {
			read.AddRelease(r.repository, b.Release)
		}
	}
	for _, key := range unread {
		if isShared[key.Spelling] {
			key.Headline += " (or by any other chart that gets it)"
		}
		if !read[key.Spelling] {
			found = append(found, key.Diagnostic)
		}
	}
	return found
}

func (r *run) isSharedTemplate(file string) bool {
	charts := repo.Paths{}
	for _, in := range r.repository.Inputs(file) {
		if release := in.Build.Release; release != nil && r.renders(release) {
			charts[release.Chart] = true
		}
	}
	return len(charts) > 1
}

// add keeps one diagnostic for a cause that several charts show.
func (c *charts) add(d engine.Diagnostic) {
	for i, known := range c.mapped[d.File] {
		if sourcemap.CauseOf(known) == sourcemap.CauseOf(d) {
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
		f.Gaps = append(f.Gaps, deploy.Gap{Reason: "it does not render with the available values: " + failure.Error()})
	}
}

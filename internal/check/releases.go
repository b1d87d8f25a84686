package check

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// releases finds the builds of charts, whichever deployer declares them.
type releases struct {
	byChart map[string][]*deploy.Build
	// chartsByFile has the charts that are rendered, and withoutChart the builds whose chart is not.
	chartsByFile map[string][]string
	withoutChart []*deploy.Build
	// lackChart are the files of those.
	lackChart repo.Paths
}

func (r *run) releases() *releases {
	return deploy.Once(r.repository, "", func() *releases {
		all := &releases{byChart: map[string][]*deploy.Build{}, chartsByFile: map[string][]string{}, lackChart: repo.Paths{}}
		for _, b := range r.repository.Builds {
			switch {
			case b.Release == nil:
			case r.renders(b.Release) && r.Alone:
				// No template that declares it is checked with the values.
				all.add(b, b.Blamable())
			case r.renders(b.Release):
				all.add(b, b.Paths())
			default:
				all.withoutChart = append(all.withoutChart, b)
				maps.Copy(all.lackChart, repo.PathsOf(b.Release.Holders, b.Release.Files()))
			}
		}
		return all
	})
}

func (r *run) renders(release *deploy.Release) bool {
	if release.Remote != nil {
		return release.Chart != "" && r.state.Settings.RendersFor(release.At.Path)
	}
	return r.state.Settings.Renders(release.Chart)
}

func (all *releases) add(b *deploy.Build, files []string) {
	chart := b.Release.Chart
	all.byChart[chart] = append(all.byChart[chart], b)
	for _, file := range files {
		if !slices.Contains(all.chartsByFile[file], chart) {
			all.chartsByFile[file] = append(all.chartsByFile[file], chart)
		}
	}
}

// chartsOf lists the charts that read a file, and are rendered.
func (r *run) chartsOf(file string) []string { return r.releases().chartsByFile[file] }

func (r *run) requestFor(chart string) *sourcemap.Request {
	return &sourcemap.Request{
		Repository: r.repository, Chart: chart, Builds: r.releases().byChart[chart],
		Schema: r.schema(chart), Now: r.Options.Now, Name: r.name,
	}
}

// unpulled has a gap for each release of a selected file that lacks the archive of its chart.
func (r *run) unpulled(s scope) (gaps []deploy.Gap) {
	for _, b := range r.releases().withoutChart {
		release, isSelected := b.Release, func(file string) bool { return s[file] }
		if release.Remote != nil && r.state.Settings.RendersFor(release.At.Path) && slices.ContainsFunc(b.Paths(), isSelected) {
			name := strings.TrimSpace(path.Base(release.Remote.Name) + " " + release.Remote.Version)
			gaps = append(gaps, deploy.Gap{Path: release.At.Path, Reason: "the chart " + name + " is not available locally", Unpulled: release.Remote.Repository != ""})
		}
	}
	return gaps
}

package scan

import (
	"fmt"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// RemoteChart is one that a release names.
type RemoteChart struct {
	deploy.RemoteChart
	// Root is the absolute path of the repository. Folder is for its archives, and Archive the one that a check would read, if any.
	Root, Folder, Archive string
	// File names the release.
	File string
}

// RemoteCharts has one for each release that the paths of a request lead to.
func RemoteCharts(request *Request) (charts []RemoteChart, err error) {
	s := &scanner{Request: request, roots: map[string]*root{}, named: repo.Paths{}}
	defer s.close()
	roots, err := s.selectRoots()
	if err != nil {
		return nil, err
	}
	for _, r := range roots {
		for _, release := range check.RemoteReleases(&r.Request) {
			chart := RemoteChart{*release.Remote, r.dir, r.Settings.Archives(release.At.Path), release.Chart, r.Name(release.At.Path)}
			if chart.Folder == "" {
				return nil, fmt.Errorf(`%s uses a remote chart, but no folder is set for downloads: add "charts: {archives: .charts}" to %s`, chart.File, config.FileName)
			}
			if repo.IsOutside(chart.Folder) {
				return nil, fmt.Errorf("charts.archives in the settings is %w", repo.ErrOutside)
			}
			charts = append(charts, chart)
		}
	}
	return charts, nil
}

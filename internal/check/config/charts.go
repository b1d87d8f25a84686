package config

import (
	"errors"
	"path/filepath"
	"slices"
)

// release is a chart and its values files, by absolute path.
type release struct {
	chart  string
	values []string
}

func (s *Settings) addRelease(dir, chart string, values []string) error {
	if chart == "" {
		return errors.New("an entry of charts.releases has no chart")
	}
	r := release{chart: filepath.Join(dir, filepath.FromSlash(chart))}
	for _, file := range values {
		r.values = append(r.values, filepath.Join(dir, filepath.FromSlash(file)))
	}
	s.releases = append(s.releases, r)
	return nil
}

// RendersCharts reports whether charts are rendered and probed.
func (s *Settings) RendersCharts() bool { return !s.unrendered }

// ReleasesOf lists the sets of values files for the chart in a folder.
func (s *Settings) ReleasesOf(chart string) (releases [][]string) {
	for _, r := range s.releases {
		if r.chart == chart {
			releases = append(releases, r.values)
		}
	}
	return releases
}

// ChartsWith lists the charts that a file has values for.
func (s *Settings) ChartsWith(file string) (charts []string) {
	for _, r := range s.releases {
		if slices.Contains(r.values, file) {
			charts = append(charts, r.chart)
		}
	}
	return charts
}

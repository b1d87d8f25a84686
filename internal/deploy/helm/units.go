package helm

import (
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Units has one for each release of each chart.
func Units(r *deploy.Repository, releases func(chart string, isSubchart bool) []deploy.Release) (units []deploy.Unit) {
	for _, file := range r.Files() {
		if path.Base(file) != MetadataFile || !IsChart(r, path.Dir(file)) {
			continue
		}
		dir := path.Dir(file)
		isSubchart := path.Base(path.Dir(dir)) == SubchartsFolder && IsChart(r, path.Dir(path.Dir(dir)))
		for _, release := range releases(dir, isSubchart) {
			units = append(units, unitOf(r, release))
		}
	}
	return units
}

// TestReleases are those that chart-testing installs. Its command line may add values.
func TestReleases(s repo.Snapshot, chart string) (releases []deploy.Release) {
	dir := path.Join(chart, "ci")
	for _, file := range repo.Below(s.Files(), dir) {
		if path.Dir(file) == dir && strings.HasSuffix(file, "-values.yaml") {
			// A link leads to the values of a real environment.
			isTest := s.Stat(file).Kind != repo.Link
			releases = append(releases, deploy.Release{Chart: chart, Values: deploy.ValuesFiles(file), Open: true, IsTest: isTest})
		}
	}
	return releases
}

// IsChart reports whether a folder is one.
func IsChart(s repo.Snapshot, dir string) bool {
	_, err := repo.ResolveFile(s, path.Join(dir, MetadataFile))
	return err == nil
}

func unitOf(r *deploy.Repository, release deploy.Release) deploy.Unit {
	unit := deploy.Unit{Root: deploy.Place{Path: path.Join(release.Chart, MetadataFile)}, Name: "the chart " + release.Chart}
	if files := release.Files(); files != nil {
		unit.Name += " with " + strings.Join(files, " and ")
	}
	unit.Steps, unit.Assumed = []deploy.Step{Step(r, release)}, release.IsDefault()
	return unit
}

// partOf says what a file is to the innermost chart around it.
func partOf(s repo.Snapshot, chart, name string) value.Part {
	if rest, isVendored := strings.CutPrefix(name, inSubcharts); isVendored {
		subchart, inner, _ := strings.Cut(rest, "/")
		if dir := path.Join(chart, SubchartsFolder, subchart); IsChart(s, dir) {
			return partOf(s, dir, inner)
		}
	}
	switch {
	case name == DefaultsFile:
		return value.ChartValues
	case strings.HasPrefix(name, inTemplates):
		return value.ChartTemplate
	case name == MetadataFile || strings.HasPrefix(name, "crds/") || value.IsValuesName(name):
		return 0
	}
	return value.ChartFile
}

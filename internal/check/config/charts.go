package config

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// release is a chart and its values files, each a path or a glob from a folder.
type release struct {
	dir    string
	chart  string
	values []string
}

func (s *Settings) addRelease(dir, chart string, values []string) error {
	if chart == "" {
		return errors.New("an entry of charts.releases has no chart")
	}
	for _, name := range append([]string{chart}, values...) {
		if isGlob(name) && !doublestar.ValidatePattern(name) {
			return fmt.Errorf("%q is not a valid glob", name)
		}
	}
	s.releases = append(s.releases, release{dir, chart, values})
	return nil
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[{") }

// maxReleases bounds those of one entry, whose globs multiply.
const maxReleases = 5000

var errManyReleases = errors.New("an entry of charts.releases expands to over 5,000 releases")

// expand has a release for each chart, and for each file of each glob.
func (r release) expand(s repo.Snapshot, root string) (releases []deploy.Release, err error) {
	charts := []string{r.fromRoot(root, r.chart)}
	if isGlob(r.chart) && !helm.IsChart(s, charts[0]) {
		charts = nil
		for _, file := range r.matches(s, root, path.Join(r.chart, helm.MetadataFile)) {
			charts = append(charts, path.Dir(file))
		}
	}
	for _, chart := range charts {
		releases = append(releases, deploy.Release{Chart: chart})
	}
	for _, name := range r.values {
		files := []string{r.fromRoot(root, name)}
		if isGlob(name) && !repo.Has(s, files[0]) {
			files = r.matches(s, root, name)
		}
		if len(releases)*len(files) > maxReleases {
			return nil, errManyReleases
		}
		if files == nil {
			files = []string{r.fromRoot(root, name)} // its release is skipped, and names it
		}
		releases = withEach(releases, files)
	}
	return releases, nil
}

func withEach(releases []deploy.Release, files []string) (longer []deploy.Release) {
	for _, release := range releases {
		for _, file := range files {
			longer = append(longer, deploy.Release{Chart: release.Chart, Values: deploy.ValuesFiles(append(release.Files(), file)...)})
		}
	}
	return longer
}

func (r release) fromRoot(root, name string) string {
	return repo.Relative(root, filepath.Join(r.dir, filepath.FromSlash(name)))
}

func (r release) matches(s repo.Snapshot, root, glob string) []string {
	dir, pattern := doublestar.SplitPattern(path.Clean(glob))
	dir = r.fromRoot(root, dir)
	return repo.Filter(repo.Below(s.Files(), dir), func(file string) bool {
		return doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(file, dir+"/"))
	})
}

// readReleases adds those of one settings file.
func (t *Tree) readReleases(s repo.Snapshot, settings *Settings, file string) {
	for _, entry := range settings.releases {
		releases, err := entry.expand(s, t.root)
		if err != nil {
			t.BrokenReleases = err
		}
		for _, release := range releases {
			release.At = deploy.Place{Path: file}
			t.Releases = append(t.Releases, release)
		}
	}
}

// Archives is the folder of chart archives for the releases in a file, from the root. It is empty if none is set.
func (t *Tree) Archives(name string) string {
	if folder := t.of(name).archives; folder != "" {
		return repo.Relative(t.root, folder)
	}
	return ""
}

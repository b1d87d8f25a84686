package helm

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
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

// contents yields the name of each file in a chart with its real path, which is empty for a link that cannot be followed.
func contents(s repo.Snapshot, chart string, list func(dir string) []string) iter.Seq2[string, string] {
	return func(yield func(name, file string) bool) {
		type folder struct {
			name, path string
			// above are those that the way here leads through.
			above []string
		}
		links := 0
		for folders := []folder{{".", chart, []string{chart}}}; len(folders) > 0; folders = folders[1:] {
			for _, listed := range list(folders[0].path) {
				name := path.Join(folders[0].name, strings.TrimPrefix(listed, folders[0].path+"/"))
				file, kind, _ := repo.Resolve(s, listed)
				switch isLink := s.Stat(listed).Kind == repo.Link; {
				case !isLink && kind != repo.File:
				case kind != repo.Folder:
					if !yield(name, file) {
						return
					}
				case !slices.Contains(folders[0].above, file) && links < maxFolderLinks:
					links++
					folders = append(folders, folder{name, file, append(slices.Clip(folders[0].above), file)})
				}
			}
		}
	}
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

// A chart is read whole, as Helm reads it.
const (
	maxChartFiles  = 20_000
	maxFolderLinks = 100
	maxChartBytes  = 128 * mebibyte
)

var errTooLarge = errors.New("it exceeds the limit of 20,000 files or 128 MiB")

// Folder is the files of a chart.
type Folder struct {
	// Path is that of the folder, or of the archive.
	Path      string
	IsArchive bool
	Files     Files
	// Paths has the real path of each. Unfollowed are the names of the links that lead nowhere, or out of the repository.
	Paths      map[string]string
	Unfollowed []string
}

// ReadFolder also takes the files that git ignores, such as the archives of dependencies.
func ReadFolder(s repo.Snapshot, chart string) (*Folder, error) {
	if strings.HasSuffix(chart, ArchiveSuffix) && !IsChart(s, chart) {
		return readArchive(s, chart)
	}
	f := &Folder{Path: chart, Files: Files{}, Paths: map[string]string{}}
	for name, file := range contents(s, chart, func(dir string) []string { return s.Under(dir, maxChartFiles) }) {
		if len(f.Paths) == maxChartFiles {
			return nil, errTooLarge
		}
		if file == "" {
			f.Unfollowed = append(f.Unfollowed, name)
		} else {
			f.Paths[name] = file
		}
	}
	s.Prefetch(slices.Collect(maps.Values(f.Paths)))
	size := 0
	for _, name := range slices.Sorted(maps.Keys(f.Paths)) {
		content, err := s.Read(f.Paths[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, repo.Cause(err))
		}
		size += len(content)
		if size > maxChartBytes {
			return nil, errTooLarge
		}
		f.Files[name] = Decoded(name, content)
	}
	return f, nil
}

// Place is a part of one of the chart's files. All of an archive stands for a file in it.
func (f *Folder) Place(name string, span text.Span) deploy.Place {
	if f.IsArchive {
		return deploy.Place{Path: f.Path}
	}
	if archive, _, isPacked := strings.Cut(name, ArchiveSuffix+"/"); isPacked {
		name, span = archive+ArchiveSuffix, text.Span{}
	}
	return deploy.Place{Path: cmp.Or(f.Paths[name], path.Join(f.Path, name)), Span: span}
}

// Decoded is a template or a YAML file with the offsets that its own check has. Any other file stays as it is.
func Decoded(name, content string) string {
	file := value.File{Name: name, Text: content}
	if !value.IsYAMLFile(name) && !strings.Contains("/"+name, "/"+inTemplates) {
		return content
	}
	if _, err := file.Decode(); err != nil {
		return content
	}
	return file.Text
}

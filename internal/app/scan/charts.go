package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// chartOf is the folder of the chart whose templates or defaults a file is among, or empty.
// A subchart is a part of its parent, unless it was named by itself.
func (sel *selection) chartOf(path string) (dir string, part value.Part) {
	if filepath.Base(path) == helm.DefaultsFile && sel.isChart(filepath.Dir(path)) {
		dir, part = filepath.Dir(path), value.ChartValues
	}
	for at := range text.Occurrences(path, filepath.FromSlash("/"+helm.TemplatesFolder+"/")) {
		if sel.isChart(path[:at]) {
			dir, part = path[:at], value.ChartTemplate
		}
	}
	for dir != "" && !sel.wanted[dir] && filepath.Base(filepath.Dir(dir)) == helm.SubchartsFolder && sel.isChart(filepath.Dir(filepath.Dir(dir))) {
		dir = filepath.Dir(filepath.Dir(dir))
	}
	return dir, part
}

func (sel *selection) isChart(dir string) bool {
	is, known := sel.charts[dir]
	if !known {
		_, err := sel.tree.Resolve(filepath.Join(dir, helm.MetadataFile), dir)
		is = err == nil
		sel.charts[dir] = is
	}
	return is
}

// partOf also knows the values files that a flag or the settings name.
func (sel *selection) partOf(path string) value.Part {
	if slices.Contains(sel.valuesFiles, path) || len(sel.Settings.ChartsWith(path)) > 0 {
		return value.ChartValues
	}
	_, part := sel.chartOf(path)
	return part
}

// addHelpers selects the wanted templates that have no manifest's name, such as _helpers.tpl.
func (sel *selection) addHelpers() {
	if !sel.Settings.RendersCharts() {
		return
	}
	candidates := slices.Collect(maps.Keys(sel.wanted))
	listed := map[string]bool{}
	for path := range sel.targets {
		dir, _ := sel.chartOf(path)
		templates := filepath.Join(dir, helm.TemplatesFolder)
		if dir != "" && !listed[dir] && sel.wanted.covers(templates) {
			listed[dir] = true
			candidates = append(candidates, sel.tree.Contents(templates, maxChartFiles)...)
		}
	}
	for _, path := range candidates {
		if sel.targets[path] != nil || sel.partOf(path) == 0 || filepath.Base(path) == "NOTES.txt" {
			continue
		}
		if resolved, err := sel.tree.Resolve(path, filepath.Dir(path)); err == nil && resolved == path {
			sel.add(path, nil)
		}
	}
}

// chartsFor lists the charts that some files are templates or values of.
func (sel *selection) chartsFor(paths []string) []string {
	dirs := pathSet{}
	for _, path := range paths {
		own, _ := sel.chartOf(path)
		for _, dir := range append(sel.Settings.ChartsWith(path), own) {
			if dir != "" && sel.Settings.RendersCharts() && !sel.Settings.Excludes(filepath.Join(dir, helm.MetadataFile)) {
				dirs[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// A chart is read whole, as Helm reads it.
const (
	maxChartFiles = 20_000
	maxChartBytes = 128 << 20
)

var errChartTooLarge = errors.New("it is past the limit of 20,000 files or 128 MiB")

// readChart follows a link only within the chart.
func (sel *selection) readChart(dir string, read func(path string) (string, error)) (*sourcemap.Request, error) {
	request := &sourcemap.Request{Dir: relative(sel.Dir, dir), Files: helm.Files{}, Schema: &sel.Settings.Schema, Now: sel.Options.Now}
	paths, size := sel.tree.Contents(dir, maxChartFiles+1), 0
	sel.tree.Expect(paths)
	for _, path := range paths {
		content, err := sel.readWithin(path, dir, read)
		size += len(content)
		switch {
		case len(paths) > maxChartFiles || size > maxChartBytes:
			return nil, errChartTooLarge
		case err == nil:
			request.Files[relative(dir, path)] = content
		case !errors.Is(err, repo.ErrSpecial) && !errors.Is(err, repo.ErrOutside) && !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: %w", relative(dir, path), repo.Cause(err))
		}
	}
	return request, nil
}

func (sel *selection) readWithin(path, dir string, read func(path string) (string, error)) (string, error) {
	resolved, err := sel.tree.Resolve(path, dir)
	if err != nil {
		return "", err
	}
	return read(resolved)
}

// addReleases passes over one that lacks a file, as where that is kept out of git, and says so.
func (sel *selection) addReleases(request *sourcemap.Request, dir string, read func(path string) (string, error)) (skips []engine.Skip) {
	releases := sel.Settings.ReleasesOf(dir)
	if len(sel.valuesFiles) > 0 {
		releases = [][]string{sel.valuesFiles}
	}
	for _, paths := range releases {
		files, err := sel.readValues(paths, dir, read)
		if err != nil {
			skips = append(skips, engine.Skip{Reason: "a release is not rendered: " + err.Error(), Always: true})
		} else {
			request.Releases = append(request.Releases, files)
		}
	}
	return skips
}

func (sel *selection) readValues(paths []string, dir string, read func(path string) (string, error)) (files []sourcemap.ValuesFile, err error) {
	for _, path := range paths {
		content, named := sel.valuesTexts[path]
		if t := sel.targets[path]; t != nil && t.named {
			content = t.content
		} else if !named {
			// The settings are the repository's, and so may name no file outside it.
			content, err = sel.readWithin(path, sel.boundary(filepath.Join(dir, helm.MetadataFile)), read)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", relative(sel.Dir, path), repo.Cause(err))
		}
		files = append(files, sourcemap.ValuesFile{Name: relative(sel.Dir, path), Text: content})
	}
	return files, nil
}

// addValuesFiles takes those of --values. With changed files, one that the repository has is read as the others are.
func (sel *selection) addValuesFiles() error {
	for _, name := range sel.Values {
		path := repo.RealPath(sel.absolute(name))
		sel.valuesFiles = append(sel.valuesFiles, path)
		if sel.Changes != nil {
			if _, err := sel.Changes.After.Resolve(path, sel.Changes.Root); err == nil {
				continue
			}
		}
		content, err := repo.ReadFile(path)
		if err != nil {
			return fmt.Errorf("%s: %w", name, repo.Cause(err))
		}
		sel.valuesTexts[path] = content
		if t := sel.add(path, nil); t != nil {
			t.named, t.content = true, content
		}
	}
	return nil
}

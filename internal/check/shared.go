package check

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// Many charts may share a values file, or the ApplicationSet that installs them. To check such a file takes a rendering of them all.
// This file spares a change to one chart that, where the chart says the same of the shared file as before.

// isSameRelease reports whether a unit is one rendered release in both states, of the same files, and with no fault in either.
func (r *run) isSameRelease(now, before []*deploy.Build) bool {
	if len(now) != 1 || len(before) != 1 || now[0].Release == nil || before[0].Release == nil || !r.renders(now[0].Release) {
		return false
	}
	return now[0].Release.Chart == before[0].Release.Chart && slices.Equal(now[0].Paths(), before[0].Paths()) &&
		rules.InBuild(now[0]) == nil && rules.InBuild(before[0]) == nil
}

// filesOfReleases lists those of some builds that the base has too, but for the shared ones that the change leaves as they were.
func (r *run) filesOfReleases(base *run, builds []*deploy.Build) []string {
	files, charts := repo.Paths{}, repo.Paths{}
	for _, b := range builds {
		maps.Copy(files, repo.PathsOf(b.Paths()))
		charts[b.Release.Chart] = true
	}
	shared, others := repo.Paths{}, repo.Paths{}
	for file := range files {
		for _, chart := range r.chartsOf(file) {
			if !charts[chart] && !r.Changed[file] {
				shared[file], others[chart] = true, true
			}
		}
	}
	// The comparison takes a rendering of the base.
	if len(others) <= len(charts) {
		return files.Sorted()
	}
	for chart := range charts {
		maps.DeleteFunc(shared, func(file string, _ bool) bool {
			return slices.Contains(r.chartsOf(file), chart) && !r.saysSameOf(file, chart, base)
		})
	}
	return repo.Filter(files.Sorted(), func(file string) bool { return !shared[file] })
}

// saysSameOf reports whether a chart finds nothing in a file, reads the same keys of it, and has the same defaults for them, in both states.
func (r *run) saysSameOf(file, chart string, base *run) bool {
	if !slices.Contains(base.chartsOf(file), chart) || r.changesDefaultsOf(file, chart, base) {
		return false
	}
	now, before := r.checkChart(context.Background(), chart, nil), base.checkChart(context.Background(), chart, nil)
	isInFile := func(d engine.Diagnostic) bool { return d.File == file }
	return !slices.ContainsFunc(slices.Concat(now.Diagnostics, now.Mended, before.Diagnostics, before.Mended), isInFile) &&
		len(now.Judged) == len(before.Judged) && maps.Equal(verdictsOn(file, now), verdictsOn(file, before))
}

// verdict is that a key is read, or else the case of its finding.
type verdict struct {
	sourcemap.Spelling
	unread *rules.Case
}

func verdictsOn(file string, chart *sourcemap.Result) map[verdict]bool {
	verdicts := map[verdict]bool{}
	for key := range chart.Read {
		verdicts[verdict{key, nil}] = true
	}
	for _, key := range chart.Unread {
		verdicts[verdict{key.Spelling, key.Case}] = true
	}
	maps.DeleteFunc(verdicts, func(v verdict, _ bool) bool { return v.At.Path != file })
	return verdicts
}

// changesDefaultsOf reports whether a default may have changed that a file overrides. The file's own check compares their types.
func (r *run) changesDefaultsOf(file, chart string, base *run) bool {
	defaults := path.Join(chart, helm.DefaultsFile)
	for changed := range r.Changed {
		isOther := changed != defaults && path.Base(changed) == helm.DefaultsFile && slices.Contains(r.chartsOf(changed), chart)
		if isOther {
			return true
		}
	}
	if !r.Changed[defaults] {
		return false
	}
	now, before := r.repository.Stream(defaults).Roots, base.repository.Stream(defaults).Roots
	if len(now) != 1 || len(before) != 1 {
		return true
	}
	source := r.repository.Text(file)
	for _, root := range slices.Concat(now, before) {
		for key := range root.Pairs() {
			isSame := reflect.DeepEqual(now[0].Get(key.Value).Data(), before[0].Get(key.Value).Data())
			if !isSame && strings.Contains(source, key.Value) {
				return true
			}
		}
	}
	return false
}

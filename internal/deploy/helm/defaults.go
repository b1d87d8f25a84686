package helm

import (
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// StringDefault finds a chart's default that is a string, and that the value at a place overrides. keys lead to that value.
func StringDefault(r *deploy.Repository, value deploy.Place, keys []string) (at deploy.Place, found bool) {
	for _, b := range r.Readers(value.Path) {
		if b.Release == nil || b.Release.Chart == "" {
			continue
		}
		if chart := chartOverridden(r, b, value, keys); chart != "" {
			if at, found := stringDefaultOf(r, chart, value.Path, keys); found {
				return at, true
			}
		}
	}
	return at, false
}

// chartOverridden is the build's if the value is in one of its layers. Any other file of a chart is for the innermost one around it.
func chartOverridden(r *deploy.Repository, b *deploy.Build, value deploy.Place, keys []string) string {
	layers, _ := ReadLayers(r, b.Release)
	for _, layer := range layers {
		if at := deploy.At(layer.Root.At(keys...)); at.Path == value.Path && at.Span.Overlaps(value.Span) {
			return b.Release.Chart
		}
	}
	for dir := range repo.Ancestors(path.Dir(value.Path)) {
		if b.Reads(value.Path) && IsChart(r, dir) {
			return dir
		}
	}
	return ""
}

func stringDefaultOf(r *deploy.Repository, chart, file string, keys []string) (at deploy.Place, found bool) {
	if !IsChart(r, chart) {
		return deploy.Place{Path: chart}, openShared(r, chart).hasStringDefault(keys)
	}
	// The first key of what a chart's own values lack may name a subchart.
	for dir := chart; len(keys) > 0 && IsChart(r, dir); dir, keys = path.Join(dir, SubchartsFolder, keys[0]), keys[1:] {
		layers, _ := ReadLayers(r, &deploy.Release{Values: deploy.ValuesFiles(path.Join(dir, DefaultsFile))})
		for _, layer := range slices.Backward(layers) {
			if n := layer.Root.At(keys...); n != nil && layer.File != file {
				return deploy.At(n), n.Kind == document.Scalar && n.Type == document.String
			}
		}
	}
	return at, false
}

func (s *shared) hasStringDefault(keys []string) bool {
	if s.err != nil {
		return false
	}
	s.Lock()
	defer s.Unlock()
	value, _ := valueAt(s.chart.Values(), keys)
	_, isString := value.(string)
	return isString
}

var immutableKey = text.Pattern(`(?m)^immutable: *[^f\s]`)

// MayBeImmutable reports whether any values can make a template's object so.
func MayBeImmutable(template string) bool { return immutableKey().MatchString(template) }

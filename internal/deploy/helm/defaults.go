package helm

import (
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// StringDefault finds the string that a chart's own values have under some keys, which a file overrides.
// The chart is a folder from the root, or if that is empty the one around the file.
func StringDefault(r *deploy.Repository, file, chart string, keys []string) (at deploy.Place, found bool) {
	dir := path.Join(".", chart)
	if chart == "" {
		for dir = range repo.Ancestors(path.Dir(file)) {
			if IsChart(r, dir) {
				break
			}
		}
	}
	// The first key of what a chart's own values lack may name a subchart.
	for ; len(keys) > 0 && IsChart(r, dir); dir, keys = path.Join(dir, SubchartsFolder, keys[0]), keys[1:] {
		defaults, err := repo.ResolveFile(r, path.Join(dir, DefaultsFile))
		if err != nil || defaults == file {
			continue
		}
		n := parseDefaults(r, r.Text(defaults))
		for _, key := range keys {
			n = n.Get(key)
		}
		if n != nil {
			return deploy.Place{Path: defaults, Span: n.Span}, n.Kind == document.Scalar && n.Type == document.String
		}
	}
	return at, false
}

func parseDefaults(r *deploy.Repository, source string) *document.Node {
	return deploy.Parsed(r, "defaults", source, func() *document.Node {
		if doc, err := document.Parse(source, document.YAML); err == nil && len(doc.Roots) > 0 {
			return doc.Roots[0]
		}
		return nil
	})
}

// Overriders lists the files that may name a chart from outside it, and override its defaults, if those are among some paths.
func Overriders(r *deploy.Repository, paths repo.Paths) []string {
	var charts []string
	for name := range paths {
		if base := path.Base(name); base == DefaultsFile || base == MetadataFile {
			charts = append(charts, path.Base(path.Dir(name)))
		}
	}
	if charts == nil {
		return nil
	}
	return repo.Filter(r.Search("HelmRelease", "Application"), func(file string) bool { return text.ContainsAny(r.Text(file), charts...) })
}

var immutableKey = text.Pattern(`(?m)^immutable: *[^f\s]`)

// MayBeImmutable reports whether any values can make a template's object so.
func MayBeImmutable(template string) bool { return immutableKey().MatchString(template) }

// HasImmutable reports whether a folder from the root is a chart with such a template.
func HasImmutable(r *deploy.Repository, chart string) bool {
	templates := repo.Below(r.Files(), path.Join(chart, TemplatesFolder))
	return slices.ContainsFunc(templates, func(file string) bool { return MayBeImmutable(r.Text(file)) })
}

package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// chartsOf lists the build's own release, or those that its kustomizations list.
func (s *session) chartsOf(b *deploy.Build) (charts []*deploy.Build) {
	releases := []*deploy.Build{b}
	if b.Release == nil {
		releases = deploy.Once(s.Repository, "kustomized", func() []*deploy.Build {
			return slices.DeleteFunc(slices.Clone(s.Repository.Builds), func(other *deploy.Build) bool { return !isKustomized(other) })
		})
	}
	for _, other := range releases {
		if (other == b || b.Reads(other.Release.At.Path)) && s.Renders(other.Release) {
			charts = append(charts, other)
		}
	}
	return charts
}

// isKustomized reports whether a build is a release whose objects a kustomization takes in.
func isKustomized(b *deploy.Build) bool {
	return b.Release != nil && b.Release.Chart != "" && b.Declaration == nil && value.IsKustomization(path.Base(b.Release.At.Path))
}

// printing is a scalar with the release that has printed it.
type printing struct {
	*unit
	origins.Position
}

// printerOf is nil unless a release of the unit has printed a node. declaration is that of a unit below, whose strings may have it.
func (u *unit) printerOf(n *document.Node, declaration *deploy.Object) *printing {
	for _, b := range u.charts {
		if at, found := u.unit(b).tracer().Locate(n, declaration); found {
			return &printing{u.unit(b), at}
		}
	}
	return nil
}

// addValues adds what a template has printed, and reports whether that, or the template's own text, explains all of it.
func (p *printing) addValues(t *trace, isEncoded, isLiteral bool) bool {
	source := p.file(t.links[0].at.Path).source
	start := min(t.links[0].at.Span.Start, len(source))
	line := source[start:text.LineEnd(source, start)]
	if isLiteral && !strings.Contains(line, "{{") {
		return true
	}
	printed, _ := decoded(p.Node, isEncoded)
	if file := p.fileWith(printed); file != "" {
		t.add([]link{{Step: Step{at: deploy.Place{Path: file}, Role: File}}}, 1, false)
		return false
	}
	// The template's own place says nothing of what an action prints.
	t.isPublic = true
	causes, rest := p.tracer().Behind(p.Position, isEncoded), printed
	for _, found := range causes.Settings {
		t.takeIn(p.traceSetting(p.tracer().Values(), found))
		rest = strings.Replace(rest, found.Value, " ", 1)
	}
	if causes.HasName {
		t.add(p.traceName().links, 1, false)
	}
	// A string in an action may be a default password, unless it spells out a URL and no credential is named.
	if !strings.Contains(printed, "://") || slices.ContainsFunc(word().FindAllString(line, -1), names.MayBeSecret) {
		line = actions().ReplaceAllString(line, " ")
	}
	known := word().FindAllString(strings.Join([]string{line, p.Release.Name, p.Release.Namespace, path.Base(p.Release.Chart)}, " "), -1)
	return !slices.ContainsFunc(word().FindAllString(rest, -1), func(w string) bool { return !slices.Contains(known, w) })
}

var (
	word = text.Pattern(`[^\s\-./:,"'%]+`)
	// actions also takes what is between two, since a string may have braces.
	actions = text.Pattern(`\{\{.*\}\}|\{\{.*`)
)

// fileWith finds the file of the chart that a text of several lines is a copy of.
func (u *unit) fileWith(printed string) string {
	printed = strings.TrimSpace(printed)
	if !strings.Contains(printed, "\n") {
		return ""
	}
	for _, in := range u.Inputs {
		if in.Part == value.ChartFile && strings.TrimSpace(u.file(in.Path).source) == printed {
			return in.Path
		}
	}
	return ""
}

// traceName leads to the line that names the release.
func (u *unit) traceName() trace {
	if o := u.Declaration; o != nil {
		for _, keys := range [][]string{{"spec", "source", "helm", "releaseName"}, {"spec", "releaseName"}, {"metadata", "name"}} {
			if n := o.Root.At(keys...); n.Text() == u.Release.Name {
				return u.builderOf(n).trace(n, false).as(ReleaseName, "")
			}
		}
	}
	return trace{}.after(link{Step: Step{at: u.Release.At, Role: ReleaseName}})
}

// traceSetting also has what the setting replaces in the layers below.
func (u *unit) traceSetting(values *origins.Values, s *origins.Setting) trace {
	isNamedSecret := slices.ContainsFunc(s.Keys, names.MayBeSecret)
	if s.IsKey {
		// The key is the text here, so it is masked like any other, and only those above it are named.
		own := linkAt(s.Node, Key, u.keyOf(s.Keys[:len(s.Keys)-1]))
		own.text, own.verdict = s.Value, verdict{isPublic: !isNamedSecret && names.ReadsAsName(s.Value)}
		return trace{text: s.Value, verdict: own.verdict}.after(own)
	}
	key := u.keyOf(s.Keys)
	t := u.traceGiven(s.Node, key)
	// No values file has judged what a chart above has printed.
	if isNamedSecret && len(t.links) > 0 && t.links[0].Role == Template {
		t = t.judged(inSecret)
	}
	for _, below := range slices.Backward(values.Layers[:s.Layer]) {
		old := below.Tree().At(s.Keys...)
		// A release may name the chart's own values.yaml, which replaces nothing.
		if old.Is(document.Scalar) && deploy.At(old) != deploy.At(s.Node) {
			t = t.over(u.traceGiven(old, key))
		}
	}
	return t
}

// keyOf ends at a key whose entries may be secrets themselves.
func (s *session) keyOf(keys []string) string {
	var key string
	for i, name := range keys {
		switch {
		case origins.IsIndex(name):
			key += s.shownName(name)
		case !s.ShowSecrets && (!names.IsKey(name) || (i > 0 && names.ListsSecrets(keys[i-1]))):
			key += "." + hiddenName
		default:
			key += "." + s.shownName(name)
		}
	}
	return strings.TrimPrefix(key, ".")
}

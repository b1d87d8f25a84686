package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// unrenderedRelease is nil unless the unit installs a chart that is not at hand. One from another git repository has only its object.
func (u *unit) unrenderedRelease() *deploy.Release {
	switch o := u.Declaration; {
	case u.Release != nil && u.Release.Chart == "":
		return u.Release
	case u.Release == nil && o != nil && o.Is(deploy.FluxHelm, "HelmRelease"):
		return &deploy.Release{Namespace: o.Namespace(), Values: []deploy.Values{{Inline: o.Root.At("spec", "values")}}}
	}
	return nil
}

// unrendered stands in for the containers of a release whose chart is not at hand.
// It has the values that the query's key names, or else those under a key such as env.
func (u *unit) unrendered(release *deploy.Release) []Container {
	object := cmp.Or(cmp.Or(u.aliases()...), "release/"+release.Name)
	if !u.takesObject(object) || (u.Cursor == nil && !u.leadsTo(u.Build) && !u.coversAny([]deploy.Place{u.Root})) {
		return nil
	}
	values := origins.ReadValues(u.Build, release)
	var given bindings
	for _, s := range values.Settings {
		name, isVariable := variableOf(s, values.Layers[s.Layer].Tree())
		isOverridden := slices.ContainsFunc(values.Layers[s.Layer+1:], func(above helm.Layer) bool { return overrides(above.Tree(), s.Keys) })
		if isOverridden || (!isVariable && u.Key == nil && u.Cursor == nil) {
			continue
		}
		shown := u.keyOf(s.Keys)
		if isVariable {
			shown = u.shownKey(name, s.Node)
		}
		given.set(binding{name: strings.Join(s.Keys, "."), shown: shown, key: name, at: s.Node, trace: func() trace { return u.endsUnder(u.traceSetting(values, s), name) }})
	}
	found := Container{Line: u.lineOf(u.Root), IsRelease: true, Units: u.described(), Object: object, Namespace: release.Namespace, Env: u.report(given.all)}
	if len(found.Env) == 0 && u.Object == nil {
		return nil
	}
	gap := "its chart is not available locally, so these are the values passed to the chart"
	if remote := release.Remote; remote != nil && remote.Repository != "" {
		gap += "; run manifest-guard pull to download it"
	}
	found.Gaps = []string{gap}
	return []Container{found}
}

// overrides reports whether a layer has a value under some keys, or another list in place of one on the way.
func overrides(layer *document.Node, keys []string) bool {
	if i := slices.IndexFunc(keys, origins.IsIndex); i >= 0 {
		keys = keys[:i]
	}
	return layer.At(keys...) != nil
}

// variableOf names a setting by its key, or by the name beside it. isVariable says that it is right under a key such as env.
func variableOf(s *origins.Setting, layer *document.Node) (name string, isVariable bool) {
	last := len(s.Keys) - 1
	if last < 0 {
		return "", false
	}
	name = s.Keys[last]
	if name == "value" && last > 0 {
		last--
		name = s.Keys[last]
	}
	if origins.IsIndex(name) {
		layer.Walk(func(n *document.Node) bool {
			if n.Get("value") == s.Node {
				name = cmp.Or(n.Get("name").Text(), name)
			}
			return true
		})
	}
	return name, last > 0 && !origins.IsIndex(name) && slices.ContainsFunc(names.Words(s.Keys[last-1]), isEnvWord)
}

func isEnvWord(word string) bool { return word == "env" || word == "envs" || word == "environment" }

package kustomize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// releaseOf reads an item of helmCharts. namespace is that of the kustomizations above.
func (n *node) releaseOf(chart *document.Node, namespace string) deploy.Release {
	name, url, version := chart.Get("name").Text(), chart.Get("repo").Text(), chart.Get("version").Text()
	home := repo.Join(n.dir, cmp.Or(n.root.At("helmGlobals", "chartHome").Text(), "charts"))
	if url != "" && version != "" {
		home = path.Join(home, name+"-"+version)
	}
	release := deploy.Release{
		Chart: path.Join(home, name), Name: chart.Get("releaseName").Text(), Installed: true, At: deploy.At(chart),
		Namespace: cmp.Or(chart.Get("namespace").Text(), n.root.Get("namespace").Text(), namespace),
	}
	// kustomize leaves a chart that it has pulled in that folder, which git mostly ignores.
	if url != "" && !repo.Has(n.graph.repository, path.Join(release.Chart, helm.MetadataFile)) {
		release.Chart, release.Remote = "", &deploy.RemoteChart{Repository: url, Name: name, Version: version}
	}
	addFile := func(item *document.Node) {
		if remote().MatchString(item.Text()) {
			release.Open = true
		} else if item.Text() != "" {
			release.Values = append(release.Values, deploy.Values{File: repo.Join(n.dir, item.Text()), At: deploy.At(item)})
		}
	}
	inline, merge := chart.Get("valuesInline"), chart.Get("valuesMerge").Text()
	if inline.IsAbsent() || merge != "replace" {
		addFile(chart.Get("valuesFile"))
	}
	// With merge, the file wins, and that is the chart's own if none is named.
	if merge == "merge" && chart.Get("valuesFile").IsAbsent() && release.Chart != "" {
		release.Values = append(release.Values, deploy.Values{File: path.Join(release.Chart, "values.yaml"), Optional: true})
	}
	if !inline.IsAbsent() {
		release.Values = append(release.Values, deploy.Values{Inline: inline})
	}
	if merge == "merge" {
		slices.Reverse(release.Values)
	}
	for _, item := range items(chart, "additionalValuesFiles") {
		addFile(item)
	}
	return release
}

// linkCharts notes what the renderings read. Their own units check those files.
func (n *node) linkCharts() {
	for _, chart := range items(n.root, "helmCharts") {
		release := n.releaseOf(chart, "")
		n.hasCharts = true
		n.read = append(n.read, release.Files()...)
		if release.Chart != "" {
			n.read = append(append(n.read, release.Chart), repo.Below(n.graph.repository.Files(), release.Chart)...)
		}
	}
}

func (n *node) releaseUnits() (units []deploy.Unit) {
	for _, chart := range items(n.root, "helmCharts") {
		if release := n.releaseOf(chart, ""); release.Remote != nil || helm.IsChart(n.graph.repository, release.Chart) {
			units = append(units, deploy.Unit{Root: release.At, Name: n.name(), Steps: []deploy.Step{helm.Step(n.graph.repository, release)}})
		}
	}
	return units
}

// renderCharts leaves a rendering's own faults and gaps to the unit of its release.
func (a *accumulation) renderCharts(n *node) {
	r := n.graph.repository
	for _, chart := range items(n.root, "helmCharts") {
		release := n.releaseOf(chart, a.namespace)
		if release.Remote == nil && !helm.IsChart(r, release.Chart) {
			a.Fail(r.Missing("chart", release.Chart, deploy.At(cmp.Or(chart.Get("name"), chart))))
			continue
		}
		rendered := helm.Render(r, release)
		a.Partial = a.Partial || rendered.Partial
		for _, o := range slices.Concat(a.definitions(r, chart, release.Chart), rendered.Objects) {
			if !isSkipped(o, chart) {
				next := newResource(o, chart)
				next.fromHelm = true
				a.resources = append(a.resources, next)
			}
		}
	}
}

func isSkipped(o *deploy.Object, chart *document.Node) bool {
	hooks := o.Root.At("metadata", "annotations", "helm.sh/hook").Text()
	return (hooks != "" && chart.Get("skipHooks").IsTrue()) || (strings.Contains(hooks, "test") && chart.Get("skipTests").IsTrue())
}

// definitions are the objects in a chart's crds, if the item asks for them. Those of its subcharts are not read.
func (a *accumulation) definitions(r *deploy.Repository, chart *document.Node, dir string) (all []*deploy.Object) {
	if dir == "" || !chart.Get("includeCRDs").IsTrue() {
		return nil
	}
	a.Partial = a.Partial || len(repo.Below(r.Files(), path.Join(dir, "charts"))) > 0
	for _, file := range repo.Filter(repo.Below(r.Files(), path.Join(dir, "crds")), value.IsYAMLFile) {
		objects, _ := r.Stream(file).Objects()
		all = append(all, objects...)
	}
	return all
}

package flux

import (
	"cmp"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// releaseUnits has the one unit of a HelmRelease, unless that is only a patch.
func (f *finder) releaseUnits(o *deploy.Object, in *deploy.Build) []deploy.Unit {
	spec := o.Root.Get("spec")
	chart := spec.At("chart", "spec")
	reference := cmp.Or(spec.Get("chartRef"), chart.Get("sourceRef"))
	if reference.IsAbsent() {
		return nil
	}
	unit := deploy.Unit{Root: o.Place(), Name: nameOf(o)}
	release := deploy.Release{At: unit.Root, Installed: true, Namespace: cmp.Or(spec.Get("targetNamespace").Text(), o.Namespace())}
	release.Name = cmp.Or(spec.Get("releaseName").Text(), strings.TrimPrefix(spec.Get("targetNamespace").Text()+"-"+o.Name(), "-"))
	release.SkipsSchema = cmp.Or(spec.At("upgrade", "disableSchemaValidation"), spec.At("install", "disableSchemaValidation")).IsTrue()
	release.PostRendered = len(spec.Get("postRenderers").Items()) > 0
	for _, renderer := range spec.Get("postRenderers").Items() {
		if k := renderer.Get("kustomize"); k.Is(document.Mapping) {
			release.PostRenderers = append(release.PostRenderers, k)
		}
	}
	if kind := reference.Get("kind").Text(); kind == "HelmRepository" || kind == "OCIRepository" {
		release.Remote = f.remoteChart(reference, chart)
	} else if !f.findChart(&release, reference, chart, &unit) {
		return []deploy.Unit{unit}
	}
	for _, source := range spec.Get("valuesFrom").Items() {
		addValuesFrom(&release, source, o, in)
	}
	if values := spec.Get("values"); !values.IsAbsent() {
		release.Values = append(release.Values, deploy.Values{Inline: values})
	}
	// One that nothing deploys may yet be completed by a patch.
	release.Open = release.Open || in.Output().Opaque || in.Name == "" || hasUnknownText(spec.Get("values"))
	borrow := func(b *deploy.Build) {
		b.Borrows = append(b.Borrows, definers(f.repository, spec.Get("valuesFrom").Items())...)
	}
	unit.Steps = []deploy.Step{borrow, helm.Step(f.repository, release)}
	return []deploy.Unit{unit}
}

// findChart gives the release its chart in this repository, or else the unit its fault or its gap.
func (f *finder) findChart(release *deploy.Release, reference, chart *document.Node, unit *deploy.Unit) (found bool) {
	from, given := f.sources().of(reference), chart.Get("chart")
	folders := f.sources().folders(from, given, unit.Root.Path)
	if given == nil || len(folders) != 1 || !helm.IsChart(f.repository, folders[0]) {
		if folders != nil || strings.HasSuffix(given.Text(), ".tgz") {
			from = &source{}
		}
		unit.Steps = []deploy.Step{f.missing(from, given, deploy.At(cmp.Or(given, reference)))}
		return false
	}
	release.Chart = folders[0]
	for _, file := range chart.Get("valuesFiles").Items() {
		name := fromRoot(file.Text())
		if name != path.Join(release.Chart, helm.DefaultsFile) {
			release.Values = append(release.Values, deploy.Values{File: name, Optional: chart.Get("ignoreMissingValuesFiles").IsTrue(), At: deploy.At(file)})
		}
	}
	return true
}

func (f *finder) remoteChart(reference, chart *document.Node) *deploy.RemoteChart {
	remote := &deploy.RemoteChart{Name: chart.Get("chart").Text(), Version: chart.Get("version").Text()}
	sources := f.sources().objects[sourceID(reference)]
	if len(sources) == 0 {
		remote.Name = cmp.Or(remote.Name, reference.Get("name").Text())
		return remote
	}
	// Each folder may have a source of this name for itself.
	nearest := sources[0]
	for _, o := range sources {
		if path.Dir(o.Place().Path) == path.Dir(deploy.At(reference).Path) {
			nearest = o
		}
	}
	spec := nearest.Root.Get("spec")
	remote.Repository = strings.TrimSuffix(spec.Get("url").Text(), "/")
	if slash := strings.LastIndexByte(remote.Repository, '/'); nearest.Kind() == "OCIRepository" && slash >= 0 {
		remote.Repository, remote.Name = remote.Repository[:slash], remote.Repository[slash+1:]
		remote.Version = cmp.Or(spec.At("ref", "tag").Text(), spec.At("ref", "semver").Text())
	}
	return remote
}

// addValuesFrom leaves the release open where an item cannot be read. A Secret's values stay out of every rendering.
func addValuesFrom(release *deploy.Release, source *document.Node, o *deploy.Object, in *deploy.Build) {
	id := deploy.ID{Kind: source.Get("kind").Text(), Name: source.Get("name").Text()}
	var content *document.Node
	if own := in.Catalogue().Find(id, o.Namespace()); len(own) == 1 && id.Kind == "ConfigMap" {
		content = own[0].By.Root.At("data", deploy.ValuesKey(source).Text())
	} else if found := lookUp(in, source, o.Namespace()); found != nil {
		if e := found.entries[deploy.ValuesKey(source).Text()]; e.isKnown && !e.isSecret {
			content = e.source
		}
	}
	switch target := source.Get("targetPath").Text(); {
	case content == nil:
		release.Open = true
	case target != "":
		release.Values = append(release.Values, deploy.Values{Set: target, Inline: document.NewPlain(content.Value, content)})
	default:
		stream := deploy.Embedded(content)
		release.Open = release.Open || stream.Broken || !deploy.IsKnown(content)
		for _, root := range stream.Roots {
			release.Values = append(release.Values, deploy.Values{Inline: root})
		}
	}
}

// hasUnknownText reports whether a variable of Flux is left in some values.
func hasUnknownText(values *document.Node) (has bool) {
	values.Walk(func(n *document.Node) bool {
		has = has || n.Templated || strings.Contains(n.Value, "${")
		return !has
	})
	return has
}

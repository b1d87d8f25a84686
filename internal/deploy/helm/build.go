package helm

import (
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Step installs a release. It is the one way in which the checks of charts learn of one, so each release needs a build of its own.
func Step(r *deploy.Repository, given deploy.Release) deploy.Step {
	return func(b *deploy.Build) {
		release := withArchive(r, given)
		if b.Parent != nil && b.Parent.Release != nil {
			release = withPassedValues(r, release, b.Parent.Release)
		}
		release.Holders = holdersOf(&release)
		b.Release = &release
		b.Read = slices.Concat(b.Read, release.Files(), release.Holders)
		if release.Remote == nil {
			listed := listChart(r, release.Chart)
			b.Read = append(b.Read, listed.names...)
			for _, in := range listed.inputs {
				b.Add(in)
			}
		} else {
			b.Read = append(b.Read, release.Chart)
		}
		for _, layer := range release.Values {
			if file, err := repo.ResolveFile(r, layer.File); layer.File != "" && err == nil {
				b.Add(deploy.Input{Path: file, Part: value.ChartValues, Entry: release.EntryOf(layer)})
			}
		}
		if !release.IsTest {
			b.Then(func(out *deploy.Output) { addOutcome(out, r, &release) })
			b.ThenRender(func(out *deploy.Output) { addObjects(out, r, &release) })
		}
	}
}

func holdersOf(release *deploy.Release) []string {
	holders, seen := repo.Paths{release.At.Path: true}, map[*document.Origin]bool{}
	for _, layer := range release.Values {
		holders[layer.At.Path] = true
		layer.Inline.Walk(func(n *document.Node) bool {
			if !seen[n.Origin] {
				seen[n.Origin], holders[deploy.At(n).Path] = true, true
			}
			return true
		})
	}
	delete(holders, "")
	return holders.Sorted()
}

// listing is the files of a chart.
type listing struct {
	names  []string
	inputs []deploy.Input
}

func listChart(r *deploy.Repository, chart string) *listing {
	return deploy.Once(r, chart, func() *listing {
		l := &listing{names: []string{path.Join(chart, MetadataFile)}}
		for name, file := range contents(r, chart, func(dir string) []string { return repo.Below(r.Files(), dir) }) {
			l.names = append(l.names, path.Join(chart, name))
			if file != "" {
				l.inputs = append(l.inputs, deploy.Input{Path: file, Part: partOf(r, chart, name)})
			}
		}
		return l
	})
}

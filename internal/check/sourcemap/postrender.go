package sourcemap

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// afterPostRenderers keeps the sightings that a release's post-renderers do not mend.
func (m *mapper) afterPostRenderers(r *release) []sighting {
	if !r.PostRendered {
		return r.sightings
	}
	// A patch may add the key, or change the reference.
	sightings := slices.DeleteFunc(slices.Clone(r.sightings), func(s sighting) bool { return s.Key.Rule == rules.KeyMissing.Name })
	if len(sightings) == 0 {
		return nil
	}
	isMended := m.mendedBy(r)
	return slices.DeleteFunc(sightings, func(s sighting) bool {
		// A post-renderer gets only what parses.
		if s.Key.Rule == rules.ParseError.Name || !isMended(s) {
			return false
		}
		d, _ := m.inTemplate(s)
		m.Mended = append(m.Mended, d)
		return true
	})
}

// mendedBy runs the rules again, on the patched objects. A post-renderer that cannot be applied may mend anything.
func (m *mapper) mendedBy(r *release) func(sighting) bool {
	rendering := m.open(r.Rendered)
	unit := rendering.Rendering()
	var printed map[deploy.Place]bool
	notePrinted := func(b *deploy.Build) { b.Then(func(out *deploy.Output) { printed = scalarStarts(out) }) }
	unit.Name, unit.Steps = r.build.Name, append(unit.Steps, notePrinted, kustomize.PostRender(r.PostRenderers))
	rendering.Add(unit)
	out := rendering.Builds[0].Output()
	if r.PostRenderers == nil || out.Opaque {
		return func(sighting) bool { return true }
	}
	kept, remaining := scalarStarts(out), m.runRulesIn(rendering, r.Rendered)
	return func(s sighting) bool {
		// Some rules judge the text as it is written, and so do not see that a key is removed.
		start := deploy.Place{Path: s.in.Template, Span: s.Span}.Opening()
		isRemoved := printed[start] && !kept[start]
		isSame := func(other sighting) bool { return other.in == s.in && other.Span == s.Span && other.Case == s.Case }
		return isRemoved || !slices.ContainsFunc(remaining, isSame)
	}
}

// scalarStarts has the start of each key and value of some objects.
func scalarStarts(out *deploy.Output) map[deploy.Place]bool {
	starts := map[deploy.Place]bool{}
	for _, o := range out.Objects {
		o.Root.Walk(func(n *document.Node) bool {
			if n.Kind == document.Scalar {
				starts[deploy.At(n).Opening()] = true
			}
			return true
		})
	}
	return starts
}

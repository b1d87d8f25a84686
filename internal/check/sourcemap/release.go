package sourcemap

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
)

// release is one build of the chart.
type release struct {
	*deploy.Release
	*rendering
	build  *deploy.Build
	layers helm.Layers
}

// rendering is what the releases with equal names and values share.
type rendering struct {
	probe.Rendering
	// shared keeps it at hand for the builds.
	shared    *[]*helm.Rendered
	sightings []sighting
}

// addRelease fails for one that lacks a file, as where that is kept out of git.
func (m *mapper) addRelease(b *deploy.Build) error {
	layers, unread := helm.ReadLayers(m.Repository, b.Release)
	if unread != nil {
		if failure, hasPlace := errors.AsType[*helm.Failure](unread); hasPlace {
			m.addUnreadable(failure, failure.File, m.Repository.Text(failure.File))
		}
		return fmt.Errorf("%s: %w", m.Name(unread.Values.File), unread.Err)
	}
	r := &release{Release: b.Release, build: b, layers: layers}
	fingerprint := helm.Fingerprint(r.Release, layers)
	if m.renderings[fingerprint] == nil {
		values, err := layers.Values()
		if err != nil {
			return err
		}
		m.renderings[fingerprint] = &rendering{Rendering: probe.Rendering{Install: helm.InstallOf(r.Release, layers), Given: values}}
	}
	r.rendering = m.renderings[fingerprint]
	m.releases = append(m.releases, r)
	return nil
}

// skipRelease is silent on a missing file that the build itself reports.
func (m *mapper) skipRelease(r *deploy.Release, reason error) {
	gap := deploy.Gap{Reason: "a release was not rendered: " + reason.Error(), Always: !r.Installed && !r.Open}
	if r.Installed {
		gap.Path = r.At.Path
	}
	if !r.Installed || !errors.Is(reason, fs.ErrNotExist) {
		m.addGap(gap)
	}
}

// render renders the release, unless an equal one has been. It reports whether it did.
func (m *mapper) render(r *release) bool {
	if r.Rendered != nil {
		return false
	}
	m.chart.AllowRelease()
	r.shared = helm.RenderOnce(m.Repository, r.Release, r.layers, func() []*helm.Rendered { return m.renderWith(r, r.Given) })
	r.Rendered = *r.shared
	return true
}

func (m *mapper) renderWith(r *release, values ...helm.Values) []*helm.Rendered {
	return m.chart.As(r.Install).RenderAll(values...)
}

// awaitsValues reports whether someone may yet set what the release leaves empty.
func (r *release) awaitsValues() bool { return r.Open || (len(r.layers) == 0 && !r.Installed) }

// owns reports whether a node is among the release's values, and not the chart's defaults.
func (r *release) owns(n *document.Node) (found bool) {
	for _, layer := range r.layers {
		layer.Root.Walk(func(other *document.Node) bool {
			found = found || other == n
			return !found
		})
	}
	return found
}

// entry finds what the last layer that has a part of some keys has there. rest are the keys that it lacks. key is nil if no layer has any.
func (r *release) entry(keys []string) (key, value *document.Node, rest []string) {
	rest = keys
	for _, layer := range r.layers {
		var own *document.Node
		n, left := layer.Tree(), keys
		for ; len(left) > 0; left = left[1:] {
			key, value := childOf(n, left[0])
			if key == nil {
				break
			}
			own, n = key, value
		}
		replacesAll := !n.Is(document.Mapping)
		if own != nil && (len(left) <= len(rest) || replacesAll) {
			key, value, rest = own, n, left
		}
	}
	return key, value, rest
}

// childOf is an entry of a mapping, or an item, which stands for its own key.
func childOf(n *document.Node, step string) (key, value *document.Node) {
	if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(n.Items()) {
		return n.Items()[index], n.Items()[index]
	}
	return n.Key(step), n.Get(step)
}

// place is the line that names the release, or else its last values file.
func (r *release) place() deploy.Place {
	if files := r.layers.Files(); r.At.Path == "" && files != nil {
		return deploy.At(r.layers[len(r.layers)-1].Root)
	}
	if at, isPrinted := origins.NameOf(r.build); isPrinted {
		return at
	}
	return r.At
}

// atValue moves a diagnostic from the template of a chart that declares the release to the value that it prints.
func (r *release) atValue(d engine.Diagnostic, clue origins.Clue) engine.Diagnostic {
	printed := deploy.Place{Path: d.File, Span: d.Span}
	if at := origins.Blame(r.build, printed, clue); at != printed && d.Edit == nil {
		d.File, d.Span, d.Via = at.Path, at.Span, append([]deploy.Place{printed}, d.Via...)
	}
	// The check of a file that holds some of the release's values renders the release by itself.
	if slices.Contains(r.build.PrintedFrom, d.File) && !slices.Contains(r.Holders, d.File) {
		d.Declarer = r.build.Root.Path
	}
	return d
}

// flags give helm the release's values. ok is false if some are in no file.
func (m *mapper) flags(r *release) (flags string, ok bool) {
	for _, file := range r.layers.Files() {
		flags += " --values " + shell.Quote(m.Name(file))
	}
	return flags, !slices.ContainsFunc(r.layers, func(layer helm.Layer) bool { return layer.File == "" })
}

// addFor names the release in which a finding shows, unless that is the chart's defaults.
func (m *mapper) addFor(r *release, d engine.Diagnostic) {
	d.Via = append(d.Via, r.At)
	isInOwnFile := r.At.Path == "" && slices.Contains(r.layers.Files(), d.File)
	if !r.IsDefault() && !isInOwnFile {
		d.Unit = r.build.Name
	}
	m.add(r.atValue(d, origins.Clue{}))
}

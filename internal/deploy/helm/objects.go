package helm

import (
	"errors"
	"io/fs"
	"path"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// shared is a chart that all builds of a repository render, one at a time.
type shared struct {
	sync.Mutex
	folder *Folder
	chart  *Chart
	err    error
}

func openShared(r *deploy.Repository, chart string) *shared {
	return deploy.Once(r, chart, func() *shared {
		s := &shared{}
		s.folder, s.err = ReadFolder(r, chart)
		if s.err == nil {
			s.chart, s.err = Load(s.folder.Files)
		}
		return s
	})
}

// Render makes the objects of a release. Why a chart does not render is for the check of that chart to say.
func Render(r *deploy.Repository, release deploy.Release) *deploy.Output {
	out := &deploy.Output{}
	release = withArchive(r, release)
	addOutcome(out, r, &release)
	addObjects(out, r, &release)
	return out
}

// addOutcome adds what is known without a rendering.
func addOutcome(out *deploy.Output, r *deploy.Repository, release *deploy.Release) {
	out.Partial, out.Opaque = out.Partial || release.Open, out.Opaque || release.Open || release.PostRendered
	_, unread := ReadLayers(r, release)
	if unread != nil && release.Installed && errors.Is(unread, fs.ErrNotExist) {
		out.Fail(r.Missing("values file", unread.Values.File, release.EntryOf(unread.Values)))
	}
	if unread != nil || release.Chart == "" || openShared(r, release.Chart).err != nil {
		out.Partial = true
		return
	}
	lacksDependency := openShared(r, release.Chart).chart.LacksDependency()
	out.Partial = out.Partial || lacksDependency
	if lacksDependency && release.Remote == nil {
		out.Skip(deploy.Gap{
			Path:   path.Join(release.Chart, MetadataFile),
			Reason: "a dependency is not in charts/, so its values are not checked; run helm dependency build to download it",
		})
	}
	if release.PostRendered {
		out.Skip(deploy.Gap{Path: release.At.Path, Reason: "a release's post-renderer is not applied"})
	}
}

func addObjects(out *deploy.Output, r *deploy.Repository, release *deploy.Release) {
	layers, unread := ReadLayers(r, release)
	values, err := layers.Values()
	if unread != nil || err != nil || release.Chart == "" || openShared(r, release.Chart).err != nil {
		out.Partial = true
		return
	}
	s := openShared(r, release.Chart)
	all := RenderOnce(r, release, layers, func() []*Rendered {
		s.Lock()
		defer s.Unlock()
		s.chart.AllowRelease()
		return s.chart.As(InstallOf(release, layers)).RenderAll(values)
	})
	for i, rendered := range *all {
		stream := deploy.ParseStream(rendered.Text, document.SplitRendering, s.locator(all, i))
		gaps := rendered.Gaps()
		markGaps(stream, gaps)
		objects, _ := stream.Objects()
		out.Objects = append(out.Objects, objects...)
		out.Partial = out.Partial || rendered.Err != nil || stream.Broken || len(gaps) > 0
	}
}

// RenderOnce is what render gives for a release, unless an equal one's is still at hand. Builds and checks share it so.
func RenderOnce(r *deploy.Repository, release *deploy.Release, layers Layers, render func() []*Rendered) *[]*Rendered {
	slot := deploy.Once(r, Fingerprint(release, layers), func() *repo.Weak[[]*Rendered] { return &repo.Weak[[]*Rendered]{} })
	return slot.Get(func() *[]*Rendered { return new(render()) })
}

// locator leads from one template's output to the text or the action that printed it. It keeps all of the rendering at hand.
func (s *shared) locator(all *[]*Rendered, i int) func(text.Span) (string, text.Span) {
	return func(printed text.Span) (string, text.Span) {
		origin := (*all)[i].Origin(printed.Start)
		at := s.folder.Place(origin.File, s.chart.Extent(origin, printed.Len()))
		return at.Path, at.Span
	}
}

// markGaps takes the text from each scalar that a gap touches.
func markGaps(stream *deploy.Stream, gaps []text.Span) {
	if len(gaps) == 0 {
		return
	}
	for span, doc := range stream.Trees {
		for _, scalar := range doc.Scalars {
			at := scalar.Span.Shift(span.Start)
			next := text.From(gaps, at.Start-1)
			scalar.Templated = scalar.Templated || (len(next) > 0 && next[0].Start <= at.End)
		}
	}
}

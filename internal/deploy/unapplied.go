package deploy

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// A build goes on after a fault, so most of its objects are what they will be once that is mended. This file is about the others.

// Leave notes that a failure at some place keeps a change from being applied to some documents, or keeps them from being applied.
func (out *Output) Leave(failure Place, parts ...Part) {
	for _, part := range parts {
		if part.Root != nil {
			out.leave(At(part.Root).Opening(), failure)
		}
	}
}

func (out *Output) leave(start, failure Place) {
	if out.Unapplied == nil {
		out.Unapplied = map[Place]Place{}
	}
	if _, isKnown := out.Unapplied[start]; !isKnown {
		out.Unapplied[start] = failure
	}
}

// Unapplied finds a build in which a failure hides what becomes of a field. The build is nil if there is none.
func (f *File) Unapplied(field *value.Field) (in *Build, failure Place) {
	failing := slices.DeleteFunc(slices.Clone(f.Builds), func(b *Build) bool { return b.Release != nil || b.Output().Unapplied == nil })
	for _, b := range failing {
		for _, start := range f.documentsAround(field, b) {
			if failure, isLeft := b.Output().Unapplied[start]; isLeft {
				return b, failure
			}
		}
	}
	return nil, Place{}
}

// documentsAround has the start of each node that may be a field's document, and of each manifest that a build patches with that.
func (f *File) documentsAround(field *value.Field, b *Build) (starts []Place) {
	for above := field; above != nil && above.Doc != nil && above.Node != nil; above = above.Parent {
		starts = append(starts, Place{f.Path, text.Span{Start: Offset(above, above.Node)}}.Opening())
		for _, d := range f.Deliveries(above) {
			if d.Build == b {
				starts = append(starts, At(d.Object.Parts[0].Root).Opening())
			}
		}
	}
	return starts
}

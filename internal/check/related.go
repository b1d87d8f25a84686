package check

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxRelated keeps the finding of a base under many overlays short.
const maxRelated = 8

// relate gives each finding the lines of other files that have a part in it, one for each file.
func (r *run) relate(files []*File) {
	indexes := map[string]*text.Index{}
	for _, file := range files {
		for i := range file.Findings {
			d := &file.Findings[i]
			for _, place := range d.Via {
				isKnown := slices.ContainsFunc(d.Related, func(known engine.Related) bool { return known.File == place.Path })
				if len(d.Related) == maxRelated || isKnown || place.Path == file.Path || !repo.Has(r.state, place.Path) {
					continue
				}
				source := r.repository.Text(place.Path)
				if indexes[place.Path] == nil {
					indexes[place.Path] = text.NewIndex(source)
				}
				d.Related = append(d.Related, engine.Related{File: place.Path, Line: indexes[place.Path].Position(min(place.Span.Start, len(source))).Line})
			}
		}
	}
}

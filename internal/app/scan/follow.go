package scan

import (
	"context"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Inspect follows the values that an offset of a buffer has a part in. It is empty while the settings are broken.
func (w *Workspace) Inspect(file string, offset int, showSecrets bool) *inspect.Report {
	r, name, err := w.rootAround(file, engine.Options{Inspect: true, ShowSecrets: showSecrets})
	if err != nil {
		return &inspect.Report{}
	}
	r.Query.Cursor = &inspect.Cursor{Path: name, Offset: offset}
	result, _ := check.Check(context.Background(), &r.Request) // only a base can fail it
	result.Inspected.Finish(r.Query, r.Options.Now)
	return &result.Inspected
}

// Definition is a part of a file that has an absolute path.
type Definition struct {
	File, Text string
	Span       text.Span
}

// Definitions lists where a reference, a variable, a path or a patch at an offset of a buffer leads.
func (w *Workspace) Definitions(file string, offset int) (found []Definition) {
	r, name, err := w.rootAround(file, engine.Options{})
	if err != nil {
		return nil
	}
	for _, at := range check.Definitions(&r.Request, name, offset) {
		content, _ := r.Read(at.Path) // a build has read it
		found = append(found, Definition{repo.Absolute(r.dir, at.Path), content, at.Span})
	}
	return found
}

package check

import (
	"context"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
)

func (r *run) inspection() *inspect.Request {
	return &inspect.Request{
		Repository: r.repository, Query: r.Query, Paths: r.Paths, OnlyGivenValues: len(r.Values) > 0,
		Describe: r.describe, Settings: r.state.Settings, Renders: r.renders, ReportName: r.name,
		ShowSecrets: r.Options.ShowSecrets, Now: r.Options.Now,
	}
}

// inspect follows the values of some checked files through the builds.
func (r *run) inspect(ctx context.Context, files []*File) inspect.Report {
	written := map[string][]engine.Inspection{}
	for _, file := range files {
		if file.Selected {
			written[file.Path] = file.Values
		}
	}
	return inspect.Run(r.inspection(), written, func(steps int, do func(step int)) {
		r.Progress.inParallel(ctx, steps, maxChartsAtOnce, do)
	})
}

// Definitions lists the places that a reference, a variable, a path or a patch leads to. It checks nothing.
func Definitions(request *Request, path string, offset int) []deploy.Place {
	now := request.open()
	return inspect.Definitions(now.inspection(), inspect.Cursor{Path: path, Offset: offset})
}

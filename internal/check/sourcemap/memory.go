package sourcemap

import (
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Memory is what the checks of one chart keep for each other while it is edited. It is for one at a time, and the zero value is ready.
type Memory struct {
	chart   helm.Edited
	surveys probe.Surveys
	// outputs hold the trees of the latest renderings, which parsed finds by their text.
	parsed  *deploy.Cache
	outputs []*deploy.Output
}

func (m *Memory) load(files helm.Files) (*helm.Chart, error) {
	chart, isFresh, err := m.chart.Load(files)
	if isFresh {
		m.surveys, m.parsed, m.outputs = probe.Surveys{}, &deploy.Cache{}, nil
	}
	return chart, err
}

// findFocus gives the wanted files by their names in the chart. It is nil unless all are templates: a finding in another file may come from any.
func (m *mapper) findFocus() repo.Paths {
	focus, unmet := repo.Paths{}, maps.Clone(m.Wanted)
	for name, file := range m.folder.Paths {
		if m.Wanted[file] {
			focus[name] = true
			delete(unmet, file)
		}
	}
	isOther := func(name string) bool { return !m.chart.IsTemplate(name) }
	if len(focus) == 0 || len(unmet) > 0 || slices.ContainsFunc(focus.Sorted(), isOther) {
		return nil
	}
	return focus
}

func (m *mapper) isOutOfFocus(r *helm.Rendered) bool { return m.focus != nil && !r.Ran(m.focus) }

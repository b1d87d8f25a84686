package probe

import (
	"slices"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Surveys has what the probe of one template needs to know of each other one. It may be kept while a chart is edited.
type Surveys map[string]*survey

// survey is what the dataflow says of a template.
type survey struct {
	// trees are those that it was made of, by their names, and files have those.
	trees map[string]*parse.Tree
	files []string
	// references are the keys that it prints as a name.
	references []string
}

func (p *prober) newSurvey(template string) *survey {
	s := &survey{trees: map[string]*parse.Tree{}}
	for _, name := range p.walker.Included(template) {
		tree, file := p.chart.Tree(name)
		s.trees[name], s.files = tree, append(s.files, file)
	}
	return s
}

func (s *survey) isOf(c *helm.Chart) bool {
	for name, surveyed := range s.trees {
		if tree, _ := c.Tree(name); tree != surveyed {
			return false
		}
	}
	return true
}

// mayRun reports whether a template may run one of some files. Nil stands for all files.
func (s *survey) mayRun(files repo.Paths) bool {
	return s == nil || files == nil || slices.ContainsFunc(s.files, func(file string) bool { return files[file] })
}

// straddles reports whether the cause of a fault may be in the focus, or else outside it. Only all templates together tell which.
func (p *prober) straddles(f *fault) bool {
	suspects := f.suspects(p.sites(f.flow))
	return slices.ContainsFunc(suspects, func(s site) bool { return p.focus[s.File] }) &&
		slices.ContainsFunc(suspects, func(s site) bool { return !p.focus[s.File] })
}

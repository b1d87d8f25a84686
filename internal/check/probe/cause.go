package probe

import (
	"slices"
	"sort"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// cause is a finding, with the way to tell that it is gone.
type cause struct {
	Finding
	isMendedIn func(*helm.Chart) bool
}

func (c *cause) holds(s *dataflow.Step) bool { return s.File == c.File && c.Span.Holds(s.Offset) }

func (c *cause) involve(files ...string) {
	for _, file := range files {
		if file != c.File && !slices.Contains(c.Files, file) {
			c.Files = append(c.Files, file)
		}
	}
}

func (f *fault) files() []string {
	var files []string
	for _, s := range f.flow.Steps {
		files = append(files, s.File)
	}
	return append(files, f.alsoIn...)
}

// actionAt is the action of a file that has an offset.
func (p *prober) actionAt(file string, offset int) (action text.Span, found bool) {
	if _, read := p.actions[file]; !read {
		p.actions[file] = nil
		for _, a := range template.Blank(p.chart.Source(file)).Actions {
			p.actions[file] = append(p.actions[file], a.Span)
		}
	}
	actions := p.actions[file]
	i := sort.Search(len(actions), func(i int) bool { return actions[i].End > offset })
	if i == len(actions) || !actions[i].Holds(offset) {
		return text.Span{}, false
	}
	return actions[i], true
}

// sites are the steps of a flow in the chart's own files, from the value outwards.
func (p *prober) sites(f *dataflow.Flow) []site {
	var sites []site
	for _, step := range f.Steps {
		if p.chart.IsVendored(step.File) {
			continue
		}
		if action, found := p.actionAt(step.File, step.Offset); found {
			sites = append(sites, site{step, p.chart.Source(step.File), action})
		}
	}
	return sites
}

// blame reports a fault at the action whose edit mends it, and without one at the first suspect.
func (p *prober) blame(f *fault) {
	suspects := f.suspects(p.sites(f.flow))
	for _, known := range p.causes {
		if known.Rule == f.rule && slices.ContainsFunc(suspects, func(s site) bool { return known.holds(s.Step) }) {
			known.involve(f.files()...)
			return
		}
	}
	if len(suspects) == 0 {
		return
	}
	c := &cause{Finding: Finding{Rule: f.rule, Case: f.reason, Key: Masked(f.key).String(), Words: f.words()}}
	c.Flags = p.flags(f.template, f.sending(f.shownInput()))
	c.isMendedIn = func(edited *helm.Chart) bool { return p.arrivesIn(edited, f, screenMarker) }
	at, edit := p.findFix(f, suspects)
	c.File, c.Span, c.Edit = at.File, at.action, edit
	c.involve(f.files()...)
	p.causes = append(p.causes, c)
}

// suspects are the sites that may be the cause, the likeliest first.
func (f *fault) suspects(sites []site) []site {
	calling := func(functions ...string) []site {
		return slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return !s.calls(functions...) })
	}
	joining := slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return !s.joins() })
	if len(joining) == 0 && len(sites) > 0 {
		joining = sites[len(sites)-1:]
	}
	switch f.reason {
	case rules.EncodedAgain, rules.EncodedInStringData:
		encoding := calling("b64enc")
		slices.Reverse(encoding)
		return encoding
	case rules.EncodedWithQuotes:
		return slices.Concat(calling("quote", "squote", "toYaml", "toJson"), joining)
	case rules.UnescapedInURL:
		return slices.Concat(calling("urlquery"), joining)
	case rules.QuotedByHand:
		return slices.Concat(calling("squote"), joining)
	}
	return joining
}

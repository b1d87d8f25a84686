package probe

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// An edit has to hold for every use of its action, also for one that no values at hand lead to.

func (s site) holds(step *dataflow.Step) bool {
	return step.File == s.File && s.action.Holds(step.Offset)
}

// knowsEveryUse reports whether a render will show what an edit does to each way from the site to the output.
func (p *prober) knowsEveryUse(s site, f *fault) bool {
	if f.rule == rules.TemplateEncoding && !p.hasOneSection(f) {
		return false
	}
	keys := p.walker.KeysAt(s.File, s.action)
	isRead := func(key dataflow.Key) bool {
		return slices.ContainsFunc(keys, func(read dataflow.Key) bool { return slices.Equal(read, key) })
	}
	for _, name := range p.chart.Templates() {
		if !p.surveys[name].mayRun(repo.Paths{s.File: true}) {
			continue
		}
		for _, use := range p.walker.Flows(name, isRead) {
			isHashed := use.Calls("sha1sum", "sha256sum", "sha512sum", "adler32sum")
			if slices.ContainsFunc(use.Steps, s.holds) && !isHashed && !p.isTried(use, s, f) {
				return false
			}
		}
	}
	return !p.walker.Spent()
}

// isTried reports whether a marker went that very way. Escaping does not depend on the section, so there a way that is spelt alike will do.
func (p *prober) isTried(use *dataflow.Flow, s site, f *fault) bool {
	if !f.changesPlain() && s.spellingOf(use) == s.spellingOf(f.flow) {
		return true
	}
	return slices.ContainsFunc(p.trials, func(t *trial) bool {
		return slices.ContainsFunc(t.landings, func(l *landing) bool {
			return l.flow != nil && slices.Equal(s.stepsOnward(l.flow), s.stepsOnward(use))
		})
	})
}

func (s site) stepsOnward(f *dataflow.Flow) []*dataflow.Step {
	if at := slices.IndexFunc(f.Steps, s.holds); at >= 0 {
		return f.Steps[at:]
	}
	return nil
}

var leadingKey = text.Pattern(`^\s*(- +)?[\w./-]+: `)

// spellingOf lists the functions and the text that a value meets from the site on, but for keys and indentation.
func (s site) spellingOf(f *dataflow.Flow) string {
	var spelling strings.Builder
	for _, step := range s.stepsOnward(f) {
		if !slices.Contains([]string{"indent", "nindent", "trim", "include"}, step.Function) {
			spelling.WriteString(step.Function + strings.TrimSpace(leadingKey().ReplaceAllString(step.Lead, ":")))
		}
	}
	return spelling.String()
}

// hasOneSection reports whether the key above an entry, such as data, is there whenever the entry is.
func (p *prober) hasOneSection(f *fault) bool {
	section := f.field.Parent
	if section == nil || section.Key == nil {
		return true
	}
	key, entry := f.plain.Origin(f.start+section.Key.Span.Start), f.plain.Origin(f.offset)
	return !key.IsAction && slices.ContainsFunc(append(entry.Callers, entry), func(at helm.Origin) bool {
		return at.File == key.File && template.Blank(p.chart.Source(key.File)).IsPrintedWith(key.Span.Start, at.Span.Start)
	})
}

// stillArrives reports whether an edit leaves the plain marker as it is wherever it arrived whole.
func (p *prober) stillArrives(edited *helm.Chart, t *trial) bool {
	s := p.sender(edited, t)
	return !slices.ContainsFunc(t.landings, func(l *landing) bool {
		return l.isWhole() && !l.wantsEncoding() && s.arrival(l, plainMarker).outcome != intact
	})
}

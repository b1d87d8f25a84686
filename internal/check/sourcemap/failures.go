package sourcemap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// This file finds what keeps a release from being installed.

func (m *mapper) checkInstall(r *release) {
	isSure := r.Installed && !r.Open && len(m.folder.Unfollowed) == 0
	m.findRepeats(r, isSure)
	if isSure && !m.violatesSchema(r) {
		m.findFailure(r)
	}
}

func (m *mapper) addFault(r *release, fault deploy.Fault) {
	words := rules.Words{"problem": fault.Problem, "remedy": fault.Remedy, "unit": r.build.Name}
	d := diagnose(rules.BuildError, rules.BuildFails, words, fault.At, fault.Problem)
	d.Via = slices.Concat(fault.Via, []deploy.Place{r.At})
	m.add(r.atValue(d, origins.ClueOf(fault)))
}

// valuesPlaces are all that may have a part in what the release does as a whole.
func (r *release) valuesPlaces() (places []deploy.Place) {
	for _, layer := range r.layers {
		places = append(places, deploy.At(layer.Root).Opening())
	}
	return places
}

func (m *mapper) violatesSchema(r *release) bool {
	violation := m.chart.As(r.Install).Validate(r.Given)
	if violation == nil || r.SkipsSchema {
		return false
	}
	key, value, rest := r.entry(violation.Keys)
	if len(rest) == 0 && strings.Contains(value.Text(), "$") {
		return false // a variable may have yet to be filled in
	}
	at := r.place()
	if key != nil {
		at = deploy.At(key)
	}
	name := cmp.Or(spell(violation.Keys), "the top level")
	m.addFault(r, deploy.Fault{
		At: at, Via: append(r.valuesPlaces(), m.folder.Place(violation.Schema, text.Span{End: 1})),
		Problem: "the chart's " + helm.SchemaFile + " rejects the values: " + name + " " + violation.Reason,
		Remedy:  "correct the values, or the schema",
	})
	return true
}

// findFailure reports the first, at which Helm stops too.
func (m *mapper) findFailure(r *release) {
	if !slices.ContainsFunc(r.Rendered, func(rendered *helm.Rendered) bool { return rendered.Err != nil }) {
		return
	}
	// A cluster has other capabilities than helm template assumes.
	install := r.Install
	install.UnknownKeys = append(slices.Clip(install.UnknownKeys), "Capabilities", "IsInstall", "IsUpgrade", "Revision")
	if r.Name == "" || r.Namespace == "" {
		install.UnknownKeys = append(install.UnknownKeys, "Release")
	}
	for _, rendered := range m.chart.As(install).RenderAll(r.Given) {
		failure, _ := errors.AsType[*helm.Failure](rendered.Err)
		if failure != nil && failure.IsSure() {
			m.addFault(r, m.faultOf(r, rendered.Template, failure))
			return
		}
	}
}

// faultOf blames a value that the action cannot read past. Else it is the release's, if the chart has asked for a value or is another's.
func (m *mapper) faultOf(r *release, template string, failure *helm.Failure) deploy.Fault {
	action := m.folder.Place(failure.File, failure.Span)
	fault := deploy.Fault{
		At: r.place(), Via: append(r.valuesPlaces(), action),
		Problem: fmt.Sprintf("the chart fails at %s:%d: %s", failure.File, failure.Line, failure.Reason),
		Remedy:  "give the release the values that this line needs",
	}
	m.walker().Read(template)
	keys := m.walker().KeysAt(failure.File, failure.Span)
	for _, read := range keys {
		if key, value, rest := r.entry(read); key != nil && !value.Is(document.Mapping) && (len(rest) > 0 || value.IsAbsent()) {
			fault.At, fault.Remedy = deploy.At(key), "correct this value; the template reads "+probe.Masked(read).String()
			return fault
		}
	}
	if len(keys) == 1 {
		fault.Remedy = "set or correct " + probe.Masked(keys[0]).String() + " in the release's values"
	}
	if !failure.IsAskedFor() && action.Span.Len() > 0 {
		fault.At, fault.Remedy = action, "correct the template, or "+fault.Remedy
	}
	return fault
}

// findRepeats looks for an object that is rendered twice. Unless the values are sure, both have to spell their names out.
func (m *mapper) findRepeats(r *release, isSure bool) {
	type identity struct{ group, kind, namespace, name string }
	first := map[identity]deploy.Place{}
	for _, rendered := range r.Rendered {
		for _, header := range rendered.Headers() {
			origin := rendered.Origin(header.NameSpan.Start)
			isSpelt := !origin.IsAction && strings.HasPrefix(m.chart.Source(origin.File)[origin.Span.Start:], header.NameSpan.Of(rendered.Text))
			if header.IsHook || (!isSure && !isSpelt) {
				continue
			}
			id := identity{header.Group, header.Kind, cmp.Or(header.Namespace, r.Namespace), header.Name}
			at := m.outermost(origin, header.NameSpan.Len())
			other, isRepeated := first[id]
			if !isRepeated {
				first[id] = at
			} else if at.Span.Len() > 0 {
				m.addFault(r, deploy.Fault{
					At: at, Via: append(r.valuesPlaces(), other),
					Problem: header.Kind + "/" + header.Name + " is rendered twice, " + m.whereElse(other, at),
					Remedy:  "give one of them another name, or remove it",
				})
			}
		}
	}
}

// outermost is where the rendered template itself has what an origin printed. A helper that gives many names is not at fault.
func (m *mapper) outermost(origin helm.Origin, length int) deploy.Place {
	if len(origin.Callers) > 0 {
		origin = origin.Callers[len(origin.Callers)-1]
	}
	return m.folder.Place(origin.File, m.chart.Extent(origin, length))
}

func (m *mapper) whereElse(other, at deploy.Place) string {
	switch {
	case other == at:
		return "both times by this line"
	case other.Path == at.Path:
		return "the first time earlier in this file"
	}
	return "the first time by " + m.Name(other.Path)
}

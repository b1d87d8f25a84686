// Package argo finds the units that Argo CD's Applications and ApplicationSets declare.
package argo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

const group = "argoproj.io"

// Deployer gives a unit for each source of an Application.
func Deployer(r *deploy.Repository, graph *kustomize.Graph) deploy.Deployer {
	d := &deployer{Repository: r, graph: graph}
	return deploy.Deployer{Words: []string{word}, MayDeclare: d.mayDeclare, Units: d.units}
}

// word is in each file that declares an Application, and not in one that only has Argo CD's annotations.
const word = group + "/v1alpha1"

type deployer struct {
	*deploy.Repository
	graph *kustomize.Graph
}

// otherKind follows the word in an object that is no Application, such as a Workflow or a Rollout.
var otherKind = text.Pattern(`^["']?\s+kind: +(AppProject|[B-Z]\w+|Analysis\w+)\s`)

// mayDeclare is false only if the word is there, and each time for another kind. That spares a chart a rendering of every release.
func (d *deployer) mayDeclare(file string) bool {
	source := d.Text(file)
	for at := range text.Occurrences(source, word) {
		if !otherKind().MatchString(source[at+len(word):]) {
			return true
		}
	}
	return !strings.Contains(source, word) || value.EscapesLetters(source)
}

func (d *deployer) units(o *deploy.Object, in *deploy.Build) []deploy.Unit {
	// With values that are not those of a real release, a chart may print any path.
	isUnsure := in.Release != nil && (!in.Release.Installed || in.Release.Open)
	switch {
	case o.Is(group, "Application"):
		return (&application{deployer: d, root: o.Root, at: o.Place(), isUnsure: isUnsure}).units()
	case o.Is(group, "ApplicationSet"):
		return newSet(d, o, isUnsure).units()
	}
	return nil
}

// application is one that is written out, or that an ApplicationSet makes.
type application struct {
	*deployer
	root *document.Node
	at   deploy.Place
	// isUnsure says that it may never be deployed as it stands, so that what it lacks is no fault.
	isUnsure bool
	// parameters are those that an ApplicationSet has made it of.
	parameters *parameters
}

func (a *application) name() string { return a.root.At("metadata", "name").Text() }

// title never has a name that holds a placeholder.
func (a *application) title() string {
	if a.name() == "" || hasPlaceholder(a.name()) {
		return "an Argo CD Application"
	}
	return "the Argo CD Application " + a.name()
}

func (a *application) sources() []*document.Node {
	spec := a.root.Get("spec")
	if dry := spec.At("sourceHydrator", "drySource"); dry.Is(document.Mapping) {
		return []*document.Node{dry}
	}
	if several := spec.Get("sources").Items(); len(several) > 0 {
		return several
	}
	if one := spec.Get("source"); one.Is(document.Mapping) {
		return []*document.Node{one}
	}
	return nil
}

func (a *application) units() (units []deploy.Unit) {
	sources := a.sources()
	if !a.root.At("spec", "sources").IsAbsent() {
		sources = repositoriesWithContent(sources)
	}
	for _, spec := range sources {
		s := &source{application: a, spec: spec}
		s.plan()
		// The objects of the other sources are applied with these.
		s.out.Partial = s.out.Partial || len(sources) > 1
		units = append(units, deploy.Unit{Root: a.at, Name: a.title(), Steps: append(s.steps, s.conclude)})
	}
	return units
}

// repositoriesWithContent leaves out the sources that only lend their files to others.
func repositoriesWithContent(sources []*document.Node) []*document.Node {
	return slices.DeleteFunc(slices.Clone(sources), func(spec *document.Node) bool {
		return isZero(spec.Get("path")) && isZero(spec.Get("chart"))
	})
}

// isZero reports whether a field has nothing but the zero values of its types, which Argo CD takes for no field.
func isZero(n *document.Node) bool {
	switch {
	case n.IsAbsent():
		return true
	case n.Kind == document.Scalar:
		return !n.Templated && (n.Value == "" || (n.Type == document.Boolean && !n.IsTrue()))
	case n.Kind == document.Sequence:
		return len(n.Children) == 0
	}
	for _, value := range n.Pairs() {
		if !isZero(value) {
			return false
		}
	}
	return true
}

// isUnknown reports whether any part of a tree is in a gap.
func isUnknown(n *document.Node) (found bool) {
	n.Walk(func(part *document.Node) bool {
		found = found || part.Templated
		return !found
	})
	return found
}

// merged lays a JSON merge patch over a tree.
func merged(base, patch *document.Node) *document.Node {
	if !patch.Is(document.Mapping) {
		return patch
	}
	if !base.Is(document.Mapping) {
		base = document.NewMapping(patch)
	}
	for key, value := range patch.Pairs() {
		if value.IsAbsent() {
			base = base.With(key.Value, nil)
		} else {
			base = base.WithEntry(key, merged(base.Get(key.Value), value))
		}
	}
	return base
}

// placeOf is that of a node, or else of what holds it.
func placeOf(n *document.Node, holder deploy.Place) deploy.Place { return cmp.Or(deploy.At(n), holder) }

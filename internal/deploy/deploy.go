// Package deploy is the model of what a repository deploys: units, and what is built of them.
// Each deployer has a package below this one, which finds its units and gives their steps.
package deploy

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Place is a part of a file. The zero span stands for all of it.
type Place struct {
	Path string
	Span text.Span
}

// Opening is the start of a place. It stands for one that has a part in a finding by being there, whatever else it holds.
func (p Place) Opening() Place {
	return Place{p.Path, text.Span{Start: p.Span.Start, End: p.Span.Start + 1}}
}

// Unit is one thing that is applied: a kustomization that no other lists, a Kustomization of Flux, or a release of a chart.
// A file that nothing deploys is a unit of its own.
type Unit struct {
	Root Place
	// Name is what a message calls it, such as "the Flux Kustomization apps". It also tells the unit from its ancestors.
	Name  string
	Steps []Step
	// Assumed says that nothing is known to deploy it. It gives way to a unit that reads its root.
	Assumed bool
}

// Step is a deployer's work on a build. It notes at once what is read, and leaves the making of objects to Then.
type Step func(*Build)

// Build is what a unit deploys. Its files are parsed only once a rule needs their objects.
type Build struct {
	Root Place
	Name string
	// Declaration is the object of Parent that declares this build, if one does.
	Parent      *Build
	Declaration *Object
	Inputs      []*Input
	// Read has the paths that were read or looked for, besides those of Inputs.
	Read []string
	Gaps []Gap

	// Exact says that Inputs are all that is applied together, so that what they lack is missing.
	Exact bool
	// Kustomized says that kustomize reads the manifests and writes them anew.
	Kustomized bool
	// Variables are nil unless they are substituted in what is built.
	Variables *Variables
	// Release is set for a chart.
	Release *Release
	// Layout spells out what the build rests on beyond the paths that it read. If that differs, it is another build.
	Layout string

	repository *Repository
	objects    func() *objectIndex
	makers     []func(*Output)
	output     func() *Output
}

// Then adds work on the objects that the steps before it have made. It is done only once they are asked for.
func (b *Build) Then(work func(*Output)) { b.makers = append(b.makers, work) }

// Output makes the objects, once.
func (b *Build) Output() *Output { return b.output() }

func (b *Build) make() *Output {
	out := &Output{}
	for _, work := range b.makers {
		work(out)
	}
	return out
}

// Input is one way in which a build reads a file.
type Input struct {
	Path  string
	Build *Build
	// Use is nil for a manifest.
	Use  *value.Use
	Part value.Part
	Placement
	// By is the file that lists this one at Entry. It is nil at the top of a build.
	By    *Input
	Entry Place
	// Link is the path that the entry gives, if that leads here through a link.
	Link string
}

// Add makes a file an input of the build.
func (b *Build) Add(in Input) *Input {
	in.Build = b
	b.Inputs = append(b.Inputs, &in)
	return &in
}

// Via lists the entries that lead to the input, the nearest first.
func (in *Input) Via() (via []Place) {
	for ; in != nil; in = in.By {
		for _, place := range []Place{in.Entry, {Path: in.Link}} {
			if place.Path != "" {
				via = append(via, place)
			}
		}
	}
	return via
}

// IsGenerated reports whether a generator makes entries of the file.
func (in *Input) IsGenerated() bool { return in.Use != nil && in.Use.As != value.Patch }

// Placement is what the kustomizations on the way to a file do to its objects.
type Placement struct {
	Namespace string
	// Affixes are the prefixes and suffixes of names, outermost first.
	Affixes string
	// Opaque says that a replacement, a transformer or a plugin may change any field.
	Opaque bool
}

// Then is the placement of what stands under an inner one.
func (p Placement) Then(inner Placement) Placement {
	return Placement{cmp.Or(p.Namespace, inner.Namespace), p.Affixes + inner.Affixes, p.Opaque || inner.Opaque}
}

// in gives an object's own namespace to a placement that has none.
func (p Placement) in(namespace string) Placement { return p.Then(Placement{Namespace: namespace}) }

// meets reports whether an object may refer to another by the name that it is written with.
func (p Placement) meets(other Placement) bool {
	sameNamespace := p.Namespace == other.Namespace || p.Namespace == "" || other.Namespace == ""
	return sameNamespace && (strings.HasPrefix(p.Affixes, other.Affixes) || strings.HasPrefix(other.Affixes, p.Affixes))
}

// Variables are those that are substituted in a build.
type Variables struct {
	Names map[string]bool
	// Complete says that there are no others.
	Complete bool
	// Exempt are the objects that are left alone.
	Exempt []ID
	// Via are the places that turn substitution on, and Sources those that give the variables.
	Via, Sources []Place
}

// Gap is something that could not be known or checked. Reports count each, and give its reason.
type Gap struct {
	Path, Reason string
	// Input is the key of a chart's values, if the gap is that it was not probed.
	Input string
	// Via are the places that lead to a file which cannot be read.
	Via []Place
	// Limit says that the cause is one of the stated limits.
	Limit bool
	// Always says that a report lists it even if it is not verbose.
	Always bool
	// Unrendered says that a rendering of the file would close it.
	Unrendered bool
	// Unpulled says that the archive of a remote chart would.
	Unpulled bool
}

// Paths lists those of the inputs, and the files that hold a release.
func (b *Build) Paths() []string {
	paths := make([]string, len(b.Inputs))
	for i, in := range b.Inputs {
		paths[i] = in.Path
	}
	if b.Release != nil {
		paths = append(paths, b.Release.Holders...)
	}
	return paths
}

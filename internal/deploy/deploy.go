// Package deploy is the model of what a repository deploys: units, and what is built of them.
// Each deployer has a package below this one, which finds its units and gives their steps.
package deploy

import (
	"reflect"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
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

// Build is what a unit deploys. Its files are parsed only once its objects are asked for.
type Build struct {
	Root    Place
	Name    string
	Assumed bool
	// Declaration is the object of Parent that declares this build, if one does.
	Parent      *Build
	Declaration *Object
	// PrintedFrom are the values files of the charts that have printed that object, or one above it.
	PrintedFrom []string
	// IsGuess says that its path, or that of a unit above it, has a variable that may stand for another folder.
	IsGuess bool
	// Cluster is nil for a file that is in no unit.
	Cluster *Cluster

	Inputs []*Input
	// Read has the paths that were read or looked for, besides those of Inputs.
	Read []string
	// Borrows are the files whose objects it takes from other builds.
	Borrows []string
	// Gaps are known before any object is made. Output has the others.
	Gaps []Gap
	// Layout spells out what the build rests on beyond the paths that it read. If that differs, it is another build.
	Layout string

	// Kustomized says that kustomize reads the manifests and writes them anew.
	Kustomized bool
	// Rewrites is the kustomization that the deployer writes anew before that, which makes strings of its numbers.
	Rewrites string
	// Release is set for a chart.
	Release *Release

	repository    *Repository
	makers, last  []func(*Output)
	render        func(*Output)
	draft, output repo.Lazy[Output]
	derived       repo.Lazy[repo.Memo[reflect.Type, any]]
	inputs        func() map[string][]*Input
}

// Then adds work on the objects that the steps before it have made. It is done only once they are asked for.
func (b *Build) Then(work func(*Output)) { b.makers = append(b.makers, work) }

// ThenRender is Then for a chart, which adds objects and no fault or gap. It is done after all that Then adds.
func (b *Build) ThenRender(work func(*Output)) { b.render = work }

// Outcome is Output for the faults and the gaps. It lacks the objects of a chart, and so costs no rendering.
func (b *Build) Outcome() *Output {
	if b.render == nil {
		return b.Output()
	}
	return work(&Output{}, b.makers)
}

// Finally is Then for work that needs the Draft of other builds.
func (b *Build) Finally(work func(*Output)) { b.last = append(b.last, work) }

// Draft is the output before any work that needs other builds.
func (b *Build) Draft() *Output {
	return b.draft.Get(func() *Output {
		out := work(&Output{}, b.makers)
		if b.render != nil {
			b.render(out)
		}
		return out
	})
}

// Output makes the objects, unless they are at hand.
func (b *Build) Output() *Output {
	return b.output.Get(func() *Output {
		if b.last == nil {
			return b.Draft()
		}
		out := &Output{}
		out.Include(b.Draft())
		return work(out, b.last)
	})
}

// Forget lets the objects go. They are made again if they are asked for.
func (b *Build) Forget() {
	b.derived.Forget()
	b.output.Forget()
	b.draft.Forget()
}

func work(out *Output, steps []func(*Output)) *Output {
	for _, step := range steps {
		step(out)
	}
	return out
}

// Derived is what a function makes of a build. It is worked out once for each type of result.
func Derived[T any](b *Build, derive func(*Build) T) T {
	memo := b.derived.Get(func() *repo.Memo[reflect.Type, any] { return &repo.Memo[reflect.Type, any]{} })
	return memo.Get(reflect.TypeFor[T](), func() any { return sync.OnceValue(func() T { return derive(b) }) }).(func() T)()
}

// Repository has the build's files.
func (b *Build) Repository() *Repository { return b.repository }

// Reads reports whether a file is an input.
func (b *Build) Reads(file string) bool { return b.inputs()[file] != nil }

// Via lists the entries that lead the build to a file, and the object that declares the build.
func (b *Build) Via(file string) (via []Place) {
	for _, in := range b.inputs()[file] {
		via = append(via, in.Via()...)
	}
	if b.Declaration != nil {
		via = append(via, b.Root)
	}
	return via
}

// Ancestors lists the build, and then each one above it.
func (b *Build) Ancestors() (all []*Build) {
	for ; b != nil; b = b.Parent {
		all = append(all, b)
	}
	return all
}

// Paths lists those of the inputs, and those that went into the object that declares the build.
func (b *Build) Paths() []string {
	paths := make([]string, len(b.Inputs))
	for i, in := range b.Inputs {
		paths[i] = in.Path
	}
	if b.Root.Path != "" {
		paths = append(paths, b.Root.Path)
	}
	if b.Release != nil {
		paths = append(paths, b.Release.Holders...)
	}
	if b.Declaration != nil {
		paths = append(paths, b.Declaration.Files()...)
	}
	return paths
}

// Blamable lists the files that may have a finding of the build: its Paths, and the values that its declaration is printed from.
func (b *Build) Blamable() []string { return append(b.Paths(), b.PrintedFrom...) }

// Input is one way in which a build reads a file.
type Input struct {
	Path  string
	Build *Build
	// Use is nil for a manifest.
	Use  *value.Use
	Part value.Part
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

package deploy

import (
	"fmt"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Deployer finds units among built objects, as Flux and Argo CD do in a cluster.
type Deployer struct {
	// Words spare most files the parser: each that may declare a unit has one.
	Words []string
	// Units are those that an object of a build declares.
	Units func(o *Object, in *Build) []Unit
}

// The limits on units that declare units.
const (
	maxUnits = 20_000
	maxDepth = 16
)

// family is a unit with all that it leads to.
type family struct {
	builds []*Build
	// deploys has the files that its declared units read.
	deploys repo.Paths
}

// follower holds the work of one Follow.
type follower struct {
	*Repository
	deployers []Deployer
	declaring repo.Paths
	units     int
}

// Follow adds some units, and those that their objects declare, to any depth.
// A file that declares units is one itself, unless another unit reads it.
func (r *Repository) Follow(units []Unit, deployers ...Deployer) {
	f := &follower{Repository: r, deployers: deployers}
	var words []string
	for _, deployer := range deployers {
		words = append(words, deployer.Words...)
	}
	f.declaring = repo.PathsOf(r.Search(words...))
	var given, assumed []*Build
	read := repo.Paths{}
	for _, unit := range units {
		b := r.build(unit)
		if unit.Assumed {
			assumed = append(assumed, b)
		} else {
			given = append(given, b)
		}
		for _, in := range b.Inputs {
			read[in.Path] = read[in.Path] || in.Part != 0 || b.Release == nil
		}
	}
	for _, file := range f.declaring.Sorted() {
		if !read[file] {
			assumed = append(assumed, r.build(Unit{Root: Place{Path: file}, Steps: []Step{r.ReadStep(Place{}, file)}}))
		}
	}
	for _, family := range f.families(given, assumed) {
		r.register(family.builds)
	}
}

// families drops each assumed build that another deploys. Its declared units count as that one builds them.
func (f *follower) families(given, assumed []*Build) []*family {
	var sure, kept []*family
	for _, b := range given {
		sure = append(sure, f.expand(b))
	}
	var deploying []*family
	isDeployed := func(b *Build) bool {
		reads := func(other *family) bool { return other.deploys[b.Root.Path] }
		return slices.ContainsFunc(sure, reads) || slices.ContainsFunc(deploying, reads)
	}
	expanded := map[*Build]bool{}
	// A family that is dropped may have been the only one to deploy a build that was passed over.
	for isGrowing := true; isGrowing; {
		isGrowing = false
		for _, b := range assumed {
			if expanded[b] || isDeployed(b) {
				continue
			}
			expanded[b], isGrowing = true, true
			next := f.expand(b)
			if len(next.deploys) > 0 {
				isReplaced := func(other *family) bool { return next.deploys[other.builds[0].Root.Path] }
				kept, deploying = slices.DeleteFunc(kept, isReplaced), append(slices.DeleteFunc(deploying, isReplaced), next)
			}
			kept = append(kept, next)
		}
	}
	for _, family := range kept {
		// Flux's bootstrap deploys the file that declares it.
		if family.deploys[family.builds[0].Root.Path] {
			family.builds = family.builds[1:]
		}
	}
	return append(sure, kept...)
}

func (f *follower) expand(top *Build) *family {
	all := &family{builds: []*Build{top}, deploys: repo.Paths{}}
	for i := 0; i < len(all.builds); i++ {
		b := all.builds[i]
		if !slices.ContainsFunc(b.Inputs, f.mayDeclare) {
			continue
		}
		for _, o := range b.Output().Objects {
			for _, child := range f.children(b, o) {
				all.builds = append(all.builds, child)
				for _, in := range child.Inputs {
					all.deploys[in.Path] = true
				}
			}
		}
	}
	return all
}

func (f *follower) mayDeclare(in *Input) bool {
	return f.declaring[in.Path] && in.Use == nil && (in.Part == 0 || in.Part == value.ChartTemplate)
}

func (f *follower) children(parent *Build, o *Object) (children []*Build) {
	for _, deployer := range f.deployers {
		for _, unit := range deployer.Units(o, parent) {
			ancestors := parent.Ancestors()
			if slices.ContainsFunc(ancestors, func(b *Build) bool { return b.Name == unit.Name }) {
				continue
			}
			f.units++
			if f.units > maxUnits || len(ancestors) > maxDepth {
				reason := fmt.Sprintf("not all of its units are built: the limits are %d, nested %d deep", maxUnits, maxDepth)
				parent.Gaps = append(parent.Gaps, Gap{Path: unit.Root.Path, Reason: reason, Limit: true})
				return children
			}
			unit.Steps = slices.Insert(slices.Clip(unit.Steps), 0, declaredBy(o, parent))
			children = append(children, f.build(unit))
		}
	}
	return children
}

// declaredBy is the first step of a declared unit, which rests on all that went into its object.
func declaredBy(o *Object, parent *Build) Step {
	return func(b *Build) {
		b.Parent, b.Declaration = parent, o
	}
}

// Ancestors lists the build, and then each one above it.
func (b *Build) Ancestors() (all []*Build) {
	for ; b != nil; b = b.Parent {
		all = append(all, b)
	}
	return all
}

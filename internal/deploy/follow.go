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
	// MayDeclare narrows those files. It may be nil.
	MayDeclare func(file string) bool
	// Units are those that an object of a build declares.
	Units func(o *Object, in *Build) []Unit
}

// The limits on units that declare units.
const (
	maxUnits = 20_000
	maxDepth = 16
)

// follower holds the work of one Follow.
type follower struct {
	*Repository
	deployers []Deployer
	declaring repo.Paths
	units     int
	// changed tells the builds of the twin that have to be made again.
	changed *Reach
}

// Follow adds some units, and those that their objects declare, to any depth.
// A file that declares units is one itself, unless another unit reads it.
func (r *Repository) Follow(units []Unit, deployers ...Deployer) {
	f := &follower{Repository: r, deployers: deployers, declaring: repo.Paths{}, changed: r.reachOfDifferences()}
	for _, deployer := range deployers {
		for _, file := range r.Search(deployer.Words...) {
			if deployer.MayDeclare == nil || deployer.MayDeclare(file) {
				f.declaring[file] = true
			}
		}
	}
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
			read[in.Path] = read[in.Path] || (in.Part != 0 && in.Part != value.ChartFile) || b.Release == nil
		}
	}
	for _, file := range f.declaring.Sorted() {
		if !read[file] {
			assumed = append(assumed, r.alone(file))
		}
	}
	for _, cluster := range f.clusters(given, assumed) {
		r.register(cluster.Builds)
		r.hasDeepCluster = r.hasDeepCluster || cluster.isDeep
	}
	// Those that have been built saw only the units that were known by then.
	for _, b := range r.Builds {
		b.derived.Forget()
		b.output.Forget()
	}
}

// clusters drops each assumed build that another deploys. The units that it declares count as that one builds them.
func (f *follower) clusters(given, assumed []*Build) (all []*Cluster) {
	deployers := map[string][]*Cluster{}
	assumedAt := map[string][]*Cluster{}
	dropped := map[*Cluster]bool{}
	keep := func(c *Cluster) {
		all = append(all, c)
		if c.top.Assumed {
			assumedAt[c.top.Root.Path] = append(assumedAt[c.top.Root.Path], c)
		}
		for file := range c.deploys {
			deployers[file] = append(deployers[file], c)
		}
	}
	isDeployed := func(b *Build) bool {
		return slices.ContainsFunc(deployers[b.Root.Path], func(c *Cluster) bool { return c.top != b && !dropped[c] })
	}
	for _, b := range given {
		keep(f.expand(b))
	}
	// A cluster that is dropped may have been the only one to deploy a build that was passed over.
	for isGrowing := true; isGrowing; {
		isGrowing = false
		for _, b := range assumed {
			if b.Cluster != nil || isDeployed(b) {
				continue
			}
			next := f.expand(b)
			for file := range next.deploys {
				for _, deployed := range assumedAt[file] {
					dropped[deployed] = true
				}
			}
			keep(next)
			isGrowing = true
		}
	}
	for _, c := range all {
		if c.Bootstrapped {
			c.Builds = c.Builds[1:]
		}
	}
	return slices.DeleteFunc(all, func(c *Cluster) bool { return dropped[c] })
}

func (f *follower) expand(top *Build) *Cluster {
	c := newCluster(top)
	for i := 0; i < len(c.Builds); i++ {
		b := c.Builds[i]
		if !slices.ContainsFunc(b.Inputs, f.mayDeclare) {
			continue
		}
		for _, child := range f.allChildren(b) {
			c.add(child)
		}
	}
	return c
}

// allChildren gives only the bootstrap, if there is one. That deploys the very files that declare it, and the other units count as it builds them.
func (f *follower) allChildren(b *Build) (all []*Build) {
	for _, o := range f.declared(b) {
		for _, child := range f.children(b, o) {
			if b.Assumed && !child.IsGuess && child.Reads(b.Root.Path) {
				return []*Build{child}
			}
			all = append(all, child)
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
				reason := fmt.Sprintf("not everything that it deploys was built: the limits are %d builds and %d levels of nesting", maxUnits, maxDepth)
				parent.Gaps = append(parent.Gaps, Gap{Path: unit.Root.Path, Reason: reason, Limit: true})
				return children
			}
			unit.Steps = slices.Insert(slices.Clip(unit.Steps), 0, declaredBy(o, parent))
			children = append(children, f.build(unit))
		}
	}
	return children
}

// declaredBy is the first step of a declared unit.
func declaredBy(o *Object, parent *Build) Step {
	return func(b *Build) {
		b.Parent, b.Declaration, b.IsGuess = parent, o, parent.IsGuess
		b.Borrows = slices.Clip(parent.Borrows)
		b.PrintedFrom = valuesFilesOf(parent)
	}
}

// valuesFilesOf is empty for a build that is no release.
func valuesFilesOf(b *Build) []string {
	if b.Release == nil {
		return nil
	}
	files := slices.Concat(b.PrintedFrom, b.Release.Holders)
	for _, in := range b.Inputs {
		if in.Part == value.ChartValues {
			files = append(files, in.Path)
		}
	}
	return files
}

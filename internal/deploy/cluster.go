package deploy

import (
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Cluster is a unit with all that it leads to.
type Cluster struct {
	Builds []*Build
	// Bootstrapped says that one of them deploys the file that declares the first, so that they are all that the cluster gets from here.
	Bootstrapped bool

	// isDeep says that its declared units declare others, as the whole of a cluster's configuration does.
	isDeep bool
	// top is the build that declares the others. It stays out of Builds if one of them deploys it.
	top *Build
	// deploys has the builds that read each file, but for a top that is assumed.
	deploys    map[string][]*Build
	isSpecimen func() bool
}

func newCluster(top *Build) *Cluster {
	c := &Cluster{top: top, deploys: map[string][]*Build{}}
	c.isSpecimen = sync.OnceValue(func() bool {
		return top.Assumed && top.Release == nil && (isInSpecimenFolder(top.Root.Path) || top.repository.isCommentedOut(top.Root.Path))
	})
	c.add(top)
	return c
}

func (c *Cluster) add(b *Build) {
	b.Cluster = c
	c.Builds = append(c.Builds, b)
	if b.Assumed {
		return
	}
	for _, in := range b.Inputs {
		// A chart's folder may hold the very file that declares its release.
		if known := c.deploys[in.Path]; in.Part != value.ChartFile && (len(known) == 0 || known[len(known)-1] != b) {
			c.deploys[in.Path] = append(known, b)
		}
	}
	c.Bootstrapped = c.Bootstrapped || (c.top.Assumed && c.deploys[c.top.Root.Path] != nil)
	c.isDeep = c.isDeep || c.Bootstrapped || (b.Parent != nil && b.Parent.Declaration != nil && b.Release == nil && b.Inputs != nil)
}

// Readers lists the builds that read one of some files and may share a cluster with this one.
// Those that are known to do so come first, and others only follow where the cluster may get more than is known.
func (b *Build) Readers(files []string) (together, others []*Build) {
	add := func(to *[]*Build, builds []*Build) {
		for _, reader := range builds {
			if reader.Release == nil && !slices.Contains(together, reader) && !slices.Contains(*to, reader) {
				*to = append(*to, reader)
			}
		}
	}
	c := b.Cluster
	for _, file := range files {
		if c != nil {
			add(&together, c.deploys[file])
		}
		if top := b.Ancestors()[len(b.Ancestors())-1]; (c == nil || !c.Bootstrapped) && top.Reads(file) {
			add(&together, []*Build{top})
		}
	}
	for _, file := range files {
		if c == nil || !c.Bootstrapped {
			add(&others, b.repository.buildsOf(file))
		}
	}
	return together, others
}

// buildsOf has a build for a file that is in no unit too.
func (r *Repository) buildsOf(file string) (builds []*Build) {
	for _, in := range r.inputs[file] {
		builds = append(builds, in.Build)
	}
	if builds == nil {
		return []*Build{r.alone(file)}
	}
	return builds
}

// alone is the unit of a file that nothing deploys.
func (r *Repository) alone(file string) *Build {
	return Once(r, file, func() *Build {
		return r.build(Unit{Root: Place{Path: file}, Steps: []Step{r.ReadStep(Place{}, file)}, Assumed: true})
	})
}

package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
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

// Definers lists the files that may give an object a name: the manifests that do, and the kustomizations that mention it.
func (r *Repository) Definers(name string) []string {
	return Once(r, "definers of "+name, func() []string {
		return repo.Filter(r.Search(name), func(file string) bool {
			if value.IsKustomization(path.Base(file)) {
				return strings.Contains(r.Text(file), "Generator")
			}
			return slices.ContainsFunc(r.Stream(file).Provides(), func(id ID) bool { return id.Name == name })
		})
	})
}

// Declarers lists the files that have an object of one of Flux's kinds.
func (r *Repository) Declarers(kind string) []string {
	controller := cmp.Or(map[string]string{"Kustomization": "kustomize", "HelmRelease": "helm"}[kind], "source")
	return Once(r, "declarers of "+kind, func() []string {
		return repo.Filter(r.Search(controller+FluxDomain), func(file string) bool {
			if !strings.Contains(r.Text(file), kind) {
				return false
			}
			objects, _ := r.Stream(file).Objects()
			return slices.ContainsFunc(objects, func(o *Object) bool { return o.Kind() == kind })
		})
	})
}

// IsRead reports whether any deployer reads a file.
func (r *Repository) IsRead(file string) bool {
	return slices.ContainsFunc(r.inputs[file], func(in *Input) bool { return in.Build.Name != "" })
}

// KustomizationIn is the one of a folder, or empty.
func (r *Repository) KustomizationIn(dir string) string {
	for _, name := range value.KustomizationNames {
		if file := path.Join(dir, name); repo.Has(r, file) {
			return file
		}
	}
	return ""
}

// IsUnlisted reports whether no deployer reads a YAML file, though a kustomization stands beside it.
func (r *Repository) IsUnlisted(file string) bool {
	return value.IsYAMLFile(file) && !r.IsRead(file) && r.KustomizationIn(path.Dir(file)) != ""
}

// IsReferredTo reports whether any file refers to an object, as the files stand.
func (r *Repository) IsReferredTo(id ID) bool {
	return slices.ContainsFunc(r.Search(id.Name), func(file string) bool {
		objects, _ := r.Stream(file).Objects()
		return slices.ContainsFunc(objects, func(o *Object) bool {
			return slices.ContainsFunc(o.References(), func(reference Reference) bool { return reference.ID == id })
		})
	})
}

// Unlisted lists the unlisted files that have an object.
func (r *Repository) Unlisted(id ID) []string {
	return Once(r, "unlisted with "+id.String(), func() []string {
		all := Once(r, "unlisted", func() []string { return repo.Filter(r.Files(), r.IsUnlisted) })
		return repo.Filter(all, func(file string) bool {
			source := r.Text(file)
			mayHave := strings.Contains(source, id.Name) || value.EscapesLetters(source)
			return mayHave && slices.Contains(r.Stream(file).Provides(), id)
		})
	})
}

// IsLive reports whether a deployer is known to build the unit as it is.
func (b *Build) IsLive() bool {
	return !b.Assumed && !b.IsGuess && !b.IsParked() && !b.IsSpecimen()
}

// IsParked reports whether the repository has a whole cluster's units, and none of them leads to this one. It may lack what they would give it.
func (b *Build) IsParked() bool {
	return b.Cluster != nil && b.Cluster.top.Assumed && !b.Cluster.isDeep && b.repository.hasDeepCluster
}

// MayReferTo lists the files whose references may mean some objects, or be a mistake for one.
func (r *Repository) MayReferTo(objects []ID) []string {
	var words []string
	for _, id := range objects {
		switch {
		case id.Kind == "Kustomization" || id.Kind == "HelmRelease":
			words = append(words, "dependsOn")
		case strings.HasSuffix(id.Kind, "Repository") || id.Kind == "Bucket" || id.Kind == "HelmChart":
			words = append(words, id.Kind)
		case slices.Contains([]string{"Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim", "Service"}, id.Kind) && id.Name != "":
			words = append(words, id.Name)
		}
	}
	if words == nil {
		return nil
	}
	slices.Sort(words)
	return r.Search(slices.Compact(words)...)
}

// specimenFolders hold files to copy, or files that are retired. Their paths lead where they will stand, or where they stood.
var specimenFolders = strings.Fields("template templates skeleton skeletons boilerplate scaffold scaffolds archive archived deprecated disabled graveyard unused old attic testdata fixtures")

func isInSpecimenFolder(file string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		if text.Is(folder, 0, "._") {
			folder = folder[1:]
		}
		if slices.Contains(specimenFolders, folder) || strings.Contains(folder, "{{") {
			return true
		}
	}
	return false
}

// IsSpecimen reports whether nothing deploys the unit, and its folder or a comment says that nothing is meant to.
func (b *Build) IsSpecimen() bool {
	return b.Cluster != nil && b.Cluster.isSpecimen()
}

// commentedEntry is a list's item behind a #.
var commentedEntry = text.Pattern(`(?m)^[ \t]*#[ \t#]*-[ \t]+["']?(?:\./)?([^\s"']+)`)

// isCommentedOut reports whether the kustomization beside a file has it only in a comment.
func (r *Repository) isCommentedOut(file string) bool {
	beside := r.KustomizationIn(path.Dir(file))
	if beside == "" || beside == file {
		return false
	}
	entries := commentedEntry().FindAllStringSubmatch(r.Text(beside), -1)
	return slices.ContainsFunc(entries, func(entry []string) bool { return entry[1] == path.Base(file) })
}

// Doubts reports whether a fault may be none, since nothing is known to deploy the unit as it is.
func (b *Build) Doubts(fault Fault) bool { return b.IsSpecimen() || (fault.IfDeployed && !b.IsLive()) }

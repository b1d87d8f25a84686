// Package flux finds the units that Flux's Kustomizations and HelmReleases declare, and builds each as its controller does.
package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"

	fluxenvsubst "github.com/fluxcd/pkg/envsubst"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// finder holds what the units of one repository share.
type finder struct {
	repository *deploy.Repository
	graph      *kustomize.Graph
	sources    func() *sources
	// spellings and readings remember how YAML writes and reads a scalar, since many units have the same ones.
	spellings repo.Memo[string, string]
	readings  repo.Memo[string, *document.Node]
	// templates has nil for a text that Flux cannot parse.
	templates repo.Memo[string, *fluxenvsubst.Template]
}

// Deployer follows Kustomizations and HelmReleases. A release of a chart from elsewhere is sure to be followed only if its file is wanted.
func Deployer(r *deploy.Repository, graph *kustomize.Graph, isWanted func(file string) bool) deploy.Deployer {
	f := &finder{repository: r, graph: graph}
	f.sources = sync.OnceValue(func() *sources { return readSources(r) })
	mayDeclare := func(file string) bool {
		source := r.Text(file)
		return strings.Contains(source, deploy.FluxKustomize) || isWanted(file) || f.namesOwnChart(source) || value.EscapesLetters(source)
	}
	return deploy.Deployer{Words: []string{deploy.FluxKustomize, deploy.FluxHelm}, MayDeclare: mayDeclare, Units: f.unitsOf}
}

// namesOwnChart reports whether a text may take a chart from a git source that is this repository.
func (f *finder) namesOwnChart(source string) bool {
	return text.ContainsAny(source, "GitRepository", "Bucket") && slices.ContainsFunc(f.sources().ours(), func(name string) bool {
		for at := range text.Occurrences(source, name) {
			// The bootstrap's name is that of its namespace too.
			if !strings.HasSuffix(source[:at], "namespace: ") {
				return true
			}
		}
		return false
	})
}

// isSync reports whether an object is a Kustomization of Flux. The word keeps it apart from kustomize's.
func isSync(o *deploy.Object) bool { return o.Is(deploy.FluxKustomize, "Kustomization") }

func (f *finder) unitsOf(o *deploy.Object, in *deploy.Build) []deploy.Unit {
	switch {
	case isSync(o):
		return f.syncUnits(o, in)
	case o.Is(deploy.FluxHelm, "HelmRelease"):
		return f.releaseUnits(o, in)
	}
	return nil
}

func nameOf(o *deploy.Object) string {
	name := o.Name()
	if o.Namespace() != "" {
		name = o.Namespace() + "/" + name
	}
	return "the Flux " + o.Kind() + " " + name
}

func (f *finder) syncUnits(sync *deploy.Object, in *deploy.Build) (units []deploy.Unit) {
	spec := sync.Root.Get("spec")
	// One with no source and no path is a patch.
	if spec.Get("sourceRef").IsAbsent() && spec.Get("path").IsAbsent() {
		return nil
	}
	unit := deploy.Unit{Root: sync.Place(), Name: nameOf(sync)}
	entry := deploy.At(cmp.Or(spec.Get("path"), sync.Root))
	source := f.sources().of(spec.Get("sourceRef"))
	given := pathOf(spec)
	folders := f.sources().folders(source, given, unit.Root.Path)
	// A variable that is not known may stand for any folder. Only one with a kustomization is likely to be meant.
	isGuess := given != nil && !deploy.IsKnown(given)
	if isGuess {
		folders = slices.DeleteFunc(folders, func(folder string) bool { return !f.graph.Has(folder) || in.IsGuess })
	}
	if len(folders) == 0 {
		unit.Steps = []deploy.Step{f.missing(source, given, entry)}
		return []deploy.Unit{unit}
	}
	for _, folder := range folders {
		s := syncBuilder{f, sync, spec, source, folder}
		unit.Steps = []deploy.Step{func(b *deploy.Build) { b.IsGuess = b.IsGuess || isGuess }, f.graph.Step(entry, folder, s.edit), s.afterKustomize, s.substitute}
		units = append(units, unit)
	}
	return units
}

// missing is the step of a unit whose path leads nowhere in this repository.
func (f *finder) missing(source *source, given *document.Node, entry deploy.Place) deploy.Step {
	return func(b *deploy.Build) {
		name := fromRoot(given.Text())
		b.Read = append(b.Read, name)
		b.Then(func(out *deploy.Output) {
			if !source.isOurs || !source.isCurrent || !deploy.IsKnown(given) {
				out.Skip(deploy.Gap{Path: entry.Path, Reason: "the path of " + b.Name + " is not in this repository"})
				return
			}
			fault := f.repository.Missing("path", name, entry)
			fault.IfDeployed = true
			out.Fail(fault)
		})
	}
}

// syncBuilder makes the steps of one Kustomization.
type syncBuilder struct {
	*finder
	sync   *deploy.Object
	spec   *document.Node
	source *source
	folder string
}

// afterKustomize does the controller's own work on the objects.
func (s syncBuilder) afterKustomize(b *deploy.Build) {
	b.Read = append(b.Read, s.sources().ignoreFiles...)
	b.Rewrites = s.repository.KustomizationIn(s.folder)
	b.Layout = fmt.Sprint(s.folder, s.source.ignoreText)
	b.Then(func(out *deploy.Output) {
		out.Ignored = s.graph.Misspelt(s.folder)
		// What such a field was to add is not missed a second time.
		out.Partial = out.Partial || out.Ignored != nil
		for _, in := range b.Inputs {
			if in.By != nil && s.source.excludes(in.Path) {
				out.Fail(deploy.Fault{At: in.Entry, Problem: "the Flux source excludes " + in.Path, Remedy: "remove it from .sourceignore or the source's spec.ignore"})
			}
		}
		for i, o := range out.Objects {
			if o.Root.At("sops", "mac") != nil && s.spec.Get("decryption").IsAbsent() {
				out.Ciphertext = append(out.Ciphertext, o)
			}
			out.Objects[i] = o.With(withCommonMetadata(o.Root, s.spec.Get("commonMetadata")))
		}
	})
}

func withCommonMetadata(root, common *document.Node) *document.Node {
	for _, section := range []string{"labels", "annotations"} {
		for key, content := range common.Get(section).Pairs() {
			path := []string{"metadata", section, key.Value}
			root = root.WithAt(path, content.Replacing(root.At(path...)))
		}
	}
	return root
}

// pathOf is a sync's path. One that deploys itself, as the bootstrap's does, has its own variables substituted in that.
func pathOf(spec *document.Node) *document.Node {
	given, own := spec.Get("path"), spec.At("postBuild", "substitute")
	if given == nil || deploy.IsKnown(given) {
		return given
	}
	name, err := fluxenvsubst.Eval(given.Value, func(variable string) (string, bool) {
		return own.Get(variable).Text(), deploy.IsKnown(own.Get(variable))
	})
	if err != nil {
		return given
	}
	return given.Rewritten(name, document.String)
}

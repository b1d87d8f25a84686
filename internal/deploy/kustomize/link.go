package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// edge is where a path in a kustomization leads: to a file, to another kustomization, or nowhere.
type edge struct {
	// Input has no Path unless it leads to a file.
	deploy.Input
	to *node
	// fault is worked out only for a build, since it may search the repository.
	fault func() deploy.Fault
}

// link follows every path of a kustomization.
func (n *node) link() {
	if n.root == nil || n.isForeign() {
		return
	}
	n.isLinking = true
	for _, item := range items(n.root, "resources", "bases") {
		n.follow(item, "resource", item.Text(), nil)
	}
	for _, item := range items(n.root, "components") {
		n.follow(item, "component", item.Text(), nil)
	}
	for _, kind := range generatedKinds {
		for _, generator := range items(n.root, generatorField(kind)) {
			n.linkGenerator(kind, generator)
		}
	}
	for _, patch := range items(n.root, "patches", "patchesJson6902", "patchesStrategicMerge") {
		if file := patchFile(patch); file != nil {
			n.follow(file, "patch", file.Text(), &value.Use{As: value.Patch, Object: value.Target(patch.Get("target"))})
		}
	}
	for _, item := range items(n.root, "configurations") {
		n.followToSettings(item, "configuration")
	}
	for _, item := range items(n.root, "replacements") {
		n.followToSettings(item.Get("path"), "replacement")
	}
	for _, item := range items(n.root, "generators") {
		n.linkPlugins(item)
	}
	n.linkCharts()
	n.isLinking = false
}

// patchFile is the path of a patch, or nil for one that stands in the kustomization.
func patchFile(patch *document.Node) *document.Node {
	if patch.Kind == document.Scalar && !isInline(patch) {
		return patch
	}
	if file := patch.Get("path"); file.Text() != "" {
		return file
	}
	return nil
}

// isInline tells YAML from a path, in the lists that take both.
func isInline(item *document.Node) bool { return text.ContainsAny(item.Value, "\n", ": ", `":`) }

// followToSettings is for a file that only tells kustomize what to do.
func (n *node) followToSettings(item *document.Node, what string) {
	if item != nil {
		n.follow(item, what, item.Text(), nil)
	}
}

// linkPlugins reads the generators that a kustomization lists. It follows the builtin ones, and KSOPS.
func (n *node) linkPlugins(item *document.Node) {
	var stream *deploy.Stream
	if isInline(item) {
		stream = deploy.Embedded(item)
	} else if e := n.follow(item, "generator", item.Text(), nil); e.Path != "" {
		stream = n.graph.repository.Stream(e.Path)
	}
	if stream == nil {
		return
	}
	for _, plugin := range stream.Roots {
		n.plugins = append(n.plugins, plugin)
		if kind := builtinGenerator(plugin); kind != "" {
			n.linkGenerator(kind, plugin)
		}
		for _, file := range encryptedFiles(plugin) {
			n.follow(file, "encrypted file", file.Text(), nil)
		}
	}
}

func builtinGenerator(plugin *document.Node) (kind string) {
	kind = strings.TrimSuffix(plugin.Get("kind").Text(), "Generator")
	if plugin.Get("apiVersion").Text() != "builtin" || !slices.Contains(generatedKinds, kind) {
		return ""
	}
	return kind
}

func isKSOPS(plugin *document.Node) bool { return plugin.Get("kind").Text() == "ksops" }

func encryptedFiles(plugin *document.Node) []*document.Node {
	if !isKSOPS(plugin) {
		return nil
	}
	return items(plugin, "files")
}

func (n *node) linkGenerator(kind string, generator *document.Node) {
	object := value.Generated(kind, generator)
	// That tells its object from those of the same name that other kustomizations make.
	object.Kustomization = n.path
	for _, item := range items(generator, "files") {
		key, name := fileSource(item)
		n.followToSource(item, name, value.Use{As: value.Entry, Object: object, Key: key})
	}
	for _, item := range envFiles(generator) {
		n.followToSource(item, item.Text(), value.Use{As: value.EnvFile, Object: object})
	}
}

// fileSource reads PATH or KEY=PATH.
func fileSource(item *document.Node) (key, name string) {
	key, name, isKeyed := strings.Cut(item.Text(), "=")
	if !isKeyed {
		return path.Base(key), key
	}
	return key, name
}

// envFiles has env too, which is the older spelling of envs.
func envFiles(generator *document.Node) []*document.Node {
	files := items(generator, "envs")
	if file := generator.Get("env"); file.Text() != "" {
		files = append(files, file)
	}
	return files
}

func (n *node) followToSource(item *document.Node, name string, use value.Use) {
	e := n.follow(item, "generator's source", name, &use)
	missing := e.fault
	if missing == nil || !use.Object.IsSecret() {
		return
	}
	e.fault = func() deploy.Fault {
		fault := missing()
		// Whoever builds it by hand is often meant to supply the file.
		fault.IfDeployed = true
		// A literal in the wrong list has its value where the path would be.
		_, _, err := repo.Resolve(n.graph.repository, repo.Join(n.dir, name))
		if strings.Contains(item.Text(), "=") && errors.Is(err, fs.ErrNotExist) && fault.Via != nil {
			fault.Problem, fault.Remedy = "a secretGenerator refers to a file that does not exist", "correct the path, or move the entry to literals"
			fault.Excuse = strings.Replace(fault.Excuse, " "+fault.Via[0].Path+" ", " ", 1)
			fault.Via = nil
		}
		return fault
	}
}

// remote matches what kustomize fetches: a URL, or a repository as git or GitHub spells it.
var remote = text.Pattern(`^(?i:[a-z+]+://|git::|gh:|[\w.-]+@[\w.-]+[:/]|github\.com[:/]|(gitlab\.com|bitbucket\.org)/)|\w\.git(/|\?|$)|\?(ref|version)=`)

// follow adds the edge for a path. what names the sort of entry.
func (n *node) follow(item *document.Node, what, name string, use *value.Use) *edge {
	r, at := n.graph.repository, deploy.At(item)
	e := &edge{Input: deploy.Input{Entry: at, Use: use}}
	n.edges, n.byEntry[item] = append(n.edges, e), e
	given := repo.Join(n.dir, name)
	resolved, kind, _ := repo.Resolve(r, given)
	if resolved != given {
		n.read = append(n.read, given)
		e.Link = given
	}
	fails := func(problem, remedy string) {
		e.fault = func() deploy.Fault { return deploy.Fault{At: at, Problem: problem, Remedy: remedy} }
	}
	switch takesFolder := what == "resource" || what == "component" || what == "generator"; {
	case item.Kind != document.Scalar || item.Type == document.Null:
		fails("an entry of the list is not a path", "write one path for each "+what)
	case item.Templated:
		e.fault = func() deploy.Fault { return deploy.Fault{At: at, Excuse: "the path of a " + what + " is not known"} }
	case kind == repo.File && what != "component":
		e.Path = resolved
	case kind == repo.Missing && remote().MatchString(name):
		// A URL may hold a credential, so it is not shown.
		e.fault = func() deploy.Fault { return deploy.Fault{At: at, Excuse: "a remote " + what + " is not fetched"} }
	case kind == repo.File:
		fails("the component "+given+" is a file", "use the path of its folder")
	case kind == repo.Missing || (len(repo.Below(r.Files(), resolved)) == 0 && len(r.Under(resolved, 1)) == 0):
		e.fault = func() deploy.Fault { return r.Missing(what, given, at) }
	case !takesFolder:
		fails("the "+what+" "+given+" is a folder", "use the path of a file")
	default:
		n.followToFolder(e, resolved)
	}
	return e
}

func (n *node) followToFolder(e *edge, dir string) {
	r, to := n.graph.repository, n.graph.in(dir)
	switch {
	case to == nil:
		wanted := path.Join(dir, value.KustomizationNames[0])
		n.read = append(n.read, wanted)
		e.fault = func() deploy.Fault {
			fault := r.Missing("kustomization", wanted, e.Entry)
			fault.Problem, fault.Remedy = "the folder "+dir+" has no kustomization.yaml", "add one, or list its files"
			return fault
		}
	case to.isLinking:
		e.fault = func() deploy.Fault {
			return deploy.Fault{At: e.Entry, Problem: "the folder " + dir + " includes this kustomization, which makes a cycle", Remedy: "remove one of the entries"}
		}
	default:
		e.to, n.hasCharts = to, n.hasCharts || to.hasCharts
		// One that a deployer has edited lists what it does only in that deployer's unit.
		to.isListed = to.isListed || n.graph.byFolder[n.dir] == n
	}
}

// fails reports whether an entry leads nowhere for kustomize too, and is no gap.
func (n *node) fails(item *document.Node) bool {
	e := n.byEntry[item]
	return e.fault != nil && e.fault().Excuse == ""
}

// file is the path that an entry leads to. If it leads to none, the build fails and the path is empty.
func (a *accumulation) file(n *node, item *document.Node) string {
	e := n.byEntry[item]
	if e.fault != nil {
		a.Fail(e.fault())
	}
	return e.Path
}

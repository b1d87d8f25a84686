package helmfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// openers are the keys of a release that give it values which cannot be known, and postRenderers those that change what it renders.
var (
	openers       = strings.Fields("condition conditionTemplate installedTemplate valuesTemplate setTemplate reuseValues")
	postRenderers = strings.Fields("postRenderer jsonPatches strategicMergePatches transformers")
)

// releaseUnits has one, or none for a release that cannot be rendered. It notes the faults in either case.
func (h *helmfile) releaseUnits(item *document.Node) []deploy.Unit {
	name := item.Get("name")
	at := deploy.At(cmp.Or(name, item))
	if installed := item.Get("installed"); installed.Text() != "" && !installed.IsTrue() {
		return nil
	}
	if item.Get("inherit") != nil || h.last("defaultInherit") != nil {
		h.skip(at, "its release inherits from a template")
		return nil
	}
	release := deploy.Release{
		Name: name.Text(), Namespace: cmp.Or(h.last("namespace").Text(), item.Get("namespace").Text()), At: at, Installed: true,
		SkipsSchema:  cmp.Or(item.Get("skipSchemaValidation"), h.last("helmDefaults", "skipSchemaValidation")).IsTrue(),
		Open:         h.isOpen(item),
		PostRendered: h.setsAny(item, postRenderers),
	}
	hasChart := h.findChart(item, &release)
	h.addValues(item, &release)
	if !hasChart || h.isTemplate() {
		return nil
	}
	if item.Get("dependencies") != nil {
		h.skip(at, "its release adds dependencies to a chart")
		return nil
	}
	install := func(b *deploy.Build) {
		b.Read = append(b.Read, h.kinPaths()...)
		helm.Step(h.Repository, release)(b)
	}
	return []deploy.Unit{{Root: at, Name: "the helmfile release " + release.Name, Steps: []deploy.Step{install}}}
}

func (h *helmfile) skip(at deploy.Place, reason string) {
	if !h.isTemplate() {
		h.out.Skip(deploy.Gap{Path: at.Path, Reason: reason})
	}
}

// setsAny reports whether a release, or the defaults, have one of the keys.
func (h *helmfile) setsAny(item *document.Node, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return cmp.Or(item.Get(key), h.last("helmDefaults", key)) != nil })
}

func (h *helmfile) isOpen(item *document.Node) bool {
	arguments := strings.Join(h.last("helmDefaults", "args").Texts(), " ")
	return !h.isWhole() || h.setsAny(item, openers) || h.setsAny(item, postRenderers) || text.ContainsAny(" "+arguments, "--set", "--values", " -f")
}

// findChart reports whether the release has one of this repository, or a remote one.
func (h *helmfile) findChart(item *document.Node, release *deploy.Release) bool {
	chart := cmp.Or(h.last("chart"), item.Get("chart"), item.Get("directory"))
	name, version := chart.Text(), item.Get("version").Text()
	dir := repo.Join(h.dir, name)
	alias, rest, _ := strings.Cut(name, "/")
	// helmfile takes REPOSITORY/NAME and REGISTRY/GROUP/NAME for remote, unless there is such a folder.
	mayBeRemote := !slices.Contains([]string{"", ".", ".."}, alias) && rest != "" && strings.Count(rest, "/") < 2
	h.read = append(h.read, path.Join(dir, helm.MetadataFile))
	resolved, _, err := repo.Resolve(h, dir)
	switch {
	case chart == nil && (!h.isTemplate() || item.Key("path") != nil || item.Text() != ""):
		h.fail(item, deploy.Fault{At: release.At, Problem: "a release has no chart", Remedy: "add a chart; to include another helmfile, list it under helmfiles"})
	case name == "":
	case strings.HasPrefix(name, "oci://"):
		address, _, _ := strings.Cut(name, "@sha256:")
		slash := strings.LastIndexByte(address, '/')
		base, tag, _ := strings.Cut(address[slash+1:], ":")
		release.Remote = &deploy.RemoteChart{Repository: address[:slash], Name: base, Version: cmp.Or(tag, version)}
	case isURL(name):
		h.skip(release.At, "its release has a chart that helmfile downloads")
	case helm.IsChart(h, dir):
		release.Chart = resolved
	case err == nil:
		h.skip(release.At, "its release uses a folder or a file that is not a chart")
	case mayBeRemote || h.repositoryOf(alias) != "":
		release.Remote = &deploy.RemoteChart{Repository: h.repositoryOf(alias), Name: rest, Version: version}
		h.checkAlias(alias, chart)
	case item.Get("hooks") != nil || h.last("hooks") != nil:
		h.skip(release.At, "a hook may generate the chart of its release")
	default:
		h.missing("chart", dir, chart)
	}
	return release.Chart != "" || release.Remote != nil
}

// repositories are those that helmfile has added to helm's by the time of a run.
func (h *helmfile) repositories() []*document.Node {
	all := h.items("repositories")
	for _, other := range h.kin {
		all = append(all, other.items("repositories")...)
	}
	return all
}

func (h *helmfile) repositoryOf(alias string) string {
	for _, repository := range h.repositories() {
		if url := repository.Get("url").Text(); alias != "" && repository.Get("name").Text() == alias && url != "" {
			if repository.Get("oci").IsTrue() {
				return "oci://" + strings.TrimPrefix(url, "oci://")
			}
			return url
		}
	}
	return ""
}

// checkAlias is silent where no repository is declared, since the team then adds them to helm by hand.
func (h *helmfile) checkAlias(alias string, chart *document.Node) {
	var declared []string
	for _, repository := range h.repositories() {
		declared = append(declared, repository.Get("name").Text())
	}
	if declared == nil || slices.Contains(declared, alias) || slices.Contains(declared, "") || !h.isWhole() {
		return
	}
	fault := deploy.Fault{At: deploy.At(chart), Problem: "no helmfile declares the repository " + alias, Remedy: "add it under repositories"}
	if nearest := names.Close(alias, declared); nearest != "" {
		fault.Remedy += "; is " + nearest + " meant?"
	}
	h.fail(chart, fault)
}

func (h *helmfile) addValues(item *document.Node, release *deploy.Release) {
	isNeeded := h.failsOnMissing(item) && item.Get("condition") == nil && item.Get("valuesPathPrefix") == nil
	for _, entry := range slices.Concat(item.Get("values").Items(), item.Get("secrets").Items()) {
		if entry.Kind != document.Scalar {
			release.Values = append(release.Values, deploy.Values{Inline: entry})
			continue
		}
		files := h.expand("values file", h.dir, entry, isNeeded)
		if len(files) > 1 {
			h.fail(entry, deploy.Fault{At: deploy.At(entry), Problem: "a glob of values matches several files", Remedy: "list each of them"})
		}
		release.Open = release.Open || len(files) != 1
		for _, file := range files {
			if strings.HasSuffix(file, templateSuffix) {
				release.Open = true
				h.skip(deploy.Place{Path: file}, "values that helmfile reads as a template")
			} else {
				release.Values = append(release.Values, deploy.Values{File: file, At: deploy.At(entry)})
			}
		}
	}
	h.addParameters(item.Get("set"), document.NewPlain, release)
	h.addParameters(item.Get("setString"), document.NewString, release)
}

func (h *helmfile) addParameters(list *document.Node, scalar func(string, *document.Node) *document.Node, release *deploy.Release) {
	for _, entry := range list.Items() {
		layer := deploy.Values{Set: entry.Get("name").Text()}
		switch given, file, items := entry.Get("value"), entry.Get("file"), entry.Get("values"); {
		case given.Text() != "":
			layer.Inline = scalar(given.Value, given)
		case file != nil:
			h.expand("file", h.dir, file, true)
			layer.Inline = document.NewString("", file)
			layer.Inline.Templated = true
		case len(items.Items()) > 0:
			layer.Inline = items.MapScalars(func(n *document.Node) *document.Node { return scalar(n.Value, n) })
		}
		if layer.Set != "" && layer.Inline != nil {
			release.Values = append(release.Values, layer)
		}
	}
}

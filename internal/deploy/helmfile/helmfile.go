// Package helmfile finds the releases of helmfiles that are plain YAML. Of one that is a template, it checks the paths that are spelt out.
package helmfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// maxBases bounds the files of one state.
const maxBases = 100

// helmfile is the work on one that is no other's base.
type helmfile struct {
	*deploy.Repository
	state
	path string
	// read has the paths that were looked for, and out the faults and gaps.
	read []string
	out  deploy.Output
	// children are the helmfiles that it lists, and kin all that a run with it may load.
	children []string
	kin      []*helmfile
}

// Units has one for each helmfile, and one for each release that can be known.
func Units(r *deploy.Repository) (units []deploy.Unit) {
	for _, h := range load(r) {
		for _, item := range h.items("releases") {
			units = append(units, h.releaseUnits(item)...)
		}
		units = append(units, deploy.Unit{Root: deploy.Place{Path: h.path}, Name: "the helmfile " + h.path, Steps: []deploy.Step{h.step}})
	}
	return units
}

func load(r *deploy.Repository) (all []*helmfile) {
	queue := find(r)
	queued, bases := repo.PathsOf(queue), repo.Paths{}
	for ; len(queue) > 0; queue = queue[1:] {
		h := &helmfile{Repository: r, path: queue[0], state: state{dir: path.Dir(queue[0])}}
		h.add(h.path, repo.Paths{})
		for _, base := range h.files[:len(h.files)-1] {
			bases[base.path] = true
		}
		h.findChildren()
		for _, child := range h.children {
			if !queued[child] {
				queue, queued[child] = append(queue, child), true
			}
		}
		all = append(all, h)
	}
	all = slices.DeleteFunc(all, func(h *helmfile) bool { return bases[h.path] })
	relate(all)
	return all
}

// add takes a file after its bases.
func (h *helmfile) add(name string, seen repo.Paths) {
	seen[name] = true
	f := readFile(h.Repository, name)
	own := state{files: []*file{f}}
	for _, item := range own.items("bases") {
		bases := h.expand("base", path.Dir(name), item, true)
		h.isCut = h.isCut || bases == nil || len(seen) >= maxBases
		for _, base := range bases {
			if !seen[base] && len(seen) < maxBases {
				h.add(base, seen)
			}
		}
	}
	h.files = append(h.files, f)
}

func (h *helmfile) findChildren() {
	for _, item := range h.items("helmfiles") {
		h.children = append(h.children, h.expand("helmfile", h.dir, cmp.Or(item.Get("path"), item), h.failsOnMissing(nil))...)
	}
}

// relate joins those that one run loads: a parent with its children, and all of a helmfile.d.
func relate(all []*helmfile) {
	families := map[string]*[]*helmfile{}
	for _, h := range all {
		families[h.path] = &[]*helmfile{h}
	}
	join := func(a, b string) {
		if first, second := families[a], families[b]; second != nil && first != second {
			*first = append(*first, *second...)
			for _, h := range *second {
				families[h.path] = first
			}
		}
	}
	for i, h := range all {
		for _, child := range h.children {
			join(h.path, child)
		}
		if i > 0 && all[i-1].dir == h.dir && path.Base(h.dir) == "helmfile.d" {
			join(all[i-1].path, h.path)
		}
	}
	for _, h := range all {
		h.kin = *families[h.path]
	}
}

func (h *helmfile) step(b *deploy.Build) {
	for _, f := range h.files {
		b.Add(deploy.Input{Path: f.path})
		if f.isTemplate || f.isCut {
			b.Gaps = append(b.Gaps, deploy.Gap{Path: f.path, Reason: "a helmfile that is a template, or does not parse; try: helmfile template | manifest-guard -"})
		}
	}
	b.Read = slices.Concat(b.Read, h.read, h.kinPaths())
	b.Then(func(out *deploy.Output) { out.Include(&h.out) })
}

func (h *helmfile) kinPaths() (paths []string) {
	for _, other := range h.kin {
		for _, f := range other.files {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// failsOnMissing follows the missingFileHandler of a release, and else that of the state. release may be nil.
func (h *helmfile) failsOnMissing(release *document.Node) bool {
	handler := cmp.Or(release.Get("missingFileHandler"), h.last("missingFileHandler"))
	return (handler == nil && h.isWhole()) || handler.Text() == "Error"
}

// isSure is false for a node that an action decides, or prints only under a condition.
func isSure(n *document.Node) bool { return n != nil && !n.Templated && n.Branch == 0 }

func isURL(name string) bool { return strings.Contains(name, "://") || strings.Contains(name, "::") }

// expand lists the files that a path or a glob names. It is nil if they cannot be known, or if there are none.
func (h *helmfile) expand(what, dir string, item *document.Node, isNeeded bool) (files []string) {
	if item.Text() == "" || isURL(item.Text()) {
		return nil
	}
	name := repo.Join(dir, item.Text())
	if wildcard := strings.IndexAny(name, "*?["); wildcard >= 0 {
		files = repo.Filter(repo.Below(h.Files(), path.Dir(name[:wildcard])), func(file string) bool {
			matches, _ := path.Match(name, file)
			return matches
		})
	} else if file, err := repo.ResolveFile(h, name); err == nil {
		files = []string{file}
	}
	h.read = append(append(h.read, name), files...)
	if files == nil && isNeeded {
		h.missing(what, name, item)
	}
	return files
}

// missing also takes a path into someone's home folder for a fault, since no other machine has that.
func (h *helmfile) missing(what, name string, item *document.Node) {
	fault := h.Missing(what, name, deploy.At(item))
	if strings.HasPrefix(name, "/Users/") || (strings.HasPrefix(name, "/home/") && !strings.HasPrefix(name, "/home/runner/")) {
		fault.Problem, fault.Remedy, fault.Excuse = "the "+what+" is in a user's home folder", "use a path relative to the helmfile", ""
	}
	h.fail(item, fault)
}

func (h *helmfile) fail(item *document.Node, fault deploy.Fault) {
	if isSure(item) {
		h.out.Fail(fault)
	}
}

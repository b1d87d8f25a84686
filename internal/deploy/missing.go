package deploy

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// Missing is the fault of a path that leads nowhere. what is the sort of thing, such as "values file".
// It has an excuse where the path may be there for the deployer all the same.
func (r *Repository) Missing(what, name string, at Place) Fault {
	// A secret may have been pasted for a path.
	named := what
	if !names.HasToken(name) {
		named += " " + name
	}
	fault := Fault{At: at, Via: []Place{{Path: name}}, Problem: "the " + named + " does not exist", Remedy: "correct the path, or add it"}
	fault.Typo = path.Base(r.firstMissing(name))
	subject := "its " + named
	switch _, _, err := repo.Resolve(r, name); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		fault.Excuse = subject + " is " + err.Error()
	case text.ContainsAny(name, "${", "$(", "{{", "{%", "<", "%%", "@@"):
		fault.Excuse = subject + " has a placeholder"
	case repo.IsLeftOut(r, name):
		fault.Excuse = subject + " is ignored by git, or is in a submodule"
	default:
		if nearest := r.nearestPath(name); nearest != "" {
			fault.Remedy = "correct the path; " + nearest + " exists"
		}
	}
	return fault
}

// firstMissing is a path up to its first step that does not exist.
func (r *Repository) firstMissing(name string) string {
	missing := name
	for above := range repo.Ancestors(name) {
		if above == "." || len(repo.Below(r.Files(), above)) > 0 {
			break
		}
		missing = above
	}
	return missing
}

// nearestPath mends the first step of a path that is missing, or else finds the nearest path that ends like it.
func (r *Repository) nearestPath(name string) string {
	missing := r.firstMissing(name)
	dir := path.Dir(missing)
	entries := repo.Paths{}
	for _, file := range repo.Below(r.Files(), dir) {
		entry, _, _ := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
		if rest := path.Join(dir, entry) + name[len(missing):]; repo.Has(r, rest) || len(repo.Below(r.Files(), rest)) > 0 {
			entries[entry] = true
		}
	}
	if entry := names.Close(path.Base(missing), entries.Sorted()); entry != "" {
		return path.Join(dir, entry) + name[len(missing):]
	}
	return r.onlyNamesake(name)
}

// onlyNamesake is the one file of the repository that has a path's last name, or else the one folder that ends in all of it.
func (r *Repository) onlyNamesake(name string) string {
	files, folders := repo.Paths{}, repo.Paths{}
	base, whole := path.Base(name), "/"+name+"/"
	for _, file := range r.Files() {
		if path.Base(file) == base {
			files[file] = true
		}
		if above, _, isBelow := strings.Cut(file, whole); isBelow {
			folders[above+"/"+name] = true
		}
	}
	for _, found := range []repo.Paths{files, folders} {
		if len(found) == 1 {
			return found.Sorted()[0]
		}
	}
	return ""
}

package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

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

package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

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
	group := cmp.Or(map[string]string{"Kustomization": FluxKustomize, "HelmRelease": FluxHelm}[kind], FluxSource)
	return Once(r, "declarers of "+kind, func() []string {
		return repo.Filter(r.Search(group), func(file string) bool {
			if !strings.Contains(r.Text(file), kind) {
				return false
			}
			objects, _ := r.Stream(file).Objects()
			return slices.ContainsFunc(objects, func(o *Object) bool { return o.Kind() == kind })
		})
	})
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

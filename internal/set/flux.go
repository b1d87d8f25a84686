package set

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/flux"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// PostBuildPatch gives variables to the syncs that it selects.
type PostBuildPatch struct {
	flux.PostBuild
	// Targets is empty for one that selects none that is known, and so only casts doubt on which variables there are.
	Targets []value.Object
	// Owner is the name of the sync in whose patches it stands, if it does.
	Owner string
}

func isSync(o *value.Object) bool {
	return o != nil && o.Group == flux.Group && o.Kind == "Kustomization"
}

func (f *Facts) gatherFlux(field *value.Field) {
	isPatch := field.Doc.IsPatch()
	switch {
	case field.Name == flux.Switch && field.Node.Text() == flux.Off:
		f.Exempt = append(f.Exempt, exempted(field)...)
	case isPatch && field.Parent == nil:
		f.addPostBuild(field, flux.ReadPostBuild(field.Node))
	case strings.Contains(pointer(field), "/postBuild"):
		f.addPostBuild(field, flux.PostBuild{Open: field.Node.Get("op").Text() != "remove"})
	case field.IsObject() && isSync(field.Object) && field.Doc.Layer == "" && !isPatch:
		f.Syncs = append(f.Syncs, flux.ReadSync(field.Node))
	case field.Value != nil && field.Value.Documents == nil && !isPatch && strings.Contains(field.Node.Value, "spec.postBuild"):
		// A replacement of kustomize writes there.
		f.PostBuilds = append(f.PostBuilds, PostBuildPatch{PostBuild: flux.PostBuild{Open: true}})
	case field.Name == "postBuild" && field.Doc.Layer != "" && !isPatch && field.Parent.Parent != nil:
		f.PostBuilds = append(f.PostBuilds, PostBuildPatch{PostBuild: flux.ReadPostBuild(field.Parent.Parent.Node)})
	}
}

func (f *Facts) addPostBuild(field *value.Field, postBuild flux.PostBuild) {
	if postBuild.IsEmpty() {
		return
	}
	patch := PostBuildPatch{PostBuild: postBuild}
	for _, target := range field.Doc.Targets {
		if target.IsOpen() && field.Object != nil {
			target.Name = field.Object.Name
		}
		patch.Targets = append(patch.Targets, target)
	}
	if host := field.Host().Object; field.Doc.Layer != "" && isSync(host) {
		patch.Owner = host.Name
	}
	f.PostBuilds = append(f.PostBuilds, patch)
}

// exempted lists the objects that get a label or an annotation. Where that cannot be told, it is all of them.
func exempted(label *value.Field) []ID {
	if label.Doc.IsPatch() {
		return patched(label)
	}
	if label.Parent == nil || label.Parent.Parent == nil {
		return nil
	}
	switch section := label.Parent.Parent; {
	case section.Name == "metadata" && label.Object != nil:
		return []ID{NameOf(label.Object).ID}
	case section.Name == "options" && section.Parent.Type.Role == schema.Generator:
		return []ID{generatedKeys(section.Parent).ID}
	case section.Name == "generatorOptions":
		var ids []ID
		for _, generator := range section.Parent.Node.Get("configMapGenerator").Items() {
			ids = append(ids, ID{"ConfigMap", generator.Get("name").Text()})
		}
		return ids
	}
	return []ID{{Any, Any}}
}

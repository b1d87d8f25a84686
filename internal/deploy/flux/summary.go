package flux

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const (
	// group is the API group of Flux's Kustomization.
	group = "kustomize.toolkit.fluxcd.io"
	// exemption is the label or annotation that exempts an object from substitution, with the value disabled.
	exemption = group + "/substitute"
)

// summary is what one file says of Flux.
type summary struct {
	syncs   []sync
	patches []patch
	exempt  []deploy.ID
}

// sync is a Kustomization of Flux. The word keeps it apart from kustomize's.
type sync struct {
	at                  deploy.Place
	name                string
	labels, annotations map[string]string
	// path is a folder of source, and components are relative to it.
	source, path string
	components   []string
	postBuild    postBuild
}

// postBuild is where a sync's variables come from.
type postBuild struct {
	at    deploy.Place
	names []string
	from  []deploy.ID
	// open says that there may be more.
	open bool
}

// isEmpty reports whether there is no variable at all. Flux then substitutes nothing.
func (p postBuild) isEmpty() bool { return len(p.names) == 0 && len(p.from) == 0 && !p.open }

// patch gives variables to the syncs that it selects.
type patch struct {
	postBuild
	// targets is empty for one that selects none that is known, and so only leaves open which variables there are.
	targets []value.Object
	// owner is the name of the sync in whose patches it stands, if it does.
	owner string
}

// words are in every file that has something to say.
var words = []string{group, "postBuild"}

func summarise(r *deploy.Repository, path string) *summary {
	if r.IsUnknown(path) {
		return &summary{patches: []patch{{postBuild: postBuild{open: true}}}}
	}
	return deploy.Summarise(r, path, func(source string) bool { return text.ContainsAny(source, words...) }, (*summary).add)
}

func isSync(o *value.Object) bool { return o != nil && o.Group == group && o.Kind == "Kustomization" }

func (s *summary) add(f *value.Field) {
	isPatch := f.Doc.IsPatch()
	switch {
	case f.Name == exemption && f.Node.Text() == "disabled":
		s.exempt = append(s.exempt, exempted(f)...)
	case isPatch && f.Parent == nil:
		s.addPatch(f, readPostBuild(f))
	case strings.Contains(deploy.Pointer(f), "/postBuild"):
		s.addPatch(f, postBuild{at: deploy.PlaceOf(f), open: f.Node.Get("op").Text() != "remove"})
	case isPatch:
	case f.IsObject() && isSync(f.Object) && f.Doc.Layer == "":
		s.syncs = append(s.syncs, readSync(f))
	case f.Value != nil && f.Value.Documents == nil && strings.Contains(f.Node.Value, "spec.postBuild"):
		// A replacement of kustomize writes there.
		s.patches = append(s.patches, patch{postBuild: postBuild{at: deploy.PlaceOf(f), open: true}})
	case f.Name == "postBuild" && f.Doc.Layer != "" && f.Parent.Parent != nil:
		s.patches = append(s.patches, patch{postBuild: readPostBuild(f.Parent.Parent)})
	}
}

func (s *summary) addPatch(f *value.Field, variables postBuild) {
	if variables.isEmpty() {
		return
	}
	p := patch{postBuild: variables}
	for _, target := range f.Doc.Targets {
		if target.IsOpen() && f.Object != nil {
			target.Name = f.Object.Name
		}
		p.targets = append(p.targets, target)
	}
	if host := f.Host().Object; f.Doc.Layer != "" && isSync(host) {
		p.owner = host.Name
	}
	s.patches = append(s.patches, p)
}

func readSync(object *value.Field) sync {
	metadata, spec := object.Node.Get("metadata"), object.Node.Get("spec")
	return sync{
		at: deploy.PlaceOf(object), name: metadata.Get("name").Text(), labels: texts(metadata.Get("labels")), annotations: texts(metadata.Get("annotations")),
		source: spec.Get("sourceRef").Get("name").Text(), path: spec.Get("path").Text(), components: spec.Get("components").Texts(),
		postBuild: readPostBuild(object),
	}
}

// readPostBuild reads that of a Kustomization, or of a strategic patch to one.
func readPostBuild(object *value.Field) postBuild {
	p := postBuild{at: deploy.PlaceOf(object)}
	section := object.Node.Get("spec").Get("postBuild")
	for key, variable := range section.Get("substitute").Pairs() {
		p.names = append(p.names, key.Text())
		if key.IsMerge() {
			p.open = true
			p.names = slices.AppendSeq(p.names, maps.Keys(texts(variable)))
		}
	}
	for _, from := range section.Get("substituteFrom").Items() {
		p.from = append(p.from, deploy.ID{Kind: from.Get("kind").Text(), Name: from.Get("name").Text()})
	}
	return p
}

func texts(mapping *document.Node) map[string]string {
	all := map[string]string{}
	for key, entry := range mapping.Pairs() {
		all[key.Text()] = entry.Text()
	}
	return all
}

// exempted lists the objects that get a label or an annotation. Where that cannot be told, it is all of them.
func exempted(label *value.Field) []deploy.ID {
	if label.Doc.IsPatch() {
		return deploy.Patched(label)
	}
	if label.Parent == nil || label.Parent.Parent == nil {
		return nil
	}
	switch section := label.Parent.Parent; {
	case section.Name == "metadata" && label.Object != nil:
		return []deploy.ID{deploy.NameOf(label.Object).ID}
	case section.Name == "options" && section.Parent.Type.Role == schema.Generator:
		return []deploy.ID{deploy.GeneratedBy(section.Parent).ID}
	case section.Name == "generatorOptions":
		var ids []deploy.ID
		for _, generator := range section.Parent.Node.Get("configMapGenerator").Items() {
			ids = append(ids, deploy.ID{Kind: "ConfigMap", Name: generator.Get("name").Text()})
		}
		return ids
	}
	return []deploy.ID{{Kind: deploy.Any, Name: deploy.Any}}
}

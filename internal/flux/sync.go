package flux

import (
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

const (
	// Group is the API group of Flux's Kustomization.
	Group = "kustomize.toolkit.fluxcd.io"
	// Switch is the label or annotation that exempts an object, with the value Off.
	Switch = Group + "/substitute"
	// Off is that value.
	Off = "disabled"
)

// Sync is a Kustomization of Flux. The word keeps it apart from kustomize's.
type Sync struct {
	Name                string
	Labels, Annotations map[string]string
	// Path is a folder of Source, and Components are relative to it.
	Source, Path string
	Components   []string
	PostBuild    PostBuild
}

// PostBuild is where a sync's variables come from.
type PostBuild struct {
	Names []string
	From  []Provider
	// Open says that there may be more.
	Open bool
}

// Provider is a Secret or a ConfigMap whose keys are variables.
type Provider struct{ Kind, Name string }

// IsEmpty reports whether there is no variable at all. Flux then substitutes nothing.
func (p PostBuild) IsEmpty() bool { return len(p.Names) == 0 && len(p.From) == 0 && !p.Open }

// ReadSync reads a Kustomization of Flux.
func ReadSync(object *document.Node) Sync {
	metadata, spec := object.Get("metadata"), object.Get("spec")
	return Sync{
		Name: metadata.Get("name").Text(), Labels: texts(metadata.Get("labels")), Annotations: texts(metadata.Get("annotations")),
		Source: spec.Get("sourceRef").Get("name").Text(), Path: spec.Get("path").Text(), Components: spec.Get("components").Texts(),
		PostBuild: ReadPostBuild(object),
	}
}

// ReadPostBuild reads the postBuild of a Kustomization, or of a strategic patch to one.
func ReadPostBuild(object *document.Node) PostBuild {
	var p PostBuild
	postBuild := object.Get("spec").Get("postBuild")
	for key, variable := range postBuild.Get("substitute").Pairs() {
		p.Names = append(p.Names, key.Text())
		if !key.IsMerge() {
			continue
		}
		p.Open = true
		for name := range variable.Pairs() {
			p.Names = append(p.Names, name.Text())
		}
	}
	for _, from := range postBuild.Get("substituteFrom").Items() {
		p.From = append(p.From, Provider{Kind: from.Get("kind").Text(), Name: from.Get("name").Text()})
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

package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// edit is what Flux writes over the kustomization at a sync's path, or in the place of one.
func (s syncBuilder) edit(k *document.Node) *document.Node {
	if k == nil {
		k = s.madeUp()
	}
	// Flux sees to it that it is not empty.
	if k.Get("resources").IsAbsent() {
		k = k.With("resources", document.NewSequence(k))
	}
	for field, given := range map[string]string{"namespace": "targetNamespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix"} {
		if content := s.spec.Get(given); !content.IsAbsent() {
			k = k.With(field, content)
		}
	}
	k = extended(k, "patches", s.spec.Get("patches").Items())
	k = extended(k, "components", s.components())
	for _, image := range s.spec.Get("images").Items() {
		k = withImage(k, image)
	}
	return kustomize.Decoded(k)
}

func extended(k *document.Node, field string, more []*document.Node) *document.Node {
	if len(more) == 0 {
		return k
	}
	return k.With(field, document.NewSequence(more[0], slices.Concat(k.Get(field).Items(), more)...))
}

// madeUp lists the YAML files below the folder, and a subfolder's kustomization in their place.
func (s syncBuilder) madeUp() *document.Node {
	var listed []string
	for _, file := range repo.Below(s.repository.Files(), s.folder) {
		entry := ""
		if extension := path.Ext(file); extension == ".yaml" || extension == ".yml" {
			entry = file
		}
		for dir := path.Dir(file); dir != s.folder && dir != "."; dir = path.Dir(dir) {
			if s.graph.Has(dir) {
				entry = dir
			}
		}
		if entry != "" && !s.source.excludes(file) {
			listed = append(listed, entry)
		}
	}
	at := cmp.Or(s.spec.Get("path"), s.sync.Root)
	var resources []*document.Node
	for _, entry := range slices.Compact(listed) {
		resources = append(resources, document.NewString("./"+strings.TrimPrefix(entry, s.folder+"/"), at))
	}
	return extended(document.NewMapping(at), "resources", resources)
}

func (s syncBuilder) components() []*document.Node {
	return slices.DeleteFunc(slices.Clone(s.spec.Get("components").Items()), func(component *document.Node) bool {
		return s.spec.Get("ignoreMissingComponents").IsTrue() && len(repo.Below(s.repository.Files(), path.Join(s.folder, component.Text()))) == 0
	})
}

// withImage lays an entry over the kustomization's own for the same image.
func withImage(k, image *document.Node) *document.Node {
	images := slices.Clone(k.Get("images").Items())
	i := slices.IndexFunc(images, func(own *document.Node) bool { return own.Get("name").Text() == image.Get("name").Text() })
	if i < 0 {
		return extended(k, "images", []*document.Node{image})
	}
	if name := image.Get("newName"); name != nil {
		images[i] = images[i].With("newName", name)
	}
	if tag, digest := image.Get("newTag"), image.Get("digest"); tag != nil || digest != nil {
		images[i] = images[i].With("newTag", tag).With("digest", digest)
	}
	return k.With("images", k.Get("images").WithChildren(images))
}

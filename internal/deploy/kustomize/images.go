package kustomize

import (
	"regexp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// setImage applies an entry of images.
func (a *accumulation) setImage(entry *document.Node) {
	name := entry.Get("name").Text()
	pattern, err := regexp.Compile("^" + name + `(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?$`)
	selector := deploy.Selector{What: "an entry of images"}
	var others []string
	var r *resource
	change := func(image *document.Node) *document.Node {
		if !image.Is(document.Scalar) {
			return image
		}
		if err != nil || !pattern.MatchString(image.Value) {
			others = append(others, parseImage(image.Value).name)
			return image
		}
		selector.IsUsed = true
		return r.rewritten(image, parseImage(image.Value).with(entry).String(), entry)
	}
	specs, set := a.config.fieldsOf("images"), update{"apply images", scalars, change}
	for i := range a.resources {
		r = &a.resources[i]
		if r.id.kind != "CustomResourceDefinition" {
			r.set(withContainerImages(r.Root, visit{a, r, fieldSpec{path: "image"}, set}))
			a.update(r, specs, set)
		}
	}
	a.noteSelector(entry, selector, func() string {
		if nearest := names.Close(name, others); nearest != "" && !names.HasToken(nearest) {
			return "the build has " + nearest
		}
		return ""
	})
}

// withContainerImages changes the image of each item of a list named containers or initContainers, at any depth.
func withContainerImages(n *document.Node, image visit) *document.Node {
	return n.MapChildren(func(i int, child *document.Node) *document.Node {
		child = withContainerImages(child, image)
		isValue := n.Kind == document.Mapping && i%2 == 1
		if isValue && child.Kind == document.Sequence && (n.Children[i-1].Value == "containers" || n.Children[i-1].Value == "initContainers") {
			return child.MapChildren(func(_ int, container *document.Node) *document.Node {
				if container.Kind == document.Sequence {
					image.misfit(nil, container, kindNames[document.Mapping])
					return container
				}
				return image.from(container)
			})
		}
		return child
	})
}

type image struct{ name, tag, digest string }

func parseImage(reference string) (parsed image) {
	// A registry may have a port.
	afterRegistry := max(strings.IndexByte(reference, '/'), 0)
	rest, digest, _ := strings.Cut(reference[afterRegistry:], "@")
	rest, tag, _ := strings.Cut(rest, ":")
	return image{reference[:afterRegistry] + rest, tag, digest}
}

func (i image) with(entry *document.Node) image {
	if name := entry.Get("newName").Text(); name != "" {
		i.name = name
	}
	tag, digest, suffix := entry.Get("newTag").Text(), entry.Get("digest").Text(), entry.Get("tagSuffix").Text()
	if tag != "" || digest != "" {
		i.tag, i.digest = tag, digest
	} else if suffix != "" {
		i.tag, i.digest = i.tag+suffix, ""
	}
	return i
}

func (i image) String() string {
	reference := i.name
	if i.tag != "" {
		reference += ":" + i.tag
	}
	if i.digest != "" {
		reference += "@" + i.digest
	}
	return reference
}

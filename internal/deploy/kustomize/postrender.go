package kustomize

import (
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// PostRender applies a release's post-renderers to the objects that the steps before it have made.
func PostRender(renderers []*document.Node) deploy.Step {
	return func(b *deploy.Build) {
		b.Then(func(out *deploy.Output) {
			// A patch may be for an object that a gap hides.
			a := &accumulation{Output: deploy.Output{Partial: true}}
			for _, o := range out.Objects {
				a.resources = append(a.resources, newResource(o, nil))
			}
			graph := &Graph{repository: b.Repository(), byFolder: map[string]*node{}}
			for _, renderer := range renderers {
				n := graph.newNode("", ".", Decoded(renderer))
				n.link()
				a.transform(n)
			}
			out.Objects = nil
			for _, r := range a.resources {
				out.Objects = append(out.Objects, r.Object)
			}
			out.Dropped, out.Opaque = append(out.Dropped, a.Dropped...), out.Opaque || a.Opaque
		})
	}
}

package rules

import (
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// nested are the objects inside one document of a file: in a Template, in Helm values or in a string.
// No build deploys them by themselves, and whatever does is taken to deploy them together.
type nested struct {
	deploy.Output
	fields map[*document.Node]*value.Field
}

func nestedIn(top *value.Document) *nested {
	n := &nested{}
	for d := range top.All() {
		for _, f := range d.Fields {
			if f.IsObject() && !f.Unread && d.Template == nil && !d.IsPatch() && (d != top || f.Object != f.Outermost()) {
				n.Objects = append(n.Objects, deploy.NewObject(f.Node))
			}
		}
	}
	if len(n.Objects) < 2 {
		return &nested{}
	}
	n.fields = map[*document.Node]*value.Field{}
	for d := range top.All() {
		for _, f := range d.Fields {
			n.fields[f.Node] = f
		}
	}
	return n
}

func (n *nested) references() (all []deploy.Reference) {
	for _, o := range n.Objects {
		all = append(all, o.References()...)
	}
	return all
}

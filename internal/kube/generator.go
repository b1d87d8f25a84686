package kube

import (
	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/layer"
)

// Use is one way in which a kustomize generator reads a file.
type Use struct {
	// Object is the Secret or ConfigMap that the generator makes.
	Object Object
	// Key is the entry that the whole file becomes. It is empty for an envs file.
	Key string
}

// Format is how kustomize reads the file.
func (u *Use) Format() document.Format {
	if u.Key == "" {
		return document.Env
	}
	return document.Raw
}

// Fields lists the entries that the generator makes of doc, which was parsed in the use's format.
func (u *Use) Fields(doc *document.Document) []Field {
	place := ConfigEntry
	if u.Object.IsSecret() {
		place = SecretEntry
	}
	entry := func(name string, key, value *document.Node) Field {
		f := Field{
			Object: &u.Object, Path: (*Path)(nil).Key("data").Key(name), Key: key, Node: value, Name: name, Place: place,
			Expect: layer.Expect{Content: contentOf(place, u.Object.Type, name)},
		}
		f.Secret = public.hides(&f)
		return f
	}
	if u.Key != "" {
		return []Field{entry(u.Key, nil, doc.Roots[0])}
	}
	var fields []Field
	for key, value := range doc.Roots[0].Pairs() {
		f := entry(key.Value, key, value)
		// A line of a pasted key that ends in "=" is no entry, and its "name" is a secret.
		f.Unread = value.Value == "" || value.Value == "="
		fields = append(fields, f)
	}
	return fields
}

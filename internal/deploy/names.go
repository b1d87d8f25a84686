package deploy

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Any stands for a kind or a name that a patch leaves open.
const Any = ""

// ID is an object as others refer to it.
type ID struct{ Kind, Name string }

// Covers reports whether an ID that may have Any in it stands for another.
func (id ID) Covers(other ID) bool {
	return slices.Contains(other.Patterns(), id)
}

// Patterns are the IDs that cover this one.
func (id ID) Patterns() []ID { return []ID{id, {id.Kind, Any}, {Any, id.Name}, {Any, Any}} }

// Name is an ID in its place.
type Name struct {
	ID
	Namespace string
	// Kustomization is the path of the file whose generator makes the object, if the object is read from that generator's source.
	Kustomization string
}

// NameOf names an object.
func NameOf(o *value.Object) Name {
	return Name{ID: ID{o.Kind, o.Name}, Namespace: o.Namespace, Kustomization: o.Kustomization}
}

// Patched lists the objects that a field of a patch is for.
func Patched(f *value.Field) []ID {
	var ids []ID
	for _, target := range f.Doc.Targets {
		id := ID{target.Kind, target.Name}
		switch {
		case target.IsOpen() && f.Object != nil:
			id = ID{f.Object.Kind, f.Object.Name}
		case regexp.QuoteMeta(id.Name) != id.Name:
			id.Name = Any
		}
		ids = append(ids, id)
	}
	return ids
}

// Pointer is the path of a JSON patch's operation, and empty for any other field.
func Pointer(f *value.Field) string {
	if !f.Doc.IsJSONPatch() || f.Parent == nil || f.Parent.Parent != nil {
		return ""
	}
	return cmp.Or(f.Node.Get("path").Text(), "/")
}

// OwnerOf names the object that a field of a file's own document ends up in.
func OwnerOf(f *value.Field) Name {
	if f.Value != nil && f.Value.Holds == schema.Patch && f.Object.IsKustomization() {
		if documents := f.Value.Documents; len(documents) > 0 && len(documents[0].Fields) > 0 {
			f = documents[0].Fields[0]
		}
	}
	switch {
	case f.Doc.IsPatch():
		return Name{ID: Patched(f)[0]}
	case f.Type.Decoder == schema.Kustomize && f.Parent != nil && f.Parent.Parent != nil && f.Parent.Parent.Parent != nil:
		return GeneratedBy(f.Parent.Parent)
	case f.Object != nil:
		return NameOf(f.Outermost())
	}
	return Name{}
}

// GeneratedBy names the object that an item of a kustomization makes.
func GeneratedBy(generator *value.Field) Name {
	kind := "ConfigMap"
	if generator.Parent.Name == "secretGenerator" {
		kind = "Secret"
	}
	return NameOf(new(value.Generated(kind, generator.Node)))
}

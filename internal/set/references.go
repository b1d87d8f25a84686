package set

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Reference is a workload's use of a Secret or a ConfigMap.
type Reference struct {
	Name
	// Key is Any for envFrom.
	Key string
	// Via is the name of the variable or the volume.
	Via             string
	AsEnv, Optional bool
}

// ReferenceAt reads the reference whose key is a field, or for envFrom whose object's name is.
func ReferenceAt(f *value.Field) (r Reference, found bool) {
	if f.Type.Refers == schema.NoReference || f.Parent == nil || f.Node.Text() == "" {
		return r, false
	}
	source := f.Parent
	r.Key, r.AsEnv = f.Node.Text(), f.Type.Refers.IsEnv()
	switch {
	case f.Type.Refers == schema.WholeSecretEnv:
		r.Key = Any
	case !r.AsEnv && source.Parent != nil:
		source = source.Parent.Parent // past the item and its list
	}
	if source == nil {
		return r, false
	}
	r.Kind = f.Type.Refers.Kind()
	r.Optional = isOptional(source.Node)
	r.ID.Name = source.Node.Get("name").Text() + source.Node.Get("secretName").Text()
	for owner := source.Parent; owner != nil && r.Via == ""; owner = owner.Parent {
		r.Via = owner.Node.Get("name").Text()
	}
	if f.Object != nil {
		r.Namespace = f.Object.Namespace
	}
	return r, r.ID.Name != ""
}

func isOptional(source *document.Node) bool {
	optional := source.Get("optional")
	return optional != nil && (optional.Templated || optional.Type != document.Null && optional.Printed() != "false")
}

// referencePath is a JSON pointer to a reference, or to a place that holds some. One that ends in - only appends.
var referencePath = text.Pattern(`/(env|volumes)(/\d+.*)?$|ontainers(/\d+)?$|/(spec|template|values)$`)

func (f *Facts) gatherReferences(field *value.Field) {
	if r, found := ReferenceAt(field); found {
		appendTo(&f.References, r.ID, r)
	}
	switch {
	case !field.Doc.IsPatch():
	case referencePath().MatchString(pointer(field)), strings.HasPrefix(field.Node.Get("$patch").Text(), "replace"):
		f.Patched = append(f.Patched, Any)
	case field.Type.Role == schema.EnvList || field.Name == "volumes":
		for _, item := range field.Children {
			// A custom resource's list is replaced whole, and Helm values may have a mapping here.
			f.Patched = append(f.Patched, item.Node.Get("name").Text())
		}
	}
}

// Patches reports whether a patch of the set may change a reference.
func (k Knowledge) Patches(r Reference) bool {
	return slices.Contains(k.Patched, Any) || slices.Contains(k.Patched, r.Via)
}

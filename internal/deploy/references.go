package deploy

import (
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
	// Holder is the name of the variable or the volume.
	Holder          string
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
	for owner := source.Parent; owner != nil && r.Holder == ""; owner = owner.Parent {
		r.Holder = owner.Node.Get("name").Text()
	}
	if f.Object != nil {
		r.Namespace = f.Object.Namespace
	}
	return r, r.ID.Name != ""
}

func isOptional(source *document.Node) bool {
	optional := source.Get("optional")
	return optional != nil && (optional.Templated || (optional.Type != document.Null && optional.Printed() != "false"))
}

// referencePath is a JSON pointer to a reference, or to a place that holds some. One that ends in - only appends.
var referencePath = text.Pattern(`/(env|volumes)(/\d+.*)?$|ontainers(/\d+)?$|/(spec|template|values)$`)

// addPatched notes the variables and volumes that a field of a patch changes.
func (s *summary) addPatched(f *value.Field) {
	switch {
	case !f.Doc.IsPatch():
	case referencePath().MatchString(Pointer(f)), strings.HasPrefix(f.Node.Get("$patch").Text(), "replace"):
		s.patched = append(s.patched, Any)
	case f.Type.Role == schema.EnvList || f.Name == "volumes":
		for _, item := range f.Children {
			// A custom resource's list is replaced whole, and Helm values may have a mapping here.
			s.patched = append(s.patched, item.Node.Get("name").Text())
		}
	}
}

// hasReferences is the prefilter for the references to a Secret's entries as variables.
func hasReferences(source string) bool { return text.ContainsAny(source, "secretKeyRef", "secretRef") }

// references are kept apart from the summary, since few checks need them.
func (r *Repository) references(path string) []Reference {
	// A Secret may have a workload under its base64.
	keep := func(source string) bool { return hasReferences(source) || strings.Contains(source, "Secret") }
	return *Summarise(r, path, keep, func(all *[]Reference, f *value.Field) {
		if reference, found := ReferenceAt(f); found {
			*all = append(*all, reference)
		}
	})
}

package set

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/flux"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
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

// Facts are what a file tells the others. They hold no secret.
type Facts struct {
	// Chains describe the tls.crt of generated Secrets.
	Chains     map[Name]pem.Summary
	Keys       map[ID][]Keys
	References map[ID][]Reference
	Patched    []string

	Syncs      []flux.Sync
	PostBuilds []PostBuildPatch
	// Exempt are the objects that Flux is told to leave alone.
	Exempt []ID
}

// AddChain notes a generated Secret's tls.crt.
func (f *Facts) AddChain(name Name, chain pem.Summary) {
	if f.Chains == nil {
		f.Chains = map[Name]pem.Summary{}
	}
	f.Chains[name] = chain
}

func (f *Facts) addKeys(keys Keys) { appendTo(&f.Keys, keys.ID, keys) }

func appendTo[T any](lists *map[ID][]T, id ID, item T) {
	if *lists == nil {
		*lists = map[ID][]T{}
	}
	(*lists)[id] = append((*lists)[id], item)
}

// Gather adds the facts of a file's document, and of those embedded in it.
func (f *Facts) Gather(top *value.Document) {
	for d := range top.All() {
		f.gatherEnvFile(d)
		for _, field := range d.Fields {
			if field.Unread {
				continue
			}
			f.gatherKeys(field)
			f.gatherReferences(field)
			f.gatherFlux(field)
		}
	}
}

// patched lists the objects that a field of a patch is for.
func patched(f *value.Field) []ID {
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

// pointer is the path of a JSON patch's operation, and empty for any other field.
func pointer(f *value.Field) string {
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
		return Name{ID: patched(f)[0]}
	case f.Type.Decoder == schema.Kustomize && f.Parent != nil && f.Parent.Parent != nil && f.Parent.Parent.Parent != nil:
		return generatedKeys(f.Parent.Parent).Name
	case f.Object != nil:
		return NameOf(f.Outermost())
	}
	return Name{}
}

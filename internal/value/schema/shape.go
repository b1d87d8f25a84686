package schema

import "strings"

// Shape is what the API server takes in a place: which types, and in a mapping which keys.
// The zero value takes anything. A Shape is safe for concurrent use.
type Shape struct{ def *definition }

// Types is a set of JSON's types. Null is in none, since it stands for an absent field.
type Types uint8

// The types.
const (
	Strings Types = 1 << iota
	Integers
	Fractions
	Booleans
	Lists
	Mappings
)

// Builtin is the shape of a kind that is built into Kubernetes, and zero for any other.
func Builtin(apiVersion, kind string) Shape { return kubernetes.object(apiVersion, kind) }

// Known reports whether anything is known of the place.
func (s Shape) Known() bool { return s.def != nil }

// IsBuiltin reports whether the place is a mapping with one of Kubernetes' own types, as a custom resource's metadata is too.
func (s Shape) IsBuiltin() bool { return s.def != nil && s.def.builtin }

// Types are those that the place takes. They are none if it is not Known.
func (s Shape) Types() Types {
	if s.def == nil {
		return 0
	}
	return s.def.types
}

// IsQuantity reports whether the place is one of Kubernetes' own for an amount such as 500m.
func (s Shape) IsQuantity() bool { return s == scalars["quantity"] }

// Key is the shape of a mapping's entry.
func (s Shape) Key(name string) Shape {
	r := s.row()
	if field, has := r.fields[name]; has {
		return field
	}
	return r.others
}

// Item is the shape of a list's items.
func (s Shape) Item() Shape {
	if s.def == nil {
		return Shape{}
	}
	return s.def.item
}

// MergeKeys reports whether kustomize merges a list with its patch, and by which keys. A list of scalars has none.
// The caller must not change them.
func (s Shape) MergeKeys() (keys []string, merges bool) {
	if s.def == nil {
		return nil, false
	}
	return s.def.mergeKeys, s.def.merges
}

// Has reports whether a mapping has a field of that very name.
func (s Shape) Has(name string) bool {
	_, has := s.row().fields[name]
	return has
}

// IsClosed reports whether the place is a mapping that keeps only its fields.
func (s Shape) IsClosed() bool { return s.Types() == Mappings && !s.row().open }

// Drops reports whether the place is a mapping that does not keep a key.
func (s Shape) Drops(name string) bool { return s.IsClosed() && !s.Has(name) }

// IsMap reports whether the place is a mapping with no fields, and any keys.
func (s Shape) IsMap() bool { return s.row().open && len(s.row().fields) == 0 }

// Fields are the names of a mapping's fields, in order. The caller must not change them.
func (s Shape) Fields() []string { return s.row().names }

// Required are the fields without which a mapping is refused. The caller must not change them.
func (s Shape) Required() []string { return s.row().required }

// Name is Kubernetes' own name for a mapping's type, such as Container. It is empty for any other place.
func (s Shape) Name() string {
	if s.def == nil {
		return ""
	}
	dot := strings.LastIndexByte(s.def.name, '.')
	if dot < 0 || strings.Contains(s.def.name, kindSeparator) {
		return ""
	}
	return s.def.name[dot+1:]
}

var noRow = &row{}

func (s Shape) row() *row {
	if s.Types() != Mappings {
		return noRow
	}
	return s.def.row()
}

package openapi

import (
	"cmp"
	"slices"
	"strings"
)

// shape is a type of the table.
type shape struct {
	// word is a scalar's type, the name of a row, list or mapping.
	word      string
	item      *shape // of a list
	mergeKeys string
	fields    map[string]field
}

type field struct {
	*shape
	required bool
}

const (
	anything    = "any"
	intOrString = "int-or-string"
	list        = "list"
	mapping     = "mapping"
	otherKeys   = "*"
	objectMeta  = "meta.v1.ObjectMeta"
)

var untyped = field{shape: &shape{word: anything}}

// dialect is what differs between the sources.
type dialect struct {
	// keepsUnknown holds for a CRD that prunes nothing.
	keepsUnknown bool
	merges       bool
	// resolve follows a $ref. It is nil for a CRD, which has none.
	resolve func(ref string) *shape
}

func (d dialect) shapeOf(s *jsonSchema) *shape {
	switch {
	case s == nil:
		return untyped.shape
	case s.Ref != "" && d.resolve != nil:
		return d.resolve(s.Ref)
	case s.IntOrString:
		return &shape{word: intOrString}
	case slices.Contains([]string{"string", "integer", "number", "boolean"}, s.Type):
		return &shape{word: s.Type}
	case s.Type == "array":
		return d.listOf(s)
	case s.Type == "object" || (s.Type == "" && s.Properties != nil):
		return d.mappingOf(s)
	}
	return untyped.shape
}

func (d dialect) listOf(s *jsonSchema) *shape {
	d.keepsUnknown = d.keepsUnknown || s.KeepsUnknown
	l := &shape{word: list, item: d.shapeOf(s.Items)}
	if d.merges {
		l.mergeKeys = s.mergeKeys()
	}
	return l
}

func (d dialect) mappingOf(s *jsonSchema) *shape {
	m := &shape{word: mapping, fields: map[string]field{}}
	if s.Additional != nil || s.KeepsUnknown || d.keepsUnknown {
		m.fields[otherKeys] = field{shape: d.shapeOf(s.Additional)}
	}
	for name, property := range s.Properties {
		if !isWord(name) {
			m.fields[otherKeys] = untyped
			continue
		}
		// The API server fills in a default before it validates.
		isRequired := slices.Contains(s.Required, name) && (property == nil || property.Default == nil)
		m.fields[name] = field{d.shapeOf(property), isRequired}
	}
	if s.Embedded {
		m.makeObject()
	}
	return m
}

// isWord reports whether a table's notation can hold a name.
func isWord(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("=!*[{", r) })
}

// makeObject adds what every object has. A status is the controller's to write, and is left unchecked.
func (s *shape) makeObject() {
	s.fields["apiVersion"] = field{shape: &shape{word: "string"}}
	s.fields["kind"] = s.fields["apiVersion"]
	s.fields["metadata"] = field{shape: &shape{word: objectMeta}}
	s.fields["status"] = untyped
}

func (s *shape) isRow() bool { return strings.Contains(s.word, ".") }

// union takes all that a release or a later one takes. Either may be nil.
func union(a, b *shape) *shape {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.isRow() && b.isRow():
		return b // Kubernetes renames a type, and keeps its fields
	case a.word != b.word:
		return widest(a.word, b.word)
	case a.word == list:
		return &shape{word: list, item: union(a.item, b.item), mergeKeys: cmp.Or(a.mergeKeys, b.mergeKeys)}
	case a.word != mapping:
		return a
	}
	both := &shape{word: mapping, fields: map[string]field{}}
	for _, fields := range []map[string]field{a.fields, b.fields} {
		for name := range fields {
			both.fields[name] = field{union(a.entry(name), b.entry(name)), a.fields[name].required && b.fields[name].required}
		}
	}
	return both
}

func (s *shape) entry(name string) *shape {
	return cmp.Or(s.fields[name].shape, s.fields[otherKeys].shape)
}

func widest(a, b string) *shape {
	for _, wide := range [][]string{{"number", "integer"}, {intOrString, "integer", "string"}} {
		if slices.Contains(wide, a) && slices.Contains(wide, b) {
			return &shape{word: wide[0]}
		}
	}
	return untyped.shape
}

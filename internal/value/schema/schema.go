// Package schema says what each place of a manifest holds. builtin.txt has what places mean,
// and the generated tables have the names and types of all fields.
package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// AnyGroup matches every group, as a patch's target does that gives none.
const AnyGroup = "*"

// Schema is the built-in types and those of the settings. It is safe for concurrent use once all fields are added.
// The zero value has only the built-in ones.
type Schema struct {
	CRDs
	custom map[string]*node // by kind
}

// holdings are the values of "holds" in the settings. Only PEM shows whether the bytes in base64 are public.
var holdings = map[string]Traits{
	"base64":      {Decoder: CustomResource, Privacy: Secret},
	"base64-pem":  {Decoder: CustomResource, Holds: OptionalPEM},
	"base64-json": {Decoder: CustomResource, Holds: JSONFile, Privacy: Secret},
	"base64-yaml": {Decoder: CustomResource, Holds: YAML, Privacy: Secret},
	"pem":         {Holds: OptionalPEM},
	"json":        {Holds: JSONFile},
	"yaml":        {Holds: YAML},
}

// Holdings lists the values of "holds" in the settings.
func Holdings() []string { return slices.Sorted(maps.Keys(holdings)) }

// Add describes a field of a custom resource. It wins over what is built in, and over later fields.
func (s *Schema) Add(kind, path, holds string) error {
	if kind == "" || kind == "*" {
		return fmt.Errorf("the field %q needs a kind", path)
	}
	root := child(&s.custom, kind)
	place := root.reach(path)
	if place == nil || place == root {
		return fmt.Errorf(`%q is not a path such as spec.endpoints[*].ca or spec.files["ca.crt"]`, path)
	}
	traits, known := holdings[holds]
	if !known {
		return fmt.Errorf("unknown holds value %q: use %s", holds, strings.Join(Holdings(), ", "))
	}
	if place.Traits == (Traits{}) {
		place.Traits = traits
	}
	return nil
}

// Object is the type of an object. meets says whether it fulfils a condition such as type=kubernetes.io/tls.
// known is false for a kind of which nothing is known beyond what all objects have.
func (s *Schema) Object(group, kind string, meets func(name, value string) bool) (t Type, known bool) {
	t.add(s.custom[kind])
	for _, section := range builtIn().kinds[kind] {
		inGroup := group == section.group || group == AnyGroup || section.group == AnyGroup
		if inGroup && (section.name == "" || meets(section.name, section.value)) {
			t.add(section.root)
		}
	}
	known = t.Known()
	t.add(builtIn().shared[string(AnyObject)])
	return t, known
}

// Name is that of a type in builtin.txt that the code asks for.
type Name string

// The types of documents that are no objects, and of an object of any kind.
const (
	AnyYAML       Name = "@yaml"
	AnyJSON       Name = "@json"
	AnyObject     Name = "@object"
	HelmValues    Name = "@helm-values"
	Kustomization Name = "@kustomization"
)

// Type is the type with the name.
func (name Name) Type() Type {
	var t Type
	t.add(builtIn().shared[string(name)])
	return t
}

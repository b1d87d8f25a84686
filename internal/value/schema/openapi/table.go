package openapi

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"
)

// Table is the union of all that is added to it. The zero value is empty.
type Table struct {
	rows map[string]*shape
}

func (t *Table) add(name string, s *shape) {
	if t.rows == nil {
		t.rows = map[string]*shape{}
	}
	t.rows[name] = union(t.rows[name], s)
}

func objectName(group, version, kind string) string {
	return kind + "@" + strings.TrimPrefix(group+"/"+version, "/")
}

// AddKubernetes adds the types of one release's swagger.json. merges says that it is the release whose lists kustomize merges.
func (t *Table) AddKubernetes(swagger []byte, merges bool) error {
	var document struct{ Definitions map[string]*jsonSchema }
	if err := unmarshal(swagger, &document); err != nil {
		return err
	}
	d := dialect{merges: merges}
	d.resolve = func(ref string) *shape {
		switch s := document.Definitions[strings.TrimPrefix(ref, "#/definitions/")]; {
		case strings.HasSuffix(ref, ".Quantity"):
			return &shape{word: "quantity"}
		case strings.HasSuffix(ref, ".IntOrString"):
			return &shape{word: intOrString}
		case s.Properties != nil && !strings.HasSuffix(ref, ".RawExtension"):
			return &shape{word: shortName(ref)}
		case s.Type == "string":
			return &shape{word: s.Type}
		}
		return untyped.shape
	}
	for name, s := range document.Definitions {
		if s.Properties == nil {
			continue
		}
		m := d.mappingOf(s)
		t.add(shortName(name), m)
		if metadata := m.fields["metadata"]; len(s.Kinds) > 0 && metadata.shape != nil && metadata.word == objectMeta {
			m.makeObject()
			t.add(objectName(s.Kinds[0].Group, s.Kinds[0].Version, s.Kinds[0].Kind), m)
		}
	}
	return nil
}

// shortName is core.v1.Pod for io.k8s.api.core.v1.Pod.
func shortName(name string) string {
	parts := strings.Split(name, ".")
	return strings.Join(parts[max(len(parts)-3, 0):], ".")
}

// Require sets whether a field of a row is required, and reports whether the row has that field.
func (t *Table) Require(row, name string, required bool) bool {
	if t.rows[row] == nil || t.rows[row].fields[name].shape == nil {
		return false
	}
	t.rows[row].fields[name] = field{t.rows[row].fields[name].shape, required}
	return true
}

type validation struct{ OpenAPIV3Schema *jsonSchema }

type crdVersion struct {
	Name   string
	Schema validation
}

type crd struct {
	APIVersion, Kind string
	Spec             struct {
		Group    string
		Names    struct{ Kind string }
		Versions []crdVersion
		// The rest is of apiextensions.k8s.io/v1beta1.
		Version               string
		Validation            validation
		PreserveUnknownFields *bool
	}
}

// AddCRD adds each version of the CRD in one YAML or JSON document. It leaves out any other object.
func (t *Table) AddCRD(source string) error {
	data, err := kubeyaml.YAMLToJSON([]byte(source))
	if err != nil {
		return err
	}
	var c crd
	if err := unmarshal(data, &c); err != nil || c.Kind != "CustomResourceDefinition" {
		return err
	}
	d := dialect{keepsUnknown: strings.HasSuffix(c.APIVersion, "/v1beta1")}
	if c.Spec.PreserveUnknownFields != nil {
		d.keepsUnknown = *c.Spec.PreserveUnknownFields
	}
	if len(c.Spec.Versions) == 0 {
		c.Spec.Versions = []crdVersion{{Name: c.Spec.Version}}
	}
	for _, version := range c.Spec.Versions {
		root := version.Schema.OpenAPIV3Schema
		if root == nil {
			root = c.Spec.Validation.OpenAPIV3Schema
		}
		name := objectName(c.Spec.Group, version.Name, c.Spec.Names.Kind)
		if root != nil && isWord(name) {
			root.Embedded = true
			t.add(name, d.mappingOf(root))
		}
	}
	return nil
}

// String has the objects' rows, and all that they lead to.
func (t *Table) String() string {
	w := writer{table: t, lines: map[string]string{}}
	for name := range t.rows {
		if strings.Contains(name, "@") {
			w.addRow(name)
		}
	}
	return strings.Join(slices.Sorted(maps.Values(w.lines)), "")
}

type writer struct {
	table *Table
	lines map[string]string
}

func (w *writer) addRow(name string) {
	if _, isAdded := w.lines[name]; isAdded || w.table.rows[name] == nil {
		return
	}
	w.lines[name] = "" // a type may hold itself
	w.lines[name] = name + " " + w.fields(w.table.rows[name]) + "\n"
}

func (w *writer) fields(s *shape) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		f := s.fields[name]
		if f.required {
			name += "!"
		}
		fields = append(fields, name+"="+w.notation(f.shape))
	}
	return strings.Join(fields, " ")
}

func (w *writer) notation(s *shape) string {
	others := s.fields[otherKeys].shape
	switch {
	case s.word == list:
		return "[" + s.mergeKeys + "]" + w.notation(s.item)
	case s.word != mapping:
		w.addRow(s.word)
		return s.word
	case len(s.fields) == 1 && others != nil:
		return "{}" + w.notation(others)
	}
	// A CRD's types have no names. One made of the content keeps equal types in one row.
	fields := w.fields(s)
	hash := sha256.Sum256([]byte(fields))
	name := fmt.Sprintf("_%x", hash[:4])
	w.lines[name] = name + " " + fields + "\n"
	return name
}

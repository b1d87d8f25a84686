package helm

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// metadata is Chart.yaml. Templates see its fields under these names.
type metadata struct {
	APIVersion, Name, Version, AppVersion, KubeVersion, Type string
	Description, Home, Icon, Condition, Tags                 string
	Sources, Keywords                                        []string
	Maintainers                                              []maintainer
	Annotations                                              map[string]string
	Deprecated                                               bool
	Dependencies                                             []dependency
}

type maintainer struct{ Name, Email, URL string }

type dependency struct {
	Name, Version, Repository, Condition, Alias string
	Tags                                        []string
	Enabled                                     bool
	ImportValues                                []datum `json:"import-values"`
}

// key is the name under which the parent knows the dependency.
func (d dependency) key() string { return cmp.Or(d.Alias, d.Name) }

func readMetadata(at string, files Files, b *budget) (metadata, error) {
	meta := metadata{APIVersion: "v1"}
	if _, ok := files[MetadataFile]; !ok {
		return meta, fmt.Errorf("%s%s is missing", at, MetadataFile)
	}
	for _, name := range []string{MetadataFile, requirementsFile} {
		err := decodeYAML(withoutBOM(files[name]), &meta, b)
		if err != nil {
			return meta, yamlFailure(at+name, files[name], err, 0)
		}
	}
	if meta.Name == "" || strings.Contains(meta.Name, "/") {
		return meta, fmt.Errorf("%s%s has no valid name", at, MetadataFile)
	}
	for _, field := range []*string{&meta.Name, &meta.Description, &meta.Home, &meta.Icon, &meta.AppVersion, &meta.KubeVersion} {
		*field = strings.Map(onOneLine, *field)
	}
	return meta, nil
}

func onOneLine(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsPrint(r):
		return r
	}
	return -1
}

func (m metadata) isLibrary() bool { return m.Type == "library" }

// shows reports whether .Files holds a file that is no template.
func (m metadata) shows(name string) bool {
	if name == requirementsFile || name == "requirements.lock" {
		return m.APIVersion == "v1"
	}
	return !slices.Contains([]string{MetadataFile, "Chart.lock", DefaultsFile, SchemaFile}, name)
}

// asData turns structs into maps and slices into lists, which is how Helm 4 gives .Chart.
func asData(v reflect.Value) datum {
	switch v.Kind() {
	case reflect.Struct:
		fields := Values{}
		for i := range v.NumField() {
			fields[v.Type().Field(i).Name] = asData(v.Field(i))
		}
		return fields
	case reflect.Slice:
		items := make([]datum, v.Len())
		for i := range items {
			items[i] = asData(v.Index(i))
		}
		return items
	}
	return v.Interface()
}

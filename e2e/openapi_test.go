//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
)

// servedType is a schema of the server's own OpenAPI document, so that no generated object rests on the program's table.
type servedType struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	Properties           map[string]*servedType
	Required             []string
	Items                *servedType
	AdditionalProperties *servedType
}

// servedKind is one that the server creates.
type servedKind struct {
	apiVersion, kind, collection string
	*servedType
}

type servedAPI struct {
	kinds       []servedKind
	definitions map[string]*servedType
}

func (s *apiServer) api() servedAPI {
	_, body, err := s.request(http.MethodGet, "/openapi/v2", "")
	var document struct {
		Definitions map[string]*servedType
		Paths       map[string]struct {
			Post *struct {
				Kind       struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
				Parameters []struct{ Schema *servedType }
			}
		}
	}
	if err != nil || json.Unmarshal(body, &document) != nil {
		s.t.Fatalf("no OpenAPI document: %v", err)
	}
	api := servedAPI{definitions: document.Definitions}
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		post := document.Paths[path].Post
		if post == nil || strings.Contains(path, "{name}") || post.Kind.Kind == "CustomResourceDefinition" {
			continue
		}
		for _, parameter := range post.Parameters {
			if parameter.Schema != nil {
				apiVersion := strings.TrimPrefix(post.Kind.Group+"/"+post.Kind.Version, "/")
				api.kinds = append(api.kinds, servedKind{apiVersion, post.Kind.Kind, strings.Replace(path, "{namespace}", "default", 1), api.resolve(parameter.Schema)})
			}
		}
	}
	return api
}

func (api servedAPI) resolve(t *servedType) *servedType {
	if t.Ref == "" {
		return t
	}
	resolved := *api.definitions[strings.TrimPrefix(t.Ref, "#/definitions/")]
	resolved.Ref = t.Ref
	return &resolved
}

// fields leaves out what names an object, and its status and description, which the program does not check.
func (t *servedType) fields() []string {
	isObject := t.Properties["metadata"] != nil
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Properties)), func(name string) bool {
		return isObject && (name == "apiVersion" || name == "kind" || name == "status" || name == "description")
	})
}

// mapping is a part of a generated object, with its type. JSON's values are untyped.
type mapping struct {
	entries map[string]any
	*servedType
}

// generate makes a value of a type, and adds each mapping in it to made.
func (api servedAPI) generate(random *rand.Rand, t *servedType, made *[]mapping) any {
	t = api.resolve(t)
	switch {
	case t.Properties != nil:
		m := mapping{map[string]any{}, t}
		*made = append(*made, m)
		for range min(2, len(t.fields())) {
			if name := oneOf(random, t.fields()...); m.entries[name] == nil {
				m.entries[name] = api.generate(random, t.Properties[name], made)
			}
		}
		return m.entries
	case t.AdditionalProperties != nil:
		return map[string]any{"glaze": api.generate(random, t.AdditionalProperties, made)}
	case t.Items != nil:
		return []any{api.generate(random, t.Items, made)}
	}
	return t.scalar()
}

func (t *servedType) scalar() any {
	switch {
	case strings.HasSuffix(t.Ref, ".Quantity"):
		return "500m"
	case t.Format == "date-time":
		return "2026-01-02T03:04:05.000000Z"
	case t.Format == "byte":
		return "AAEC"
	}
	return map[string]any{"string": "kiln", "integer": 7, "number": 1.5, "boolean": true, "object": map[string]any{}}[t.Type]
}

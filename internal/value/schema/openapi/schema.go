// Package openapi turns Kubernetes' OpenAPI document, and CRDs, into the tables that package schema reads.
//
// A table has a sorted row for each type of mapping: its name, and then FIELD=TYPE for each field.
// An object's name is KIND@APIVERSION. A ! follows a field that is required, and the field * stands for all other keys.
//
//	any, string, integer, number, boolean, int-or-string, quantity
//	NAME       a mapping, which has a row
//	{}TYPE     a mapping with any keys
//	[]TYPE     a list
//	[A,B]TYPE  a list that kustomize merges by the keys A and B, or with . by its scalars
package openapi

import (
	"encoding/json"
	"slices"
	"strings"
)

// jsonSchema is what matters here of OpenAPI's schema object.
type jsonSchema struct {
	Ref        string `json:"$ref"`
	Type       string
	Properties map[string]*jsonSchema
	Required   []string
	Default    json.RawMessage
	Items      *jsonSchema
	Additional *jsonSchema `json:"additionalProperties"`

	IntOrString   bool     `json:"x-kubernetes-int-or-string"`
	KeepsUnknown  bool     `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded      bool     `json:"x-kubernetes-embedded-resource"`
	PatchStrategy string   `json:"x-kubernetes-patch-strategy"`
	PatchMergeKey string   `json:"x-kubernetes-patch-merge-key"`
	ListMapKeys   []string `json:"x-kubernetes-list-map-keys"`

	Kinds []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

// mergeKeys follows PatchStrategyAndKeyList of kustomize's kyaml.
func (s *jsonSchema) mergeKeys() string {
	switch {
	case !slices.Contains(strings.Split(s.PatchStrategy, ","), "merge"):
		return ""
	case s.ListMapKeys != nil:
		return strings.Join(s.ListMapKeys, ",")
	case s.PatchMergeKey != "":
		return s.PatchMergeKey
	}
	return "."
}

// unmarshal reads schemas. Where one is a boolean or a list, as additionalProperties and items may be, it is left empty, and so takes anything.
func unmarshal[T any](data []byte, to *T) error {
	err := json.Unmarshal(data, to)
	if _, isMismatch := err.(*json.UnmarshalTypeError); isMismatch { //nolint:errorlint // The package does not wrap it.
		return nil
	}
	return err
}

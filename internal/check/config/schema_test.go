package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var update = flag.Bool("update", false, "write the JSON Schema")

const schemaPath = "../../../docs/settings.schema.json"

type jsonSchema struct {
	Dialect     string                 `json:"$schema,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Enum        []json.RawMessage      `json:"enum,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	MinItems    int                    `json:"minItems,omitempty"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Others      *bool                  `json:"additionalProperties,omitempty"`
	Definitions map[string]*jsonSchema `json:"definitions,omitempty"`
}

// A key with nothing after it is null, which the program takes as empty.
func mapping() *jsonSchema {
	return &jsonSchema{Type: []string{"object", "null"}, Properties: map[string]*jsonSchema{}, Others: new(false)}
}

func describe(t reflect.Type) *jsonSchema {
	switch {
	case t == reflect.TypeFor[levels]():
		return &jsonSchema{Ref: "#/definitions/rules"}
	case t == reflect.TypeFor[holding]():
		s := &jsonSchema{}
		for _, name := range schema.Holdings() {
			s.Enum = append(s.Enum, json.RawMessage(strconv.Quote(name)))
		}
		return s
	case t.Kind() == reflect.String:
		return &jsonSchema{Type: []string{"string"}}
	case t.Kind() == reflect.Pointer:
		return &jsonSchema{Type: []string{"boolean"}}
	case t.Kind() == reflect.Slice:
		return &jsonSchema{Type: []string{"array", "null"}, Items: describe(t.Elem())}
	}
	s := mapping()
	for field := range t.Fields() {
		name := field.Tag.Get("json")
		property := describe(field.Type)
		property.Description = field.Tag.Get("help")
		s.Properties[name] = property
		if _, needed := field.Tag.Lookup("needed"); needed {
			s.Required = append(s.Required, name)
			if property.Items != nil {
				property.Type, property.MinItems = []string{"array"}, 1
			}
		}
	}
	return s
}

func settingsSchema() *jsonSchema {
	s := describe(reflect.TypeFor[layout]())
	byRule := mapping()
	severity := &jsonSchema{}
	for _, spelling := range slices.Sorted(maps.Keys(severitySpellings())) {
		severity.Enum = append(severity.Enum, json.RawMessage(spelling))
	}
	for _, rule := range rules.All() {
		byRule.Properties[rule.Name] = &jsonSchema{Ref: "#/definitions/severity", Description: rule.Summary}
	}
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", FileName
	s.Definitions = map[string]*jsonSchema{"rules": byRule, "severity": severity}
	return s
}

func TestSchemaIsThatOfTheProgram(t *testing.T) {
	want, err := json.MarshalIndent(settingsSchema(), "", "  ")
	want = append(want, '\n')
	if err == nil && *update {
		err = os.WriteFile(schemaPath, want, 0o644)
	}
	got, readErr := os.ReadFile(schemaPath)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is stale: run make docs (%v, %v)", schemaPath, err, readErr)
	}
}

func TestSchemaAndProgramAcceptTheSameFiles(t *testing.T) {
	validator, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../../docs/settings.md")
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if err != nil || example == "" {
		t.Fatal("the docs have no example: ", err)
	}
	for source, valid := range map[string]bool{
		example: true, "": true, "exclude:": true, "rules: {pem-glued: off}": true, "rules: {pem-glued: 'off'}": true,
		"[]": false, "excludes: []": false, "exclude: a": false, "rules: {pem-glue: off}": false, "rules: {pem-glued: on}": false,
		"overrides: [{rules: {}}]": false, "overrides: [{files: []}]": false, "flux: {files: []}": false,
		"charts: {render: false}": true, "charts: {render: 'no'}": false, "charts: {releases: [{values: [a]}]}": false,
		"fields: [{kind: A, path: b, holds: hex}]": false, "fields: [{path: b, holds: pem}]": false,
	} {
		asJSON, _ := yaml.YAMLToJSON([]byte(source))
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		_, parseErr := Parse(source, t.TempDir())
		if schemaErr := validator.Validate(instance); (parseErr == nil) != valid || (schemaErr == nil) != valid {
			t.Errorf("%q: the program says %v, and the schema %v", source, parseErr, schemaErr)
		}
	}
}

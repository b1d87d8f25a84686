package helm

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 300) }

// drawSchema also has keywords that Validate does not know, if isSimple is false.
func drawSchema(t *rapid.T, depth int, isSimple bool) string {
	keywords := []string{
		`"type": "string"`, `"type": ["integer", "null"]`, `"type": "object"`, `"enum": ["a", 1, null]`, `"const": true`, `"minimum": 1`, `"maximum": 1`,
		`"minLength": 2`, `"pattern": "^a"`, `"required": ["a"]`, `"additionalProperties": false`,
	}
	if depth > 0 {
		keywords = append(keywords, `"properties": {"a": S}`, `"items": S`, `"additionalProperties": S`, `"allOf": [S, S]`, `"anyOf": [S, S]`)
	}
	if depth > 0 && !isSimple {
		keywords = append(keywords, `"oneOf": [S, S]`, `"not": S`, `"patternProperties": {"b": S}`, `"prefixItems": [S]`, `"$ref": "#/$defs/word"`, `"if": S`)
	}
	nameOf := func(keyword string) string { return strings.Fields(keyword)[0] }
	schema := "{" + strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(keywords), 0, 3, nameOf).Draw(t, "keywords"), ", ") + "}"
	parts := strings.Split(schema, " S")
	for i := 1; i < len(parts); i++ {
		parts[i] = drawSchema(t, depth-1, isSimple) + parts[i]
	}
	return strings.ReplaceAll(strings.Join(parts, ""), "[S", "[{}")
}

func TestValidateAgreesWithTheLibraryOfHelm(t *testing.T) {
	samples := []string{`"a"`, `"ba"`, `0`, `1`, `1.5`, `true`, `[]`, `["a", 2]`, `{}`, `{"a": "ab"}`, `{"a": 1, "b": [null]}`}
	rapid.Check(t, func(t *rapid.T) {
		isSimple := rapid.Bool().Draw(t, "isSimple")
		source := `{"$defs": {"word": {"type": "string"}}, "properties": {"v": ` + drawSchema(t, 2, isSimple) + "}}"
		var schema datum
		compiler := jsonschema.NewCompiler()
		if json.Unmarshal([]byte(source), &schema) != nil || compiler.AddResource(SchemaFile, schema) != nil {
			t.Fatal(source)
		}
		library := compiler.MustCompile(SchemaFile)
		chart, _ := Load(chartOf("", Files{SchemaFile: source}))
		for _, sample := range samples {
			values, _ := ParseValues("", "v: "+sample)
			violation, err := chart.Validate(values), library.Validate(values)
			if (violation != nil && err == nil) || (isSimple && violation == nil && err != nil) {
				t.Fatalf("%s with %s: %v, and the library: %v", source, sample, violation, err)
			}
		}
	})
}

package probe

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
)

func parseSchema(source string) dataflow.Datum {
	var parsed dataflow.Datum
	_ = json.Unmarshal([]byte(source), &parsed) // a chart need not have one
	return parsed
}

// schemaOf is what values.schema.json says of a key, or nil.
func (p *prober) schemaOf(key dataflow.Key) dataflow.Mapping {
	found := p.resolved(p.valuesSchema())
	for _, step := range key {
		route := dataflow.Key{"properties", step}
		switch step {
		case dataflow.Item:
			route = dataflow.Key{"items"}
		case dataflow.Entry:
			route = dataflow.Key{"additionalProperties"}
		}
		next, _ := route.In(found)
		found = p.resolved(next)
	}
	return found
}

// resolved follows a few references within the schema.
func (p *prober) resolved(d dataflow.Datum) dataflow.Mapping {
	const maxReferences = 8
	found, _ := d.(dataflow.Mapping)
	for range maxReferences {
		reference, _ := found["$ref"].(string)
		pointer, isLocal := strings.CutPrefix(reference, "#/")
		if !isLocal {
			break
		}
		target, _ := dataflow.Key(strings.Split(pointer, "/")).In(p.valuesSchema())
		found, _ = target.(dataflow.Mapping)
	}
	return found
}

func typesOf(schema dataflow.Mapping) []dataflow.Datum {
	if types, isList := schema["type"].([]dataflow.Datum); isList {
		return types
	}
	return []dataflow.Datum{schema["type"]}
}

// isConstrained reports whether the schema keeps awkward text from a key.
func (p *prober) isConstrained(key dataflow.Key) bool {
	schema := p.schemaOf(key)
	takesString := schema["type"] == nil || slices.Contains(typesOf(schema), dataflow.Datum("string"))
	return schema["pattern"] != nil || schema["enum"] != nil || !takesString
}

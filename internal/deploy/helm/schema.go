package helm

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Helm's validator takes longer to start than a check of a file takes, and follows $ref to the network.
// This one knows the usual keywords, and lets pass whatever another would decide.

// Violation is a value that a chart's schema refuses.
type Violation struct {
	// Schema is the file, and Keys lead to the value from the top chart's values.
	Schema string
	Keys   []string
	// Reason continues a sentence that starts with the value, and does not quote that.
	Reason string
}

// Validate finds a value that the schema of the chart, or of a subchart that is turned on, refuses. It is nil if there is none.
func (c *Chart) Validate(overrides ...Values) (found *Violation) {
	_ = c.budget.run(func() error {
		p, values, err := c.resolve(overrides)
		if err == nil {
			found = c.validate(p.top, values, nil)
		}
		return err
	})
	return found
}

func (c *Chart) validate(in *instance, values Values, keys []string) *Violation {
	if file := c.files[in.folder.path+SchemaFile]; file != nil {
		v := validator{machine: c.machine, root: file.decoded(c.budget), unknownKeys: c.install.UnknownKeys}
		for _, d := range in.metadata.Dependencies {
			if !in.hasChild(d.key()) {
				v.unknownKeys = append(slices.Clip(v.unknownKeys), d.key())
			}
		}
		if found := v.check(v.root, values, keys); found != nil {
			found.Schema = file.path
			return found
		}
	}
	for _, child := range in.children {
		section, _ := values[child.metadata.Name].(Values)
		if found := c.validate(child, section, append(slices.Clip(keys), child.metadata.Name)); found != nil {
			return found
		}
	}
	return nil
}

// decoded is nil for a file that is no JSON.
func (f *file) decoded(b *budget) datum {
	if f.data == nil {
		b.retain(times(len(f.source), 8))
		_ = json.Unmarshal([]byte(withoutBOM(f.source)), &f.data)
	}
	return f.data
}

type validator struct {
	*machine
	root        datum
	unknownKeys []string
	depth       int
}

func (v validator) check(schema, value datum, keys []string) *Violation {
	v.depth++
	v.budget.step(callSteps)
	rules, _ := schema.(Values)
	isUnknown := len(keys) > 0 && slices.Contains(v.unknownKeys, keys[len(keys)-1])
	// An $id changes what the references below it mean.
	hasOwnBase := v.depth > 1 && rules["$id"] != nil && !strings.HasPrefix(stringOf(rules["$id"]), "#")
	switch {
	case schema == false:
		return &Violation{Keys: keys, Reason: "is not allowed"}
	case isUnknown || hasOwnBase || v.depth > maxValueDepth:
		return nil
	case rules["$ref"] != nil:
		// Up to draft 7, the keywords beside it do not count.
		return v.check(v.referred(stringOf(rules["$ref"])), value, keys)
	}
	if reason := v.checkItself(rules, value); reason != "" {
		return &Violation{Keys: keys, Reason: reason}
	}
	if found := v.checkParts(rules, value, keys); found != nil {
		return found
	}
	return v.checkAlternatives(rules, value, keys)
}

func stringOf(value datum) string {
	s, _ := value.(string)
	return s
}

// referred is nil for a schema in another file.
func (v validator) referred(reference string) datum {
	steps := strings.Split(reference, "/")
	if steps[0] != "#" {
		return nil
	}
	found, _ := valueAt(v.root, steps[1:])
	return found
}

func (v validator) checkItself(rules Values, value datum) (reason string) {
	if integer, ok := value.(int64); ok {
		value = float64(integer)
	}
	types := listOf(rules["type"])
	if name, ok := rules["type"].(string); ok {
		types = []datum{name}
	}
	if types != nil && !slices.ContainsFunc(types, func(name datum) bool { return hasType(value, name) }) {
		return "has a type that is not allowed"
	}
	choices := listOf(rules["enum"])
	v.budget.step(len(choices))
	switch value := value.(type) {
	case float64:
		least, hasLeast := rules["minimum"].(float64)
		most, hasMost := rules["maximum"].(float64)
		if (hasLeast && value < least) || (hasMost && value > most) {
			return "is out of range"
		}
	case string:
		if least, _ := rules["minLength"].(float64); float64(len([]rune(value))) < least {
			return "is too short"
		}
		if !v.mayMatch(stringOf(rules["pattern"]), value) {
			return "does not match the pattern"
		}
	}
	constant, isConstant := rules["const"]
	isEqual := func(other datum) bool { return reflect.DeepEqual(other, value) }
	if (choices != nil && !slices.ContainsFunc(choices, isEqual)) || (isConstant && !isEqual(constant)) {
		return "is not one of the allowed values"
	}
	return ""
}

func hasType(value, name datum) bool {
	switch value := value.(type) {
	case nil:
		return name == "null"
	case bool:
		return name == "boolean"
	case string:
		return name == "string"
	case float64:
		return name == "number" || (name == "integer" && value == math.Trunc(value))
	case []datum:
		return name == "array"
	}
	return name == "object"
}

func (v validator) mayMatch(expression, s string) bool {
	if expression == "" {
		return true
	}
	compiled := v.compilePattern(expression)
	v.budget.step(1 + times(compiled.size, len(s))/bytesPerStep)
	return compiled.expression == nil || compiled.expression.MatchString(s)
}

func (v validator) checkParts(rules Values, value datum, keys []string) *Violation {
	below := func(key string) []string { return append(slices.Clip(keys), key) }
	for i, item := range listOf(value) {
		if found := v.check(rules["items"], item, below(strconv.Itoa(i))); found != nil && rules["prefixItems"] == nil {
			return found
		}
	}
	values, isMap := value.(Values)
	for _, name := range listOf(rules["required"]) {
		if _, isSet := values[stringOf(name)]; isMap && !isSet && !slices.Contains(v.unknownKeys, stringOf(name)) {
			return &Violation{Keys: below(stringOf(name)), Reason: "is required but not set"}
		}
	}
	properties, _ := rules["properties"].(Values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		schema, isDeclared := properties[name]
		if !isDeclared && rules["patternProperties"] == nil {
			schema = rules["additionalProperties"]
		}
		if found := v.check(schema, values[name], below(name)); found != nil {
			return found
		}
	}
	return nil
}

func (v validator) checkAlternatives(rules Values, value datum, keys []string) *Violation {
	for _, schema := range listOf(rules["allOf"]) {
		if found := v.check(schema, value, keys); found != nil {
			return found
		}
	}
	passes := func(schema datum) bool { return v.check(schema, value, keys) == nil }
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if schemas := listOf(rules[keyword]); schemas != nil && !slices.ContainsFunc(schemas, passes) {
			return &Violation{Keys: keys, Reason: "does not match any of the allowed schemas"}
		}
	}
	return nil
}

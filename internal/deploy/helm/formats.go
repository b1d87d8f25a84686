package helm

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// formats are Helm's functions for YAML, JSON and TOML.
func (m *machine) formats() template.FuncMap {
	fromYAML := func(source string, into datum) error { return decodeYAML(source, into, m.budget) }
	fromJSON := func(source string, into datum) error { return json.Unmarshal([]byte(source), into) }
	fromTOML := func(source string, into datum) error {
		payForTOML(source, m.budget)
		return toml.Unmarshal([]byte(source), into)
	}
	return template.FuncMap{
		"toYaml": orEmpty(m.toYAML), "mustToYaml": m.toYAML, "toYamlPretty": orEmpty(toPrettyYAML),
		"toJson": orEmpty(toJSON), "mustToJson": toJSON,
		"toToml": toTOMLOrError, "mustToToml": toTOML, "fromToml": decodingMap(fromTOML),
		"fromYaml": m.decodingOnce(decodingMap(fromYAML)), "fromYamlArray": decodingList(fromYAML),
		"fromJson": decodingMap(fromJSON), "fromJsonArray": decodingList(fromJSON),
	}
}

func orEmpty(encode func(datum) (string, error)) func(datum) string {
	return func(value datum) string {
		encoded, _ := encode(value)
		return encoded
	}
}

// toYAML takes the two steps of Helm's. The second is slow, and is given the same by most renders of a chart.
func (m *machine) toYAML(value datum) (string, error) {
	asJSON, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("error marshaling into JSON: %w", err)
	}
	encoded, isKnown := m.encoded.results[string(asJSON)]
	if !isKnown {
		asYAML, err := yaml.JSONToYAML(asJSON)
		if err != nil {
			return "", err
		}
		encoded = strings.TrimSuffix(string(asYAML), "\n")
		m.encoded.add(string(asJSON), encoded)
	}
	return encoded, nil
}

// decodingOnce gives copies, since a template may change them.
func (m *machine) decodingOnce(decode func(string) Values) func(string) Values {
	return func(source string) Values {
		values, isKnown := m.decoded.results[source]
		if !isKnown {
			values = decode(source)
			if values == nil || hasAlias(source) {
				return values
			}
			m.decoded.add(source, values)
		}
		return unshared(values, m.budget).(Values)
	}
}

// recent has what a function has made of the latest texts.
type recent[T datum] struct {
	results map[string]T
	bytes   int
}

const maxRecentBytes = mebibyte

func (r *recent[T]) add(source string, result T) {
	if r.results == nil || r.bytes > maxRecentBytes {
		*r = recent[T]{results: map[string]T{}}
	}
	r.results[source] = result
	r.bytes += itemBytes + len(source)
}

func toPrettyYAML(value datum) (string, error) {
	var encoded strings.Builder
	encoder := yamlv3.NewEncoder(&encoded)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return strings.TrimSuffix(encoded.String(), "\n"), err
}

func toJSON(value datum) (string, error) {
	encoded, err := json.Marshal(value)
	return string(encoded), err
}

// decodingMap gives an error as the key Error, as Helm does.
func decodingMap(decode func(string, datum) error) func(string) Values {
	return func(source string) Values {
		values := Values{}
		if err := decode(source, &values); err != nil {
			values["Error"] = err.Error()
		}
		return values
	}
}

// decodingList gives an error as the only item, as Helm does.
func decodingList(decode func(string, datum) error) func(string) []datum {
	return func(source string) []datum {
		items := []datum{}
		if err := decode(source, &items); err != nil {
			return []datum{err.Error()}
		}
		return items
	}
}

func toTOML(value datum) (string, error) {
	var encoded strings.Builder
	err := toml.NewEncoder(&encoded).Encode(value)
	return encoded.String(), err
}

// toTOMLOrError prints the error, as Helm does.
func toTOMLOrError(value datum) string {
	encoded, err := toTOML(value)
	if err != nil {
		return err.Error()
	}
	return encoded
}

// payForTOML allows for the decoder, which keeps the whole path of each key, and so takes the square of a line's depth.
func payForTOML(source string, b *budget) {
	depth := 1 + strings.Count(source, "{")
	for line := range strings.Lines(source) {
		depth = max(depth, strings.Count(line, ".")+strings.Count(line, "["))
	}
	b.allowValueDepth(depth / 10)
	b.allocate(times(depth+strings.Count(source, "="), depth*itemBytes))
	payForDecoding(source, b)
}

package helm

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// datum is anything that a template can hold.
type datum = any

// Values is a tree of values, with the types that JSON decodes to.
type Values = map[string]datum

// ParseValues reads a values file as helm does: numbers are float64, and later documents override earlier ones.
func ParseValues(file, source string) (Values, error) {
	var values Values
	b := &budget{}
	err := b.run(func() (err error) {
		b.allowFile(int64(len(source)))
		values, err = parseValues(file, source, b)
		return err
	})
	return values, err
}

func parseValues(file, source string, b *budget) (Values, error) {
	values := Values{}
	linesBefore := 0
	for _, document := range splitDocuments(withoutBOM(source)) {
		var next Values
		err := decodeYAML(document, &next, b)
		if err != nil {
			return nil, yamlFailure(file, source, err, linesBefore)
		}
		linesBefore += strings.Count(document, "\n")
		b.weigh(next, nil)
		values = override(values, next, b)
	}
	return values, nil
}

// splitDocuments cuts before each line that starts with three dashes. As in Helm, the last line gets a line break.
func splitDocuments(source string) []string {
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	var documents []string
	start := 0
	for at := range text.Occurrences(source, "\n---") {
		documents = append(documents, source[start:at+1])
		start = at + 1
	}
	return append(documents, source[start:])
}

var lineOfError = text.Pattern(`yaml: line (\d+):`)

// yamlFailure keeps only the line of a decoder's error, since the rest may quote a value.
func yamlFailure(file, source string, err error, linesBefore int) *Failure {
	if match := lineOfError().FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		return syntaxFailure(file, source, linesBefore+line, "it is not valid YAML")
	}
	return syntaxFailure(file, source, linesBefore+1, "it is not the YAML mapping that Helm expects")
}

// override lays one values file over another. It changes neither.
func override(base, over Values, b *budget) Values {
	if len(base) == 0 && over != nil {
		return over
	}
	merged := cloneValues(base, b)
	for key, value := range over {
		below, wasMap := base[key].(Values)
		above, isMap := value.(Values)
		if wasMap && isMap {
			value = override(below, above, b)
		}
		merged[key] = value
	}
	return merged
}

// cloneValues copies the top level. The result is never nil.
func cloneValues(values Values, b *budget) Values {
	b.step(callSteps + len(values))
	b.allocate(len(values) * bytesPerStep)
	if values == nil {
		return Values{}
	}
	return maps.Clone(values)
}

// unshared copies all maps and lists, so that no two places hold the same one.
func unshared(value datum, b *budget) datum {
	switch value := value.(type) {
	case Values:
		copied := cloneValues(value, b)
		for key, item := range value {
			copied[key] = unshared(item, b)
		}
		return copied
	case []datum:
		b.allocateItems(len(value))
		copied := make([]datum, len(value))
		for i, item := range value {
			copied[i] = unshared(item, b)
		}
		return copied
	case table:
		return table(unshared(Values(value), b).(Values))
	case fileSet:
		return maps.Clone(value)
	case map[string]string:
		return maps.Clone(value)
	case []string:
		return slices.Clone(value)
	}
	return value
}

// valueAt follows keys through maps.
func valueAt(value datum, keys []string) (found datum, ok bool) {
	for _, key := range keys {
		values, _ := asValues(value)
		value, ok = values[key]
		if !ok {
			return nil, false
		}
	}
	return value, true
}

// With has a value at the end of some keys, of which those of a list are indexes. It copies what it changes, and adds no key.
func With(values Values, keys []string, value datum) Values {
	return edited(values, keys, func(within Values, key string) { within[key] = value }).(Values)
}

// Without is With for a key that goes.
func Without(values Values, keys []string) Values {
	return edited(values, keys, func(within Values, key string) { delete(within, key) }).(Values)
}

func edited(value datum, keys []string, edit func(within Values, key string)) datum {
	if items, isList := value.([]datum); isList {
		index, err := strconv.Atoi(keys[0])
		if err != nil || index < 0 || index >= len(items) || len(keys) == 1 {
			return value
		}
		items = slices.Clone(items)
		items[index] = edited(items[index], keys[1:], edit)
		return items
	}
	values, _ := value.(Values)
	if _, isSet := values[keys[0]]; !isSet {
		return value
	}
	values = maps.Clone(values)
	if len(keys) == 1 {
		edit(values, keys[0])
	} else {
		values[keys[0]] = edited(values[keys[0]], keys[1:], edit)
	}
	return values
}

func asValues(value datum) (Values, bool) {
	if named, ok := value.(table); ok {
		return named, true
	}
	values, ok := value.(Values)
	return values, ok
}

// identity tells one map from another with the same content.
type identity unsafe.Pointer

func identityOf(values Values) identity { return identity(reflect.ValueOf(values).UnsafePointer()) }

func listOf(value datum) []datum {
	items, _ := value.([]datum)
	return items
}

package dataflow

import (
	"slices"
	"strings"
)

// Setting gives a key a value.
type Setting struct {
	Key   Key
	Value Datum
}

// Settings are values to lay over a chart's defaults. No key holds another. A list that they reach into has one item.
type Settings []Setting

// With gives a key a value, in place of any that is at, above or under it.
func (s Settings) With(key Key, value Datum) Settings {
	return append(s.Without(key), Setting{key, value})
}

// Without leaves a key to its default.
func (s Settings) Without(key Key) Settings {
	return slices.DeleteFunc(slices.Clone(s), func(old Setting) bool { return old.Key.Holds(key) || key.Holds(old.Key) })
}

func (s Settings) hasKeysOf(other Settings) bool {
	return slices.EqualFunc(s, other, func(a, b Setting) bool { return slices.Equal(a.Key, b.Key) })
}

// Values are the settings as a values file has them.
func (s Settings) Values() Mapping {
	values := Mapping{}
	for _, setting := range s {
		put(values, setting.Key, setting.Value)
	}
	return values
}

func put(into Datum, key Key, value Datum) Datum {
	if len(key) == 0 {
		return value
	}
	if key[0] == Item {
		list, _ := into.([]Datum)
		if len(list) == 0 {
			list = []Datum{nil}
		}
		list[0] = put(list[0], key[1:], value)
		return list
	}
	mapping, isMapping := into.(Mapping)
	if !isMapping {
		mapping = Mapping{}
	}
	mapping[key[0]] = put(mapping[key[0]], key[1:], value)
	return mapping
}

// over is what a template finds under a key. Of a collection that the settings reach into, it has only their part.
func (s Settings) over(defaults Mapping, key Key) Datum {
	var under Datum
	for _, setting := range s {
		switch {
		case setting.Key.Holds(key):
			d, _ := key[len(setting.Key):].In(setting.Value)
			return d
		case key.Holds(setting.Key):
			under = put(under, setting.Key[len(key):], setting.Value)
		}
	}
	if under == nil {
		under, _ = key.In(defaults)
	}
	return under
}

// Filler is the text of a key that only has to have some.
const Filler = "probe"

var switchWords = []string{"enabled", "enable", "create"}

// filled is the setting that makes a key true, with the type of its default.
func filled(key Key, given Datum) Setting {
	switch given.(type) {
	case bool:
		return Setting{key, true}
	case float64:
		return Setting{key, 1.0}
	case Mapping:
		return Setting{key.Child(Entry), Filler}
	case []Datum:
		return Setting{key.Child(Item), Filler}
	}
	if given == nil && slices.Contains(switchWords, strings.ToLower(key.Last())) {
		return Setting{key, true}
	}
	return Setting{key, Filler}
}

// emptied is the value that makes a key false. Helm merges mappings, so only null empties one.
func emptied(given Datum) Datum {
	switch given.(type) {
	case bool:
		return false
	case float64:
		return 0.0
	case string:
		return ""
	case []Datum:
		return []Datum{}
	}
	return nil
}

package helm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// tomlWriter lays TOML out as Helm's encoder does, for the types that values have.
type tomlWriter struct {
	strings.Builder
	budget *budget
	// isUnsure says that it met something else.
	isUnsure bool
}

func (m *machine) toTOML(value datum) string {
	values, isMap := asValues(value)
	w := tomlWriter{budget: m.budget, isUnsure: !isMap}
	w.table(values, nil)
	if w.isUnsure {
		m.markCall(Stubbed)
	}
	return w.String()
}

// table writes the plain keys, and then the tables.
func (w *tomlWriter) table(values Values, path []string) {
	plain, nested := tomlKeys(values)
	for _, key := range plain {
		w.line(len(path), tomlKey(key)+" = "+w.inline(values[key]))
	}
	for _, key := range nested {
		below := append(slices.Clip(path), tomlKey(key))
		if inner, isMap := asValues(values[key]); isMap {
			w.header("[%s]", below, len(path) == 0)
			w.table(inner, below)
			continue
		}
		for _, item := range values[key].([]datum) {
			inner, _ := asValues(item)
			w.header("[[%s]]", below, true)
			w.table(inner, below)
		}
	}
}

func (w *tomlWriter) header(format string, path []string, isSetOff bool) {
	if isSetOff && w.Len() > 0 {
		w.WriteByte('\n')
	}
	w.line(len(path)-1, fmt.Sprintf(format, strings.Join(path, ".")))
}

func (w *tomlWriter) line(depth int, content string) {
	w.budget.allowText(w.Len() + len(content))
	w.WriteString(strings.Repeat("  ", depth) + content + "\n")
}

func (w *tomlWriter) inline(value datum) string {
	var items []string
	switch value := value.(type) {
	case string:
		return tomlString(value)
	case bool, int, int64:
		return fmt.Sprint(value)
	case float64:
		number := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(number, ".e") {
			number += ".0"
		}
		return number
	case []datum:
		for _, item := range value {
			items = append(items, w.inline(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case Values:
		plain, nested := tomlKeys(value)
		for _, key := range append(plain, nested...) {
			items = append(items, tomlKey(key)+" = "+w.inline(value[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	w.isUnsure = true
	return `""`
}

// tomlKeys sorts the keys that are not null into those of plain values and those of tables or lists of tables.
func tomlKeys(values Values) (plain, nested []string) {
	isPlain := func(value datum) bool {
		_, isMap := asValues(value)
		return !isMap
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items, _ := values[key].([]datum)
		switch {
		case values[key] == nil:
		case !isPlain(values[key]) || len(items) > 0 && !slices.ContainsFunc(items, isPlain):
			nested = append(nested, key)
		default:
			plain = append(plain, key)
		}
	}
	return plain, nested
}

func tomlKey(key string) string {
	if key != "" && text.Alphanumeric(key, "_-") {
		return key
	}
	return tomlString(key)
}

func tomlString(s string) string {
	const named, names = "\"\\\b\t\n\f\r", `"\btnfr`
	quoted := []byte{'"'}
	for _, c := range []byte(s) {
		at := strings.IndexByte(named, c)
		switch {
		case at >= 0:
			quoted = append(quoted, '\\', names[at])
		case c < ' ' || c == 0x7f:
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

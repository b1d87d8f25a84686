package dataflow

import (
	"slices"
	"strings"
)

// Datum is a Helm value, in the form that text/template takes: a mapping, a list, a scalar or nil.
type Datum = any

// Mapping is a Datum with keys.
type Mapping = map[string]Datum

// Key is a path under .Values.
type Key []string

// The steps that a range takes. Entry is also the name under which a mapping is given its new entry.
const (
	Entry = "PROBE"
	Item  = "[]"
)

// String spells the key as auth.password, env.* or users[].password.
func (k Key) String() string {
	var out strings.Builder
	for i, step := range k {
		if i > 0 && step != Item {
			out.WriteByte('.')
		}
		if step == Entry {
			step = "*"
		}
		out.WriteString(step)
	}
	return out.String()
}

// Child is the key one step further.
func (k Key) Child(step string) Key { return append(slices.Clip(k), step) }

// Parent is the key without its last step.
func (k Key) Parent() Key { return k[:max(len(k)-1, 0)] }

// Last is the last step, and empty for .Values itself.
func (k Key) Last() string {
	if len(k) == 0 {
		return ""
	}
	return k[len(k)-1]
}

// IsElement reports whether the last step is that of a range.
func (k Key) IsElement() bool { return k.Last() == Entry || k.Last() == Item }

// HasElement reports whether some step is that of a range.
func (k Key) HasElement() bool { return slices.Contains(k, Entry) || slices.Contains(k, Item) }

// Holds reports whether other is k, or under it.
func (k Key) Holds(other Key) bool { return len(k) <= len(other) && slices.Equal(k, other[:len(k)]) }

// In is what values have under the key. It does not enter lists.
func (k Key) In(values Datum) (d Datum, found bool) {
	for _, step := range k {
		mapping, _ := values.(Mapping)
		values, found = mapping[step]
		if !found {
			return nil, false
		}
	}
	return values, true
}

// IsEmpty reports whether a template's if takes d for false.
func IsEmpty(d Datum) bool {
	switch d := d.(type) {
	case Mapping:
		return len(d) == 0
	case []Datum:
		return len(d) == 0
	}
	return d == nil || d == false || d == "" || d == 0.0
}

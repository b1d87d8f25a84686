package helm

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// SetStep is one part of a key of --set: a name, or if that is empty an index.
type SetStep struct {
	Name  string
	Index int
}

// maxSetIndex is Helm's.
const maxSetIndex = 65536

var (
	setStep   = text.Pattern(`^(?:\.((?:\\.|[^\\.\[=,])+)|\[(\d{1,5})\])`)
	setEscape = text.Pattern(`\\(.)`)
	errSetKey = errors.New("a parameter name is not valid for --set")
)

// ParseSetKey reads a key such as env[0].name, in which a backslash escapes a dot.
func ParseSetKey(key string) (steps []SetStep, err error) {
	for rest := "." + key; rest != ""; {
		match := setStep().FindStringSubmatch(rest)
		if match == nil || len(steps) == maxValueDepth {
			return nil, errSetKey
		}
		index, _ := strconv.Atoi(match[2])
		if index > maxSetIndex {
			return nil, errSetKey
		}
		steps = append(steps, SetStep{setEscape().ReplaceAllString(match[1], "$1"), index})
		rest = rest[len(match[0]):]
	}
	return steps, nil
}

// withSet has a value at the end of some steps. It copies what it changes.
func withSet(within datum, steps []SetStep, value datum, b *budget) datum {
	if len(steps) == 0 {
		return value
	}
	step := steps[0]
	if step.Name != "" {
		known, _ := within.(Values)
		values := cloneValues(known, b)
		values[step.Name] = withSet(values[step.Name], steps[1:], value, b)
		return values
	}
	known, _ := within.([]datum)
	b.allocateItems(len(known) + step.Index)
	items := slices.Concat(known, make([]datum, max(step.Index+1-len(known), 0)))
	items[step.Index] = withSet(items[step.Index], steps[1:], value, b)
	return items
}

// setValue types a scalar that is no string as --set does, which knows no fractions and no yes or no.
func setValue(n *document.Node) datum {
	if n.Kind == document.Sequence {
		items := make([]datum, len(n.Children))
		for i, item := range n.Children {
			items[i] = setValue(item)
		}
		return items
	}
	if n.Kind != document.Scalar || n.Type == document.String || IsUnknown(n) {
		return dataOf(n)
	}
	switch strings.ToLower(n.Value) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	number, err := strconv.ParseInt(n.Value, 10, 64)
	if err != nil || (n.Value[0] == '0' && n.Value != "0") {
		return n.Value
	}
	return number
}

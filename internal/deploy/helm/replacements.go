package helm

import (
	"fmt"
	"text/template/parse"
)

// Replacement is a call of default that has put its fallback in the place of false, 0 or an empty string.
type Replacement struct {
	Origin
	Given, Fallback datum
	// IsLiteral says that the template spells the fallback out.
	IsLiteral bool
}

// Replacements lists them in the order of the calls.
func (r *Rendered) Replacements() []Replacement { return r.replacements }

func (m *machine) noteReplacement(given, fallback datum) {
	isScalar := func(value datum) bool {
		switch value.(type) {
		case bool, string, int, int64, float64:
			return true
		}
		return false
	}
	if !isScalar(given) || !isScalar(fallback) || fmt.Sprint(given) == fmt.Sprint(fallback) || m.isHidden || m.control|m.gapOfCall(m.call) != 0 {
		return
	}
	isLiteral := false
	if words := m.call.words(); len(words) > 1 {
		kind := words[1].Type()
		isLiteral = kind == parse.NodeString || kind == parse.NodeNumber || kind == parse.NodeBool
	}
	m.replacements = append(m.replacements, Replacement{m.here(), given, fallback, isLiteral})
}

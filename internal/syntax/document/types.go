package document

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Spelling is how a scalar has to be written for YAML to give it the type that was meant.
type Spelling uint8

// A Quoted scalar is a string, and a Bare one a number, true or false.
const (
	AsBefore Spelling = iota
	Quoted
	Bare
)

// Intent is what an edit is to make of a scalar.
type Intent struct {
	Value    string
	Spelling Spelling
	IsKey    bool
}

func (i Intent) typeOf(n *Node) Type {
	if i.Spelling == Bare && (i.Value == "true" || i.Value == "false") {
		return Boolean
	}
	return [...]Type{AsBefore: n.Type, Quoted: String, Bare: Number}[i.Spelling]
}

// Respell makes the edit that gives a scalar another type.
func Respell(n *Node, to Intent) text.Edit {
	if to.Spelling == Quoted {
		return text.Edit{Span: n.Span, Text: doubleQuoted(to.Value)}
	}
	return text.Edit{Span: n.Span, Text: to.Value}
}

// IsOldBoolean reports whether a scalar is a boolean in YAML 1.1 only, as yes is. kustomize reads 1.2.
func (n *Node) IsOldBoolean() bool { return n.Type == Boolean && n.plain().ShortTag() == "!!str" }

func (n *Node) plain() *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Value} }

// Printed is what a Helm template prints for a scalar of its values, where every number is a float.
func (n *Node) Printed() string {
	var number float64
	var truth bool
	switch {
	case n.Type == Number && n.plain().Decode(&number) == nil:
		return fmt.Sprint(number)
	case n.Type == Boolean && n.plain().Decode(&truth) == nil:
		return strconv.FormatBool(truth)
	}
	return n.Value
}

// AsKey is the string that kubectl makes of a key.
func (n *Node) AsKey() string {
	var mapping map[string]int
	if (n.Type == Number || n.Type == Boolean) && kubeyaml.Unmarshal([]byte(n.Value+": 0"), &mapping) == nil {
		for key := range mapping {
			return key
		}
	}
	return n.Value
}

// Kustomized is the text that kustomize writes for a string, which differs for a plain date.
func (n *Node) Kustomized() string {
	var moment time.Time
	mayBeDate := n.Style == Plain && n.Type == String && !n.tagged && text.Is(n.Value, len("2006"), "-")
	if mayBeDate && n.plain().ShortTag() == "!!timestamp" && n.plain().Decode(&moment) == nil {
		return moment.Format(time.RFC3339Nano)
	}
	return n.Value
}

// IsWhole reports whether a node is a number with no fraction. JSON does not tell 1.0 from 1.
func (n *Node) IsWhole() bool {
	var number float64
	return n.Type == Number && n.plain().Decode(&number) == nil && number == math.Trunc(number)
}

// IsTrue reports whether a node, which may be nil, is the boolean true.
func (n *Node) IsTrue() bool { return n != nil && n.Type == Boolean && n.Printed() == "true" }

package layer

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// OpensAsJSON reports whether s starts with a brace or a bracket.
func OpensAsJSON(s string) bool { return text.Is(s, text.Skip(s, 0, text.Spaces), "{[") }

// ParseJSON reads s if it is exactly one JSON value.
func ParseJSON(s string) *document.Document {
	if doc, err := document.Parse(s, document.JSON); err == nil && len(doc.Roots) == 1 {
		return doc
	}
	return nil
}

func (v *Value) readJSON() bool {
	if OpensAsJSON(v.Text) {
		v.JSON = ParseJSON(v.Text)
	}
	return v.JSON != nil
}

// authPlace says how far a node is from a Docker config's auths.REGISTRY.auth.
type authPlace uint8

const (
	elsewhere authPlace = iota
	atTop
	inAuths
	inRegistry
	atAuth
)

func (v *Value) authPlace() authPlace {
	// The older .dockercfg has its registries at the top.
	if v.Expect.Content == DockerConfig && v.JSON.Roots[0].Get("auths") == nil {
		return inAuths
	}
	return atTop
}

func (p authPlace) under(key string) authPlace {
	if p == atTop && key == "auths" || p == inAuths || p == inRegistry && key == "auth" {
		return p + 1
	}
	return elsewhere
}

// holdStrings adds the JSON strings that have a layer or a known meaning.
func (v *Value) holdStrings(n *document.Node, place authPlace, depth int, eager bool) error {
	for _, item := range n.Items() {
		if err := v.holdStrings(item, elsewhere, depth, eager); err != nil {
			return err
		}
	}
	for key, value := range n.Pairs() {
		if err := v.holdStrings(value, place.under(key.Value), depth, eager); err != nil {
			return err
		}
	}
	if n.Kind != document.Scalar || n.Type != document.String {
		return nil
	}
	inner := &Value{Text: n.Value, Outer: v, Via: JSONLayer, token: n}
	if place == atAuth {
		inner.Expect.Decoder = Docker
	}
	err := inner.unwrap(depth+1, eager)
	if inner.Base64 != nil || inner.PEM != nil || len(inner.Inner) > 0 {
		v.Inner = append(v.Inner, inner)
	}
	return err
}

// JSONStrings finds the string tokens, with their quotes, in text that need not be valid JSON.
func JSONStrings(s string) []text.Span {
	var tokens []text.Span
	for at := 0; at < len(s); at++ {
		if s[at] != '"' {
			continue
		}
		start := at
		for at++; at < len(s) && s[at] != '"'; at++ {
			if s[at] == '\\' {
				at++
			}
		}
		tokens = append(tokens, text.Span{Start: start, End: min(at+1, len(s))})
	}
	return tokens
}

// BrokenStrings finds each run of white space with a raw line break inside a JSON string.
// It also returns s parsed with those runs as spaces, or nil if s has other faults too.
func BrokenStrings(s string) (gaps []text.Span, mended *document.Document) {
	if !OpensAsJSON(s) || !strings.ContainsAny(s, text.Breaks) {
		return nil, nil
	}
	var spaces []text.Edit
	for _, token := range JSONStrings(s) {
		for at := text.LineEnd(s[:token.End], token.Start); at < token.End; at = text.LineEnd(s[:token.End], at) {
			gap := text.Span{Start: text.SkipBack(s, at, text.Blanks), End: text.Skip(s, at, text.Spaces)}
			gaps, spaces = append(gaps, gap), append(spaces, text.Edit{Span: gap, Text: strings.Repeat(" ", gap.Len())})
			at = gap.End
		}
	}
	if len(gaps) == 0 {
		return nil, nil
	}
	return gaps, ParseJSON(text.Apply(s, spaces))
}

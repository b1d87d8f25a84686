package document

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// parseJSON lets encoding/json judge the syntax, and then only has to find the tokens.
func parseJSON(source string) (*Document, *SyntaxError) {
	if err := checkJSON(source); err != nil {
		return nil, err
	}
	r := jsonReader{doc: &Document{Source: source, Format: JSON}}
	for r.skip(); r.at < len(source); r.skip() {
		r.doc.Roots = append(r.doc.Roots, r.value())
	}
	return r.doc, nil
}

// discard takes any JSON value and keeps nothing.
type discard struct{}

func (discard) UnmarshalJSON([]byte) error { return nil }

func checkJSON(source string) *SyntaxError {
	decoder := json.NewDecoder(strings.NewReader(source))
	for {
		start := int(decoder.InputOffset())
		err := decoder.Decode(&discard{})
		end := int(decoder.InputOffset())
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return &SyntaxError{Offset: text.SkipBack(source, len(source), text.Spaces), Reason: "unexpected end of input"}
		case err != nil:
			return jsonError(source, start)
		case end < len(source) && !text.Is(source, end-1, `}]"`) && !text.Is(source, end, text.Spaces):
			return &SyntaxError{Offset: end, Reason: "unexpected character after a value"}
		}
	}
}

// jsonError describes the fault in the value at start, without the character that encoding/json quotes.
func jsonError(source string, start int) *SyntaxError {
	// Unlike a Decoder, Unmarshal gives an exact offset.
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(source[start:]), &discard{}), &syntax) {
		return &SyntaxError{Offset: start, Reason: "it is not JSON"}
	}
	at := start + max(int(syntax.Offset)-1, 0)
	message := syntax.Error()
	if text.Is(source, at, "}]") && text.Is(source, text.SkipBack(source, at, text.Spaces)-1, ",") {
		return &SyntaxError{Offset: at, Reason: "a comma comes before a closing bracket"}
	}
	for _, context := range []string{
		"after object key:value pair", "after object key", "after array element",
		"in string literal", "in string escape code", "exceeded max depth",
	} {
		if strings.HasSuffix(message, context) {
			return &SyntaxError{Offset: at, Reason: "unexpected character " + context}
		}
	}
	return &SyntaxError{Offset: at, Reason: "unexpected character"}
}

type jsonReader struct {
	doc *Document
	at  int
}

func (r *jsonReader) skip() { r.at = text.Skip(r.doc.Source, r.at, text.Spaces+",:") }

func (r *jsonReader) value() *Node {
	source := r.doc.Source
	n := &Node{Span: text.Span{Start: r.at, End: r.at}, inFlow: true}
	switch first := source[r.at]; first {
	case '{', '[':
		n.Kind = Sequence
		if first == '{' {
			n.Kind = Mapping
		}
		r.at++
		for r.skip(); !text.Is(source, r.at, "}]"); r.skip() {
			n.Children = append(n.Children, r.value())
		}
		r.at++
		return n
	case '"':
		r.at = quotedEnd(source, r.at)
		n.Style = DoubleQuoted
		n.Value, _ = UnquoteJSON(source[n.Span.Start:r.at])
	default:
		r.at = text.Skip(source, r.at, "0123456789+-.Etruefalsn")
		n.Value = source[n.Span.Start:r.at]
		switch first {
		case 'n':
			n.Type = Null
		case 't', 'f':
			n.Type = Boolean
		default:
			n.Type = Number
		}
	}
	n.Span.End = r.at
	r.doc.Scalars = append(r.doc.Scalars, n)
	return n
}

// UnquoteJSON decodes one JSON string token.
func UnquoteJSON(token string) (value string, ok bool) {
	if !strings.Contains(token, `\`) {
		return token[1 : len(token)-1], true
	}
	err := json.Unmarshal([]byte(token), &value)
	return value, err == nil
}

package document

import (
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// parseYAML gives the library only the line breaks of the unread spans, so that its lines and columns stay right.
func parseYAML(source string, format Format, unread []text.Span) (*Document, *SyntaxError) {
	input := withoutLines(source, unread)
	if err := checkCharacters(input); err != nil {
		return nil, err
	}
	b := builder{
		doc:     &Document{Source: source, Format: format, Unread: unread},
		cursor:  newCursor(source),
		anchors: map[*yaml.Node]*Node{},
	}
	decoder := yaml.NewDecoder(strings.NewReader(terminated(input, format)))
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return b.doc, nil
		} else if err != nil {
			return nil, yamlError(source, err)
		}
		b.doc.Roots = append(b.doc.Roots, b.build(root.Content[0], -1, false))
		if b.err != nil {
			return nil, b.err
		}
	}
}

// terminated ends the last line as kubectl does, so a block at the end of a file keeps its newline.
func terminated(source string, format Format) string {
	if format == Embedded || text.Is(source, len(source)-1, text.Breaks) {
		return source
	}
	return source + "\n"
}

// builder turns the library's tree, which has only starting lines and columns, into one with byte ranges.
type builder struct {
	doc     *Document
	cursor  cursor
	anchors map[*yaml.Node]*Node
	err     *SyntaxError
}

func (b *builder) build(from *yaml.Node, indent int, inFlow bool) *Node {
	at := b.cursor.seek(from.Line, from.Column)
	n := &Node{Span: text.Span{Start: at, End: at}, indent: int32(indent), inFlow: inFlow}
	if from.Anchor != "" {
		n.Anchored = true
		b.anchors[from] = n
	}
	switch from.Kind {
	case yaml.AliasNode:
		n.Kind, n.target = Alias, b.anchors[from.Alias]
		n.Span.End += len("*") + len(from.Value)
		b.doc.aliases = append(b.doc.aliases, n)
	case yaml.ScalarNode:
		b.scalar(n, from)
	default:
		b.collection(n, from)
	}
	return n
}

func (b *builder) collection(n *Node, from *yaml.Node) {
	n.Kind = Sequence
	if from.Kind == yaml.MappingNode {
		n.Kind = Mapping
	}
	indent := int(n.indent)
	inFlow := n.inFlow || from.Style&yaml.FlowStyle != 0
	if !inFlow {
		indent = b.blockIndent(n, from)
	}
	n.Children = make([]*Node, len(from.Content))
	for i, child := range from.Content {
		n.Children[i] = b.build(child, indent, inFlow)
		from.Content[i] = nil // lets a large document's two trees share their memory
	}
}

// blockIndent is the column of a block collection's entries. The library's column is that of its anchor.
func (b *builder) blockIndent(n *Node, from *yaml.Node) int {
	source := b.doc.Source
	at := skipProperties(source, n.Span.Start)
	explicitKey := text.Is(source, at, "?") && spaceOrEnd(source, at+1)
	if n.Kind == Mapping && !explicitKey && len(from.Content) > 0 {
		return from.Content[0].Column - 1
	}
	column := 0
	for at-column > 0 && text.Is(source, at-column-1, " \t-?:") {
		column++
	}
	return column
}

func (b *builder) scalar(n *Node, from *yaml.Node) {
	n.Value = from.Value
	n.Style = styleOf(from.Style)
	n.tagged = from.Style&yaml.TaggedStyle != 0
	n.Type = typeOf(from)
	n.Templated = !slices.Contains(standardTags, from.Tag)
	b.doc.Scalars = append(b.doc.Scalars, n)
	if !findRange(b.doc.Source, n) && b.err == nil {
		b.err = &SyntaxError{Offset: n.Span.Start, Reason: "it is unclear where a value ends"}
	}
	if from.Tag == "!!binary" {
		decoded, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil && b.err == nil {
			b.err = &SyntaxError{Offset: n.Span.Start, Reason: "a !!binary value is not base64"}
		}
		n.Value, n.binary = string(decoded), true
	}
}

func styleOf(style yaml.Style) Style {
	switch {
	case style&yaml.DoubleQuotedStyle != 0:
		return DoubleQuoted
	case style&yaml.SingleQuotedStyle != 0:
		return SingleQuoted
	case style&yaml.LiteralStyle != 0:
		return Literal
	case style&yaml.FoldedStyle != 0:
		return Folded
	}
	return Plain
}

func typeOf(n *yaml.Node) Type {
	switch n.ShortTag() {
	case "!!null":
		return Null
	case "!!int", "!!float":
		return Number
	case "!!bool":
		return Boolean
	}
	if n.Style == 0 {
		// Kubernetes reads YAML 1.1, which has more booleans than the library's 1.2.
		switch n.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return Boolean
		}
	}
	return String
}

// standardTags are those of scalars. Any other has another tool fill the value in.
var standardTags = []string{"!", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!binary", "!!merge"}

// Package document reads YAML, JSON and kustomize's source files into trees whose scalars
// know their exact bytes, and rewrites one scalar without serialising anything else.
package document

import (
	"iter"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Format is the syntax of a document.
type Format uint8

// The formats. A Raw document is one value: the whole file.
const (
	// YAML is read as kubectl reads a file, which ends the last line if need be.
	YAML Format = iota
	// Embedded is YAML in a string, whose last line is left as it is.
	Embedded
	JSON
	Raw
	Env
)

// IsYAML reports whether the format is YAML, in a file or in a string.
func (f Format) IsYAML() bool { return f == YAML || f == Embedded }

// Document is one parsed part of a file. All its spans refer to Source.
type Document struct {
	Source  string
	Format  Format
	Roots   []*Node // several only for JSON values in a row, or YAML after "..."
	Scalars []*Node // keys and values, in source order

	// Unread are the schemas of a CRD, which are half of all bytes in real repositories and hold no value.
	Unread []text.Span

	aliases  []*Node
	decoded  *decoded // found on first use
	branches [][]int  // found on first use
}

// Kind tells what a node is.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	Mapping
	Sequence
	Alias
)

// Type is what kubectl makes of a scalar.
type Type uint8

// The types of scalar.
const (
	String Type = iota
	Null
	Number
	Boolean
)

// Style is how a scalar is written.
type Style uint8

// The styles of scalar. Verbatim text, as in a certificate file, has no syntax at all.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Literal
	Folded
	Verbatim
)

// Node is a scalar, a collection or an alias.
type Node struct {
	Kind     Kind
	Type     Type
	Style    Style
	Anchored bool
	// Templated marks a node whose text, or whose place in the tree, another tool decides:
	// a Go template, or whatever gives a meaning to a tag such as !vault.
	Templated bool

	inFlow bool
	binary bool
	tagged bool
	indent int32 // of the enclosing block collection; -1 at the top
	// Branch numbers the arm of a template's if, with or range that holds the node; 0 outside any.
	Branch int32

	Value string
	// Span leaves out an anchor, a tag and the line break after a block. A collection has only a start.
	Span text.Span
	// Lead is the number of bytes before Span that hold a scalar's anchor and tag.
	Lead     int32
	Children []*Node // a mapping's keys and values alternate
	target   *Node
	// Origin is set once a build has read the node.
	Origin *Origin
}

// SyntaxError says why a document does not parse. It never quotes the document.
type SyntaxError struct {
	Offset int
	Reason string
	// Advice mends the usual cause of such an error, where the text shows one.
	Advice string
}

func (e *SyntaxError) Error() string { return e.Reason }

// Parse reads source in the given format.
func Parse(source string, format Format) (*Document, *SyntaxError) {
	return parse(source, format, readYAML)
}

// yamlReader reads YAML but for the lines of some spans.
type yamlReader func(source string, format Format, unread []text.Span) (*Document, *SyntaxError)

// readYAML gives the library only what the quick reader declines.
func readYAML(source string, format Format, unread []text.Span) (*Document, *SyntaxError) {
	if doc := readQuickly(source, format, unread); doc != nil && checkCharacters(source) == nil {
		return doc, nil
	}
	return parseYAML(source, format, unread)
}

func parse(source string, format Format, read yamlReader) (*Document, *SyntaxError) {
	switch {
	case format == Raw:
		return parseRaw(source), nil
	case len(source) > maxNodes && CountNodes(source) > maxNodes:
		return nil, ErrTooLarge
	case format == JSON:
		return parseJSON(source)
	case format == Env:
		return parseEnv(source), nil
	default:
		return parseManifest(source, format, read)
	}
}

// parseManifest reads one part of a stream. As in kubectl, text that opens with a brace is
// tried as JSON first, because YAML parsers reject \/ and surrogate pairs.
func parseManifest(source string, format Format, read yamlReader) (*Document, *SyntaxError) {
	if text.Is(source, text.Skip(source, 0, text.Spaces), "{") {
		if doc, err := parseJSON(source); err == nil {
			return doc, nil
		}
	}
	if doc := parseAroundSchemas(source, format, read); doc != nil {
		return doc, nil
	}
	return read(source, format, nil)
}

// IsBlock reports whether the scalar has a | or > header.
func (n *Node) IsBlock() bool { return n.Style == Literal || n.Style == Folded }

// IsBinary reports whether the scalar is tagged !!binary, so that its value is not what the source spells.
func (n *Node) IsBinary() bool { return n.binary }

// IsMerge reports whether the node is the key "<<".
func (n *Node) IsMerge() bool { return n.Kind == Scalar && n.Style == Plain && n.Value == "<<" }

// Resolved is the node that an alias stands for, and any other node itself.
func (n *Node) Resolved() *Node {
	if n != nil && n.Kind == Alias {
		return n.target
	}
	return n
}

// Text is the value of a scalar, and empty for nil, null, a collection or templated text.
func (n *Node) Text() string {
	n = n.Resolved()
	if n == nil || n.Type == Null || n.Templated {
		return ""
	}
	return n.Value
}

// Items are the elements of a sequence, and nil for anything else.
func (n *Node) Items() []*Node {
	n = n.Resolved()
	if n == nil || n.Kind != Sequence {
		return nil
	}
	return n.Children
}

// Texts are the Text of each of Items.
func (n *Node) Texts() []string {
	texts := make([]string, len(n.Items()))
	for i, item := range n.Items() {
		texts[i] = item.Text()
	}
	return texts
}

// Pairs yields a mapping's own keys and values, and nothing for anything else.
func (n *Node) Pairs() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		mapping := n.Resolved()
		if mapping == nil || mapping.Kind != Mapping {
			return
		}
		for i := 0; i+1 < len(mapping.Children); i += 2 {
			if !yield(mapping.Children[i], mapping.Children[i+1]) {
				return
			}
		}
	}
}

// maxMerges bounds the mappings that one lookup visits, since merges can form bombs and cycles.
const maxMerges = 32

// Get is the value of a key, through aliases and merges, or nil. The last of two equal keys wins.
func (n *Node) Get(name string) *Node {
	budget := maxMerges
	return n.get(name, &budget).Resolved()
}

func (n *Node) get(name string, budget *int) *Node {
	var found, merged *Node
	for key, value := range n.Pairs() {
		if key.IsMerge() {
			merged = value
		} else if key.Text() == name {
			found = value
		}
	}
	if found != nil || merged == nil {
		return found
	}
	for _, from := range merged.MergeSources() {
		*budget--
		if *budget < 0 {
			return nil
		}
		found = from.get(name, budget)
		if found != nil {
			return found
		}
	}
	return nil
}

// MergeSources are the mappings that the value of a "<<" key brings in.
func (n *Node) MergeSources() []*Node {
	if n.Kind == Sequence {
		return n.Children
	}
	return []*Node{n}
}

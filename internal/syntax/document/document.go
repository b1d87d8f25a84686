// Package document reads YAML, JSON and kustomize's source files into trees whose scalars
// know their exact bytes, and rewrites one scalar without serialising anything else.
package document

import (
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

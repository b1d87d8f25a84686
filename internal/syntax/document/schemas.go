package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const schemaKey = "openAPIV3Schema"

// parseAroundSchemas reads a CRD without those of its schemas that are well formed. It is nil for any other text,
// and wherever leaving them out might change what is read.
func parseAroundSchemas(source string, format Format, read yamlReader) *Document {
	if !strings.Contains(source, "\nkind: CustomResourceDefinition") {
		return nil
	}
	keys, bodies := findSchemas(source)
	if len(keys) == 0 {
		return nil
	}
	doc, err := read(source, format, bodies)
	if err != nil {
		return nil
	}
	// The word may have been a line of a string.
	for _, key := range keys {
		_, isKey := slices.BinarySearchFunc(doc.Scalars, key, func(n *Node, at int) int { return cmp.Compare(n.Span.Start, at) })
		if !isKey {
			return nil
		}
	}
	return doc
}

// findSchemas gives the offset of each schema's key, and the lines that are indented under it.
func findSchemas(source string) (keys []int, bodies []text.Span) {
	done := 0
	for at := range text.Occurrences(source, schemaKey+":") {
		lineStart := text.SkipBack(source, at, " ")
		start := text.Skip(source, at+len(schemaKey+":"), "\r")
		if at < done || !text.StartsLine(source, lineStart) || !text.Is(source, start, "\n") {
			continue
		}
		done = start + 1
		for line := range strings.Lines(source[done:]) {
			indent := text.Skip(line, 0, " ")
			if indent <= at-lineStart && !text.EndsLine(line, indent) {
				break
			}
			done += len(line)
		}
		body := text.Span{Start: start + 1, End: done}
		if lines := body.Of(source); countsLinesPlainly(lines) && checkCharacters(lines) == nil && isWellFormed(lines) {
			keys = append(keys, at)
			bodies = append(bodies, body)
		}
	}
	return keys, bodies
}

// countsLinesPlainly reports whether YAML finds a line break in s only where there is an LF.
func countsLinesPlainly(s string) bool {
	return strings.Count(s, "\r") == strings.Count(s, "\r\n") && !text.ContainsAny(s, "\u0085", "\u2028", "\u2029")
}

// withoutLines empties the lines of the spans.
func withoutLines(source string, spans []text.Span) string {
	if len(spans) == 0 {
		return source
	}
	cuts := make([]text.Edit, len(spans))
	for i, span := range spans {
		cuts[i] = text.Edit{Span: span, Text: strings.Repeat("\n", strings.Count(span.Of(source), "\n"))}
	}
	return text.Apply(source, cuts)
}

package document

import (
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// cursor turns the library's lines and columns into offsets. Nodes come in source order,
// so it only moves forward within a line and a long line is read once.
type cursor struct {
	source       string
	line, column int
	lineStart    int
	at           int
}

func newCursor(source string) cursor { return cursor{source: source, line: 1, column: 1} }

func (c *cursor) seek(line, column int) int {
	if line < c.line {
		*c = newCursor(c.source)
	}
	for c.line < line && c.at < len(c.source) {
		c.at = lineEnd(c.source, c.at)
		c.at += breakLen(c.source, c.at)
		c.line, c.column, c.lineStart = c.line+1, 1, c.at
	}
	if column < c.column {
		c.at, c.column = c.lineStart, 1
	}
	for ; c.column < column && c.at < len(c.source); c.column++ {
		_, size := utf8.DecodeRuneInString(c.source[c.at:])
		c.at += size
	}
	return c.at
}

// breakLen is the length of the line break at offset at, or 0. YAML 1.1 also breaks at NEL, LS and PS.
func breakLen(s string, at int) int {
	if at >= len(s) {
		return 0
	}
	switch rest := s[at:]; rest[0] {
	case '\n':
		return 1
	case '\r':
		if strings.HasPrefix(rest, "\r\n") {
			return 2
		}
		return 1
	case 0xc2:
		if strings.HasPrefix(rest, "\u0085") {
			return 2
		}
	case 0xe2:
		if strings.HasPrefix(rest, "\u2028") || strings.HasPrefix(rest, "\u2029") {
			return 3
		}
	}
	return 0
}

func lineEnd(s string, at int) int {
	for ; at < len(s); at++ {
		if c := s[at]; (c <= '\r' || c >= 0xc2) && breakLen(s, at) > 0 {
			break
		}
	}
	return at
}

func spaceOrEnd(s string, at int) bool {
	return at >= len(s) || text.Is(s, at, text.Blanks) || breakLen(s, at) > 0
}

// skipSpace passes blanks and line breaks, and counts the breaks.
func skipSpace(s string, at int) (end, breaks int) {
	for {
		at = text.Skip(s, at, text.Blanks)
		n := breakLen(s, at)
		if n == 0 {
			return at, breaks
		}
		at, breaks = at+n, breaks+1
	}
}

// skipProperties passes a node's anchor and tag, where the library says that the node starts.
func skipProperties(s string, at int) int {
	for text.Is(s, at, "&!") {
		anchor := s[at] == '&'
		for at++; !spaceOrEnd(s, at) && (!anchor || isAnchorByte(s[at])); {
			at++
		}
		for at, _ = skipSpace(s, at); text.Is(s, at, "#"); {
			at, _ = skipSpace(s, lineEnd(s, at))
		}
	}
	return at
}

func isAnchorByte(c byte) bool {
	return text.IsDigit(c) || text.IsLetter(c) || c == '-' || c == '_'
}

// findRange sets the span of a scalar from its start, and reports whether the source bears it out.
func findRange(source string, n *Node) bool {
	from := n.Span.Start
	if n.Style == Plain && n.Value == "" {
		// The properties of an empty scalar end at the last of their words, before any next node.
		for at := from; (n.Anchored || n.Templated) && text.Is(source, at, "&!"); at = text.Skip(source, at, text.Blanks) {
			for !spaceOrEnd(source, at) && (!n.inFlow || !text.Is(source, at, ",]}")) {
				at++
			}
			n.Span = text.Span{Start: at, End: at}
			n.Lead = int32(at - from)
		}
		return true
	}
	start := skipProperties(source, from)
	end := -1
	switch {
	case n.Style == Plain:
		end = plainEnd(source, start, n.Value)
	case n.IsBlock():
		if text.Is(source, start, "|>") {
			end = readBlock(source, start, int(n.indent)).end
		}
	case text.Is(source, start, `"'`):
		end = quotedEnd(source, start)
	}
	if end < 0 {
		return false
	}
	n.Span = text.Span{Start: start, End: end}
	n.Lead = int32(start - from)
	return true
}

// plainEnd follows the value through the source: folding changes only white space.
func plainEnd(source string, at int, value string) int {
	if strings.HasPrefix(source[at:], value) {
		return at + len(value)
	}
	for i := 0; i < len(value); i, at = i+1, at+1 {
		i, _ = skipSpace(value, i)
		at, _ = skipSpace(source, at)
		if i == len(value) || at == len(source) || source[at] != value[i] {
			return -1
		}
	}
	return at
}

func quotedEnd(source string, start int) int {
	quote := source[start]
	for at := start + 1; at < len(source); at++ {
		switch c := source[at]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && text.Is(source, at+1, "'"):
			at++
		case c == quote:
			return at + 1
		}
	}
	return -1
}

// block is the layout of a | or > scalar.
type block struct {
	indicators text.Span // such as "|-" or ">2+"
	headerEnd  int       // after the header's comment, if it has one
	indent     int       // of the content; 0 when there is none
	end        int       // of the last line with content, before its line break
}

func readBlock(source string, start, parentIndent int) block {
	b := block{indicators: text.Span{Start: start, End: text.Skip(source, start+1, "+-123456789")}}
	b.headerEnd = lineEnd(source, b.indicators.End)
	b.end = b.indicators.End
	indent := 0
	if i := strings.IndexAny(b.indicators.Of(source), "123456789"); i >= 0 {
		indent = max(parentIndent, 0) + int(source[start+i]-'0')
	}
	deepest := max(parentIndent+1, 1)
	for at := b.headerEnd; at < len(source); {
		lineStart := at + breakLen(source, at)
		first := text.Skip(source, lineStart, " ")
		at = lineEnd(source, first)
		spaces, blank := first-lineStart, first == at
		if indent == 0 {
			// The first line with text sets the indentation, unless a blank line before it is deeper.
			deepest = max(deepest, spaces)
			if blank {
				continue
			}
			indent = deepest
		}
		if !blank && spaces < indent {
			break
		}
		if !blank || spaces > indent {
			b.end, b.indent = at, indent
		}
	}
	return b
}

// Header is the span of a block scalar's indicators.
func (d *Document) Header(n *Node) text.Span {
	return text.Span{Start: n.Span.Start, End: text.Skip(d.Source, n.Span.Start+1, "+-123456789")}
}

// Content is the span of a scalar without its quotes or its header line.
func (d *Document) Content(n *Node) text.Span {
	switch n.Style {
	case SingleQuoted, DoubleQuoted:
		return text.Span{Start: n.Span.Start + 1, End: n.Span.End - 1}
	case Literal, Folded:
		return text.Span{Start: min(lineEnd(d.Source, n.Span.Start), n.Span.End), End: n.Span.End}
	default:
		return n.Span
	}
}

// Comments are the spans from each # that opens a comment to the end of its line.
// In a Raw document they are LooseComments.
func (d *Document) Comments() []text.Span {
	if d.Format == Raw {
		return LooseComments(d.Source)
	}
	var comments []text.Span
	scalars, done := d.Scalars, 0
	for at := range text.Occurrences(d.Source, "#") {
		for len(scalars) > 0 && scalars[0].Span.End <= at {
			scalars = scalars[1:]
		}
		if at < done || text.Covers(d.Unread, at) {
			continue
		}
		if len(scalars) > 0 && scalars[0].Span.Start <= at {
			if content := d.Content(scalars[0]); content.Start <= at {
				done = content.End
				continue
			}
		}
		done = lineEnd(d.Source, at)
		comments = append(comments, text.Span{Start: at, End: done})
	}
	return comments
}

// LooseComments are what look like comments in text that could not be parsed.
func LooseComments(source string) []text.Span {
	var comments []text.Span
	done := 0
	for at := range text.Occurrences(source, "#") {
		if at >= done && (at == 0 || text.Is(source, at-1, text.Spaces)) {
			done = text.LineEnd(source, at)
			comments = append(comments, text.Span{Start: at, End: done})
		}
	}
	return comments
}

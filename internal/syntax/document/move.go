package document

import (
	"errors"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Move takes some entries in a row from one mapping to another.
type Move struct {
	From *Node
	Keys []*Node
	// To is a mapping or, for one that has no entries yet, the key with nothing after it.
	To *Node
	// Under is a new key of To that is to hold the entries. It may be empty.
	Under string
}

var (
	errNotLines  = errors.New("only keys on their own lines can be moved, and not into or out of braces")
	errLastEntry = errors.New("moving it would leave an empty key behind")
)

// indentStep is how far a key's first entry is indented past it.
const indentStep = 2

// Move makes the edit that moves the lines of the entries, with the comments above and among them.
func (d *Document) Move(m Move) (text.Edit, error) {
	source, after := d.Source, m.after()
	first := m.Keys[0]
	lineStart := text.SkipBack(source, first.Span.Start, " ")
	switch {
	case !d.Format.IsYAML() || first.inFlow || after == nil || after.inFlow || lineStart == 0 || !text.StartsLine(source, lineStart):
		return text.Edit{}, errNotLines
	case m.To != m.From && 2*len(m.Keys) == len(m.From.Children):
		return text.Edit{}, errLastEntry
	}
	// The lines are taken with the break before each, so that the last line of the text needs none.
	lines := text.Span{Start: d.entryStart(first), End: d.entryEnd(m.Keys[len(m.Keys)-1])}
	indent, heading := int(after.indent), ""
	if m.To.Kind == Scalar {
		indent += indentStep
	}
	if m.Under != "" {
		heading = d.lineEnding(lines.Start) + strings.Repeat(" ", indent) + m.Under + ":"
		indent += indentStep
	}
	moved := heading + reindented(lines.Of(source), indent-int(first.indent))
	at := d.entryEnd(after)
	// An edit that starts at a word can be spliced into a block scalar around the document.
	start := text.Skip(source, text.LineStart(source, text.SkipBack(source, min(at, lines.Start), text.Spaces)), text.Blanks)
	if at <= lines.Start {
		return text.Replace(start, lines.End, source[start:at]+moved+source[at:lines.Start]), nil
	}
	at = max(at, lines.End)
	return text.Replace(start, at, source[start:lines.Start]+source[lines.End:at]+moved), nil
}

// after is the key whose entry the moved ones are to follow: the one that they were in, or else the last. It is nil for {}.
func (m Move) after() *Node {
	if m.To.Kind == Scalar {
		return m.To
	}
	var last *Node
	for key, value := range m.To.Pairs() {
		last = key
		if key == m.Keys[len(m.Keys)-1] || pathTo(value, m.From) != nil {
			break
		}
	}
	return last
}

// pathTo lists the nodes from n down to another, and is nil if that is not in n. It follows no alias.
func pathTo(n, other *Node) []*Node {
	if n == other {
		return []*Node{n}
	}
	for _, child := range n.Children {
		if rest := pathTo(child, other); rest != nil {
			return append([]*Node{n}, rest...)
		}
	}
	return nil
}

// entryStart is the line break before a key and the comments that stand right above it.
func (d *Document) entryStart(key *Node) int {
	comment := strings.Repeat(" ", int(key.indent)) + "#"
	for at := key.Span.Start; ; {
		at = text.LineStart(d.Source, at)
		at -= len(d.lineEnding(at))
		above := text.LineStart(d.Source, at)
		if above == 0 || !strings.HasPrefix(d.Source[above:], comment) {
			return at
		}
	}
}

// entryEnd is the end of the last line of a key's value, or of a comment that is indented under the key.
func (d *Document) entryEnd(key *Node) int {
	source := d.Source
	end := text.LineEnd(source, key.Span.End)
	for at := text.Skip(source, end, text.Spaces); at < len(source); at = text.Skip(source, text.LineEnd(source, at), text.Spaces) {
		indent := at - text.LineStart(source, at)
		isItem := source[at] == '-' && spaceOrEnd(source, at+1)
		if indent > int(key.indent) || (indent == int(key.indent) && (isItem || text.Is(source, at, "]}"))) {
			end = text.LineEnd(source, at)
		} else if source[at] != '#' {
			break
		}
	}
	return end
}

// reindented shifts each line after a break by some columns, as far as it has spaces to give.
func reindented(lines string, columns int) string {
	var edits []text.Edit
	for at := 1; at < len(lines); at++ {
		if text.StartsLine(lines, at) && !text.EndsLine(lines, at) {
			cut := min(max(-columns, 0), text.Skip(lines, at, " ")-at)
			edits = append(edits, text.Replace(at, at+cut, strings.Repeat(" ", max(columns, 0))))
		}
	}
	return text.Apply(lines, edits)
}

func (m Move) takes(key *Node) bool { return slices.Contains(m.Keys, key) }

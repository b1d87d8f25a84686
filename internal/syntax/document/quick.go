package document

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// quickReader reads the plain block YAML that nearly all manifests are, several times faster than the library.
// It declines whatever it is unsure of, and so every error. Its tests hold it to the library.
type quickReader struct {
	doc    *Document
	source string
	// at is the next byte to read, and column that of the content of its line. column is -1 at the end.
	at, column int
	unread     []text.Span
	declined   bool
	depth      int
	anchors    map[string]*Node

	nodes []Node  // those that are yet to be used
	open  []*Node // the children of the collections that are being read
}

const (
	maxQuickDepth = 100
	// maxQuickKey is under YAML's limit for a key with no ? before it.
	maxQuickKey = 1000
)

// readQuickly gives nil for a text that it leaves to the library.
func readQuickly(source string, format Format, unread []text.Span) *Document {
	if text.ContainsAny(source, "\r", "\u0085", "\u2028", "\u2029", text.BOM) {
		return nil
	}
	r := quickReader{doc: &Document{Source: source, Format: format, Unread: unread}, source: source, unread: unread}
	r.seekContent(0)
	if r.column >= 0 {
		r.doc.Roots = []*Node{r.collection(-1)}
	}
	if r.declined || r.column >= 0 {
		return nil
	}
	return r.doc
}

// decline also ends the text, so that every loop ends.
func (r *quickReader) decline() *Node {
	r.declined, r.at, r.column = true, len(r.source), -1
	return &Node{}
}

func (r *quickReader) peek(ahead int) byte {
	if r.at+ahead < len(r.source) {
		return r.source[r.at+ahead]
	}
	return '\n'
}

func isBlankOrBreak(c byte) bool { return c == ' ' || c == '\n' }

func (r *quickReader) skipBlanks() {
	for r.peek(0) == ' ' {
		r.at++
	}
}

func (r *quickReader) lineEnd() int {
	if n := strings.IndexByte(r.source[r.at:], '\n'); n >= 0 {
		return r.at + n
	}
	return len(r.source)
}

// seekContent goes from the start of a line to the first that has more than a comment.
func (r *quickReader) seekContent(start int) {
	for r.column = -1; start < len(r.source) && !r.declined; start = r.lineEnd() + 1 {
		if len(r.unread) > 0 && r.unread[0].Start == start {
			start, r.unread = r.unread[0].End, r.unread[1:]
		}
		r.at = start
		r.skipBlanks()
		if c := r.peek(0); c != '\n' && c != '#' {
			r.column = r.at - start
			break
		}
	}
	if rest := r.source[r.at:]; r.column == 0 && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) {
		r.decline()
	}
}

// endsLine reports whether only a comment is left of the line. It passes the blanks before that.
func (r *quickReader) endsLine() bool {
	r.skipBlanks()
	return r.peek(0) == '\n' || (r.peek(0) == '#' && r.source[r.at-1] == ' ')
}

func (r *quickReader) nextLine() {
	if !r.endsLine() {
		r.decline()
	}
	r.seekContent(r.lineEnd() + 1)
}

// newNode takes nodes from a slab, since a document's live and go together.
func (r *quickReader) newNode(kind Kind, indent int) *Node {
	if len(r.nodes) == 0 {
		// Comments and blocks have none, so a guess from the size of the text is only made for a short way ahead.
		const usualNodeSize, maxSlab = 16, 64
		r.nodes = make([]Node, min(4+(len(r.source)-r.at)/usualNodeSize, maxSlab))
	}
	n := &r.nodes[0]
	r.nodes = r.nodes[1:]
	n.Kind, n.indent, n.Span = kind, int32(indent), text.Span{Start: r.at, End: r.at}
	if kind == Scalar {
		r.doc.Scalars = append(r.doc.Scalars, n)
	}
	return n
}

// fill gives a collection the children that read opens.
func (r *quickReader) fill(n *Node, read func()) *Node {
	first := len(r.open)
	r.depth++
	if r.depth > maxQuickDepth {
		return r.decline()
	}
	read()
	r.depth--
	n.Children = append(make([]*Node, 0, len(r.open)-first), r.open[first:]...)
	r.open = r.open[:first]
	return n
}

func (r *quickReader) push(child *Node) { r.open = append(r.open, child) }

func (r *quickReader) isAtDash() bool { return r.peek(0) == '-' && isBlankOrBreak(r.peek(1)) }

// collection reads a block mapping or sequence. indent is the column of the one around it.
func (r *quickReader) collection(indent int) *Node {
	column := r.column
	if r.isAtDash() {
		return r.fill(r.newNode(Sequence, indent), func() {
			for r.column == column && r.isAtDash() {
				r.at++
				r.push(r.item(column))
			}
		})
	}
	return r.fill(r.newNode(Mapping, indent), func() {
		for r.column == column && !r.isAtDash() {
			r.push(r.key(column, false))
			r.push(r.value(column, true))
		}
	})
}

func (r *quickReader) key(indent int, inFlow bool) *Node {
	key := r.scalar(indent, inFlow)
	if r.peek(0) != ':' || !isBlankOrBreak(r.peek(1)) || key.Span.Len() > maxQuickKey || (key.Style != Plain && strings.Contains(key.Span.Of(r.source), "\n")) {
		return r.decline()
	}
	r.at++
	return key
}

// item reads what follows a dash, which may be a mapping that starts on the same line.
func (r *quickReader) item(column int) *Node {
	afterDash := r.at
	if !r.endsLine() && r.startsMapping() {
		r.column = column + len("-") + r.at - afterDash
		return r.collection(column)
	}
	r.at = afterDash
	return r.value(column, false)
}

func (r *quickReader) startsMapping() bool {
	end := r.plainEnd(false)
	if c := r.peek(0); c == '"' || c == '\'' {
		end = quotedEnd(r.source, r.at)
	} else if c == '{' || c == '[' {
		return false
	}
	return end >= 0 && text.Is(r.source, end, ":")
}

// value reads what follows a colon or a dash, and goes on to the next line with content.
func (r *quickReader) value(column int, isEntry bool) *Node {
	start := r.at
	r.skipBlanks()
	switch r.peek(0) {
	case '&':
		return r.anchored(column, isEntry)
	case '*':
		return r.alias(column)
	}
	r.at = start
	return r.content(column, isEntry)
}

// content is a value after its anchor.
func (r *quickReader) content(column int, isEntry bool) *Node {
	start := r.at
	if r.endsLine() {
		r.nextLine()
		if r.column > column || (isEntry && r.column == column && r.isAtDash()) {
			return r.collection(column)
		}
		empty := r.newNode(Scalar, column)
		empty.Type, empty.Span = Null, text.Span{Start: start, End: start}
		return empty
	}
	if r.peek(0) == '|' {
		return r.literal(column)
	}
	n := r.inline(column, false)
	r.nextLine()
	if r.column > column && n.Kind == Scalar && n.Style == Plain {
		r.continuePlain(n, column)
	}
	return n
}

// inline reads a scalar or a flow collection that ends on its line.
func (r *quickReader) inline(indent int, inFlow bool) *Node {
	kind, closing := Sequence, byte(']')
	switch r.peek(0) {
	case '{':
		kind, closing = Mapping, '}'
	case '[':
	default:
		return r.scalar(indent, inFlow)
	}
	n := r.newNode(kind, indent)
	n.inFlow = inFlow
	r.at++
	r.skipBlanks()
	return r.fill(n, func() {
		for isFirst := true; r.peek(0) != closing && !r.declined; isFirst = false {
			if !isFirst && r.peek(0) != ',' {
				r.decline()
			} else if !isFirst {
				r.at++
				r.skipBlanks()
			}
			if kind == Mapping {
				r.push(r.key(indent, true))
				r.skipBlanks()
			}
			r.push(r.inline(indent, true))
			r.skipBlanks()
		}
		r.at = min(r.at+1, len(r.source))
	})
}

// ParsePlain gives nil unless a text is one document of plain block YAML, perhaps after comments and a marker.
// It is for a caller that has a slower reader of its own, and leaves the last line as it is.
func ParsePlain(source string) *Document {
	if checkCharacters(source) != nil {
		return nil
	}
	if head, body, hasMarker := strings.Cut("\n"+source, "\n---\n"); hasMarker {
		if before := readQuickly(head, YAML, nil); before == nil || before.Roots != nil {
			return nil
		}
		source = body
	}
	return readQuickly(source, Embedded, nil)
}

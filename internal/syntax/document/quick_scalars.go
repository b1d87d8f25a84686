package document

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// scalar reads one that is in quotes, or the first line of a plain one.
func (r *quickReader) scalar(indent int, inFlow bool) *Node {
	n := r.newNode(Scalar, indent)
	n.inFlow = inFlow
	switch c := r.peek(0); {
	case c == '"' || c == '\'':
		return r.quoted(n)
	case strings.IndexByte("?:,[]{}#&*!|>%@`\n\t", c) >= 0, c == '-' && strings.IndexByte(" \n,]}", r.peek(1)) >= 0:
		return r.decline()
	}
	end := r.plainEnd(inFlow)
	if end < 0 {
		return r.decline()
	}
	n.Value, n.Span.End, r.at = r.source[r.at:end], end, end
	// Only these can start a number, a null or a boolean, and the words are short.
	if first := n.Value[0]; text.IsDigit(first) || strings.IndexByte("+-.~", first) >= 0 || len(n.Value) <= len("false") {
		n.Type = typeOf(n.plain())
	}
	return n
}

// plainEnd is after the last character of a plain scalar, or -1 where the reader is unsure.
func (r *quickReader) plainEnd(inFlow bool) int {
	end := r.at
	for i := r.at; i < len(r.source); i++ {
		switch c := r.source[i]; {
		case c > ':' && !inFlow:
		case c == '\n', c == '#' && i > end:
			return end
		case c == ' ':
			continue
		case c == ':' && (i+1 == len(r.source) || isBlankOrBreak(r.source[i+1])), inFlow && strings.IndexByte(",]}", c) >= 0:
			return end
		case c == '\t', inFlow && strings.IndexByte(":?[{", c) >= 0:
			return -1
		}
		end = i + 1
	}
	return end
}

// continuePlain adds the lines of a plain scalar that follow its first. column is that of its collection.
func (r *quickReader) continuePlain(n *Node, column int) {
	for r.column > column {
		end := r.plainEnd(false)
		if end <= r.at || text.Skip(r.source, n.Span.End, " \n") != r.at {
			r.decline()
			return
		}
		n.Span.End, r.at = end, end
		r.nextLine()
	}
	n.Type, n.Value = String, r.unfolded(n.Span.Of(r.source), column)
}

// unfolded joins the lines of a scalar: one break becomes a space, and each further one stays.
func (r *quickReader) unfolded(content string, indent int) string {
	var value strings.Builder
	value.Grow(len(content))
	for {
		line, _, hasBreak := strings.Cut(content, "\n")
		if !hasBreak {
			value.WriteString(line)
			return value.String()
		}
		next := text.Skip(content, len(line), " \n")
		column := next - 1 - strings.LastIndexByte(content[:next], '\n')
		if column <= max(indent, 0) || strings.Contains(line, "\t") || text.Is(content, next, "\t") {
			r.decline()
		}
		value.WriteString(strings.TrimRight(line, " "))
		value.WriteString(cmp.Or(strings.Repeat("\n", strings.Count(content[:next], "\n")-1), " "))
		content = content[next:]
	}
}

var simpleEscapes = map[byte]byte{'"': '"', '\\': '\\', 'n': '\n', 't': '\t'}

func (r *quickReader) quoted(n *Node) *Node {
	end := quotedEnd(r.source, r.at)
	if end < 0 {
		return r.decline()
	}
	quote, content := r.peek(0), r.source[r.at+1:end-1]
	if strings.Contains(content, "\n") {
		if n.inFlow || (len(r.unread) > 0 && r.unread[0].Start < end) {
			return r.decline()
		}
		content = r.unfolded(content, int(n.indent))
	}
	n.Style, n.Value = DoubleQuoted, content
	if quote == '\'' {
		n.Style, n.Value = SingleQuoted, strings.ReplaceAll(content, "''", "'")
	} else if strings.Contains(content, `\`) {
		n.Value = r.unescaped(content)
	}
	if !r.declined {
		n.Span.End, r.at = end, end
	}
	return n
}

func (r *quickReader) unescaped(content string) string {
	value := make([]byte, 0, len(content))
	for i := 0; i < len(content); i++ {
		c := content[i]
		if c == '\\' {
			i++
			c = simpleEscapes[content[i]]
		}
		if c == 0 {
			r.decline()
			break
		}
		value = append(value, c)
	}
	return string(value)
}

// literal reads a | or |- block that has some text.
func (r *quickReader) literal(indent int) *Node {
	n := r.newNode(Scalar, indent)
	b := readBlock(r.source, r.at, indent)
	indicators := b.indicators.Of(r.source)
	r.at = b.indicators.End
	if (indicators != "|" && indicators != "|-") || !r.endsLine() || b.indent == 0 || (len(r.unread) > 0 && r.unread[0].Start <= b.end) {
		return r.decline()
	}
	body := r.source[b.headerEnd+1 : b.end]
	// White space alone before the first text, or a tab at its start, may be taken for indentation.
	if first := strings.TrimLeft(body, "\n"); text.Skip(first, 0, text.Spaces) != b.indent {
		return r.decline()
	}
	var value strings.Builder
	value.Grow(len(body))
	for line := range strings.Lines(body) {
		value.WriteString(line[min(b.indent, len(strings.TrimSuffix(line, "\n"))):])
	}
	if indicators == "|" && (b.end < len(r.source) || r.doc.Format != Embedded) {
		value.WriteByte('\n')
	}
	n.Style, n.Value, n.Span.End = Literal, value.String(), b.end
	r.seekContent(b.end + 1)
	return n
}

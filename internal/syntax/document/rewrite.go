package document

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Rewrite makes the edit that gives a string scalar a new value. It keeps the scalar's style where
// that can hold the value, and its type always. ok is false when the format cannot hold the value.
func (d *Document) Rewrite(n *Node, value string) (edit text.Edit, ok bool) {
	switch {
	case n.Kind != Scalar || n.Type != String || n.binary:
		return edit, false
	case d.Format == Raw:
		return text.Edit{Span: n.Span, Text: value}, true
	case d.Format == Env:
		return text.Edit{Span: n.Span, Text: value}, !strings.ContainsAny(value, text.Breaks)
	case !utf8.ValidString(value) || !utf8.ValidString(n.Span.Of(d.Source)):
		return edit, false
	case d.Format == JSON:
		return text.Edit{Span: n.Span, Text: doubleQuoted(value)}, true
	case n.IsBlock():
		return d.rewriteBlock(n, value)
	case n.Style == Plain && d.onlyPlainFits(n):
		return edit, false
	}
	alreadyEscaped := n.Style == DoubleQuoted && hasLines(n.Value)
	if hasLines(value) && !alreadyEscaped {
		edit, ok = d.toBlock(n, value)
		if ok {
			return edit, true
		}
	}
	return text.Edit{Span: n.Span, Text: inline(value, n.Style, n.inFlow)}, true
}

// onlyPlainFits reports whether a plain scalar stands where no other style would parse:
// straight after its anchor, or above a line that a tab indents.
func (d *Document) onlyPlainFits(n *Node) bool {
	next, _ := skipSpace(d.Source, n.Span.End)
	below := d.Source[lineEnd(d.Source[:next], n.Span.End):next]
	return (n.Span.Start > 0 && isAnchorByte(d.Source[n.Span.Start-1])) || strings.Contains(below, "\t")
}

func hasLines(value string) bool { return strings.Contains(strings.TrimRight(value, "\n"), "\n") }

func (d *Document) rewriteBlock(n *Node, value string) (text.Edit, bool) {
	old := readBlock(d.Source, n.Span.Start, int(n.indent))
	comment := d.Source[old.indicators.End:old.headerEnd]
	span := text.Span{Start: n.Span.Start, End: max(old.end, old.headerEnd)}
	hasComment := strings.Contains(comment, "#")
	// Only a header may stand under its key with no indentation.
	atMargin := n.Span.Start-text.LineStart(d.Source, n.Span.Start) <= int(n.indent)
	if oneWord := !strings.ContainsAny(value, text.Spaces+`"`); hasComment || atMargin || !oneWord {
		indent := old.indent
		if indent == 0 {
			indent = defaultIndent(n)
		}
		if body, ok := d.literal(n, value, indent, comment, span.End); ok {
			return text.Edit{Span: span, Text: body}, true
		}
	}
	if !hasComment {
		comment = ""
	} else if comment[0] == '#' {
		comment = " " + comment
	}
	return text.Edit{Span: span, Text: inline(value, Plain, false) + comment}, !atMargin
}

func defaultIndent(n *Node) int { return max(int(n.indent), 0) + 2 }

// toBlock turns a plain or quoted scalar into a | block, if nothing else shares its last line.
func (d *Document) toBlock(n *Node, value string) (text.Edit, bool) {
	if n.inFlow || !text.EndsLine(d.Source, n.Span.End) {
		return text.Edit{}, false
	}
	body, ok := d.literal(n, value, defaultIndent(n), "", n.Span.End)
	// A scalar that starts under its key gets its header beside the key, unless a comment is there.
	start := n.Span.Start
	keyEnd := text.SkipBack(d.Source, n.Span.Start, text.Spaces)
	keyLine := d.Source[text.LineStart(d.Source, keyEnd):keyEnd]
	if gapEnd := text.Skip(d.Source, keyEnd, text.Blanks); gapEnd < start && strings.HasSuffix(keyLine, ":") && !strings.Contains(keyLine, "#") {
		start = gapEnd
		if gapEnd == keyEnd {
			body = " " + body
		}
	}
	return text.Replace(start, n.Span.End, body), ok
}

// literal writes value as a | block that ends at offset end. It fails when the value has a
// character that needs an escape, or when the block would swallow what follows it.
func (d *Document) literal(n *Node, value string, indent int, comment string, end int) (string, bool) {
	content := strings.TrimRight(value, "\n")
	blankLines, outside := linesAfter(d.Source, end, indent)
	if !outside || strings.Trim(content, text.Spaces) == "" || !fitsBlock(content) {
		return "", false
	}
	header := "|"
	if text.Is(content, text.Skip(content, 0, "\n"), text.Blanks) {
		step := indent - max(int(n.indent), 0)
		if step < 1 || step > 9 {
			return "", false
		}
		header += strconv.Itoa(step)
	}
	newlines, added := len(value)-len(content), 0
	wasKeep := n.IsBlock() && strings.Contains(d.Header(n).Of(d.Source), "+")
	switch {
	case newlines == 0:
		header += "-"
	case newlines > 1 || (wasKeep && blankLines == 0):
		header += "+"
		added = newlines - 1 - blankLines
		if added < 0 {
			return "", false
		}
	}
	if end == len(d.Source) && newlines > 0 {
		added++ // kustomize sees no newline in a block that ends the file without one
	}
	eol := d.lineEnding(end)
	return header + comment + indented("\n"+content, eol, indent) + strings.Repeat(eol, added), true
}

func fitsBlock(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

// indented spells the lines after the first as a block does.
func indented(s, eol string, indent int) string {
	lines := strings.Split(s, "\n")
	margin := strings.Repeat(" ", indent)
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = margin + lines[i]
		}
	}
	return strings.Join(lines, eol)
}

// linesAfter counts the blank lines after offset end, and reports whether they and the next
// line would all stay outside a block with the given indentation.
func linesAfter(source string, end, indent int) (blank int, outside bool) {
	for at := end; at < len(source); {
		if !text.Is(source, at, text.Breaks) {
			return 0, false
		}
		start := at + breakLen(source, at)
		at = text.Skip(source, start, " ")
		if !text.EndsLine(source, at) {
			return blank, at-start < indent && source[at] != '\t' && breakLen(source, at) == 0
		}
		// Spaces that end the file make a line for kubectl and none for kustomize.
		if at-start > indent || (at == len(source) && at > start) {
			return 0, false
		}
		if at < len(source) {
			blank++
		}
	}
	return blank, true
}

// lineEnding is the line break at offset at, or else the last one before it.
func (d *Document) lineEnding(at int) string {
	if !text.Is(d.Source, at, text.Breaks) {
		at = text.LineStart(d.Source, at) - 1
		if at < 0 {
			return "\n"
		}
		if strings.HasSuffix(d.Source[:at+1], "\r\n") {
			at--
		}
	}
	return d.Source[at : at+breakLen(d.Source, at)]
}

func inline(value string, style Style, inFlow bool) string {
	switch {
	case strings.ContainsFunc(value, needsEscape):
	case style == Plain && fitsPlain(value, inFlow):
		return value
	case style == SingleQuoted:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return doubleQuoted(value)
}

// fitsPlain reports whether every YAML dialect reads value, unquoted, as that same string.
func fitsPlain(value string, inFlow bool) bool {
	numberLike := strings.Trim(value, "0123456789+-.:_eE ") == ""
	name := text.Skip(value, 0, "-")
	isFlag := name > 0 && name <= len("--") && name < len(value) && text.IsLetter(value[name])
	return !numberLike && value != "=" && value != "<<" &&
		(isFlag || !text.Is(value, 0, " -?:,[]{}#&*!|>'\"%@`.")) && !text.Is(value, len(value)-1, " :") &&
		!strings.Contains(value, ": ") && !strings.Contains(value, " #") &&
		(!inFlow || !strings.ContainsAny(value, ",?:[]{}")) &&
		(&yaml.Node{Kind: yaml.ScalarNode, Value: value}).ShortTag() == "!!str" &&
		typeOf(&yaml.Node{Kind: yaml.ScalarNode, Value: value}) == String
}

func needsEscape(r rune) bool {
	return unicode.IsControl(r) || !allowedInYAML(r) || r == 0x2028 || r == 0x2029 || r == 0xfeff
}

// doubleQuoted uses only the escapes that YAML and JSON share.
func doubleQuoted(value string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range value {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			out.WriteString(`\` + `"\nrt`[i:i+1])
		} else if needsEscape(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

package helm

import (
	"bytes"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// file is a text that may be parsed as a template, on first use.
type file struct {
	// path is empty for a value that was given to tpl.
	path, source string
	mayDefine    bool

	body        *definition
	definitions map[string]*definition
	err         error
}

// definition is a define, or what a file has outside them.
type definition struct {
	file *file
	tree *parse.Tree
	// program is made on first use.
	program *program
}

// bodyName is a name that no define has.
const bodyName = "\x00"

// maxActions bounds the recursion of Go's parser.
const maxActions = 100_000

func newFile(path, source string) *file {
	return &file{path: path, source: source, mayDefine: mayDefine(source)}
}

func mayDefine(source string) bool {
	for at := range text.Occurrences(source, "{{") {
		word := source[text.Skip(source, at+len("{{"), "-"+text.Spaces):]
		if strings.HasPrefix(word, "define") || strings.HasPrefix(word, "block") {
			return true
		}
	}
	return false
}

func (f *file) parse(b *budget) error {
	if f.body != nil || f.err != nil {
		return f.err
	}
	f.payForParsing(b)
	tree := parse.New(bodyName)
	trees := map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(f.source, "", "", trees)
	if err != nil {
		f.err = f.syntaxFailure(err)
		return f.err
	}
	if f.path != "" {
		dropBOM(tree.Root)
	}
	f.body = &definition{file: f, tree: tree}
	f.definitions = map[string]*definition{}
	delete(trees, bodyName)
	for name, defined := range trees {
		f.definitions[name] = &definition{file: f, tree: defined}
	}
	return nil
}

func (f *file) payForParsing(b *budget) {
	actions := 0
	for rest := f.source; strings.Contains(rest, "{{"); actions++ {
		start := strings.Index(rest, "{{")
		end := actionEnd(rest, start)
		b.retain(times(itemBytes, end-start))
		rest = rest[end:]
	}
	if actions > maxActions {
		b.exceed("a template with more than %d actions", maxActions)
	}
	b.retain(2 * len(f.source))
	// The parser looks for each variable among all that are declared.
	b.step(times(strings.Count(f.source, ":=")/bytesPerStep, strings.Count(f.source, "$")))
}

// dropBOM works on the tree, so that its positions still refer to the file as it is.
func dropBOM(root *parse.ListNode) {
	if len(root.Nodes) == 0 {
		return
	}
	first, ok := root.Nodes[0].(*parse.TextNode)
	if ok && first.Pos == 0 && bytes.HasPrefix(first.Text, []byte(text.BOM)) {
		first.Text = first.Text[len(text.BOM):]
		first.Pos = parse.Pos(len(text.BOM))
	}
}

var lineOfSyntaxError = text.Pattern(`^template: \x00:(\d+):`)

// syntaxFailure keeps only the line of the parser's error, since the rest may quote a value.
func (f *file) syntaxFailure(err error) *Failure {
	line := 1
	if match := lineOfSyntaxError().FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1])
	}
	offset := 0
	for range line - 1 {
		offset += strings.IndexByte(f.source[offset:], '\n') + 1
	}
	return &Failure{Origin: Origin{File: f.path, Span: text.Span{Start: offset, End: offset}}, Line: line, Reason: "the template does not parse"}
}

// replaces follows text/template, where an empty definition yields to an earlier one.
func (d *definition) replaces(earlier *definition) bool {
	return d != nil && (earlier == nil || !parse.IsEmptyTree(d.tree.Root))
}

// actionAround is the span from {{ to }} of the action whose node has this position. The node must be
// an action, an if, a with, a range or a template, since a later word may follow a string that holds braces.
func actionAround(source string, position parse.Pos) text.Span {
	start := max(strings.LastIndex(source[:position], "{{"), 0)
	return text.Span{Start: start, End: actionEnd(source, start)}
}

// actionEnd is the offset after the }} that closes the action or comment at start.
func actionEnd(source string, start int) int {
	for at := start; at < len(source); at++ {
		switch {
		case strings.HasPrefix(source[at:], "}}"):
			return at + len("}}")
		case strings.HasPrefix(source[at:], "/*"):
			comment, _, _ := strings.Cut(source[at+len("/*"):], "*/")
			at += len("/*") + len(comment)
		case text.Among(source[at], "\"'`"):
			at = closingQuote(source, at)
		}
	}
	return len(source)
}

func closingQuote(source string, opening int) int {
	quote, at := source[opening], opening+1
	for ; at < len(source) && source[at] != quote; at++ {
		if source[at] == '\\' && quote != '`' {
			at++
		}
	}
	return at
}

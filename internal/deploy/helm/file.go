package helm

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// file is a text that may be parsed as a template, on first use.
type file struct {
	// path is empty for a value that was given to tpl.
	path, source string
	mayDefine    bool

	body        *definition
	definitions map[string]*definition
	err         error
	// unknownCall is the first call of a function that Helm lacks.
	unknownCall *Failure
	// data is that of a JSON file, from its first use.
	data datum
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
	tree, trees, err := f.parseTrees()
	if err != nil {
		f.err = err
		return err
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
		end := template.ActionEnd(rest, start)
		b.retain(times(itemBytes, end-start))
		rest = rest[end:]
	}
	if actions > template.MaxActions {
		b.exceed("a template with more than %d actions", template.MaxActions)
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

var (
	syntaxError = text.Pattern(`^template: \x00:(\d+): (?:function "(\w+)" not defined|(unexpected EOF|unexpected \{\{\w+\}\}|unclosed \w+|` +
		`unterminated [\w ]+|undefined variable|missing value for \w+))?`)
	knownFunctions = sync.OnceValue(func() map[string]datum {
		known := map[string]datum{}
		for _, name := range template.Words() {
			known[name] = true
		}
		// The parser takes these for keywords only if they are no functions.
		delete(known, "break")
		delete(known, "continue")
		return known
	})
)

// parseTrees notes a function that is not known here, and reads on. One with an underscore belongs to another tool, such as werf.
func (f *file) parseTrees() (*parse.Tree, map[string]*parse.Tree, error) {
	for mode := parse.Mode(0); ; mode = parse.SkipFuncCheck {
		tree, trees := parse.New(bodyName), map[string]*parse.Tree{}
		tree.Mode = mode
		_, err := tree.Parse(f.source, "", "", trees, knownFunctions())
		if err == nil {
			return tree, trees, nil
		}
		// Only these parts are kept, since the rest may quote a value.
		match := append(syntaxError().FindStringSubmatch(err.Error()), "", "1", "", "")
		line, _ := strconv.Atoi(match[1])
		unknown, cause := match[2], match[3]
		if unknown == "" {
			return nil, nil, syntaxFailure(f.path, f.source, line, strings.TrimSuffix("the template does not parse: "+cause, ": "))
		}
		if meant := names.Misspelt(unknown, template.Words()); meant != "" {
			f.unknownCall = syntaxFailure(f.path, f.source, line, string(errUnknownCall)+"; is "+meant+" meant?")
		} else if !strings.Contains(unknown, "_") {
			f.unknownCall = syntaxFailure(f.path, f.source, line, string(errUnknownCall))
		}
	}
}

// replaces follows text/template, where an empty definition yields to an earlier one.
func (d *definition) replaces(earlier *definition) bool {
	return d != nil && (earlier == nil || !parse.IsEmptyTree(d.tree.Root))
}

// actionAround is the span from {{ to }} of the action whose node has this position. The node must be
// an action, an if, a with, a range or a template, since a later word may follow a string that holds braces.
func actionAround(source string, position parse.Pos) text.Span {
	start := max(strings.LastIndex(source[:position], "{{"), 0)
	return text.Span{Start: start, End: template.ActionEnd(source, start)}
}

// Package envsubst finds the ${…} that Flux's postBuild acts on.
package envsubst

import (
	"strings"

	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Expression is one ${…} that Flux acts on.
type Expression struct {
	Span text.Span
	// Name is that of its variable. It is empty if Flux cannot parse the expression.
	Name string
	// Unset is what it becomes if there is no such variable.
	Unset Outcome
	// Foreign says that nobody would write it for Flux: no variable can be named 1, and ${env:HOME} takes no substring.
	Foreign bool
}

// Outcome is what an expression becomes, in the words of a message.
type Outcome string

// The outcomes.
const (
	Nothing Outcome = "nothing"
	Zero    Outcome = "0"
	Default Outcome = "the default"
)

// The search for the brace that closes an expression ends after this many bytes, and this many braces.
const (
	maxExpression = 16 << 10
	maxBraces     = 16
)

// Expressions finds the outermost expressions of a text. $$ stands for one $, and so opens none.
func Expressions(s string) []Expression {
	var all []Expression
	done := 0
	for at := range text.Occurrences(s, "${") {
		if at >= done && !text.IsEscaped(s, at) {
			all = append(all, expressionAt(s[:min(len(s), at+maxExpression)], at))
			done = all[len(all)-1].Span.End
		}
	}
	return all
}

// expressionAt tries each closing brace in turn, since Flux's parser gives no positions.
func expressionAt(s string, start int) Expression {
	// Most are a name alone, which needs no parser.
	name, _, isClosed := strings.Cut(s[start+len("${"):], "}")
	if isClosed && name != "" && text.Alphanumeric(name, "_") {
		return Expression{Span: text.Span{Start: start, End: start + len("${}") + len(name)}, Name: name, Unset: Nothing, Foreign: text.IsDigit(name[0])}
	}
	end := start
	for range maxBraces {
		next := strings.IndexByte(s[end:], '}')
		if next < 0 {
			break
		}
		end += next + 1
		tree, err := parse.Parse(s[start:end])
		if call, parses := tree.Root.(*parse.FuncNode); err == nil && parses {
			return Expression{Span: text.Span{Start: start, End: end}, Name: call.Param, Unset: unset(call), Foreign: isForeign(call)}
		}
	}
	return Expression{Span: text.Span{Start: start, End: start + len(unparsed().FindString(s[start:]))}}
}

var unparsed = text.Pattern(`^\$\{([^${}\n]{0,64}\})?`)

func unset(call *parse.FuncNode) Outcome {
	switch {
	case call.Name == "#" && len(call.Args) == 0:
		return Zero
	case text.Is(call.Name, len(call.Name)-1, "=-?+"):
		return Default
	}
	return Nothing
}

func isForeign(call *parse.FuncNode) bool {
	if call.Name != ":" {
		return text.IsDigit(call.Param[0])
	}
	offset, literal := call.Args[0].(*parse.TextNode)
	return literal && strings.Trim(offset.Value, " -()0123456789") != ""
}

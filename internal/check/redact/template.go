package redact

import (
	"math"
	"sort"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

var (
	// templateKey opens a line of a template, which need not parse as YAML.
	templateKey = text.Pattern(`^[ \t]*(?:- +)?([\w./-]+):(?: +[|>][-+]?\s*$|\s|$)`)
	blockHeader = text.Pattern(`: +[|>][-+\d]*\s*($|#|\{\{)`)
	actionToken = text.Pattern("(?s)/\\*.*?\\*/|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[\\w.$]+|\\S")
	codeToken   = text.Pattern(`^([.$][\w.]*|\d{1,3}|[-{}()|:=,]|"(\W|%[a-z]|%20){0,8}")$`)
)

// Code is what may be shown of a chart's template: its keys, and the code of its actions.
type Code []text.Span

// CodeOf reads a whole template.
func CodeOf(source string) Code {
	shown := keysOf(source)
	done := 0
	for at := range text.Occurrences(source, "{{") {
		if at >= done {
			done = template.ActionEnd(source, at)
			shown = append(shown, codeIn(source, text.Span{Start: at, End: done})...)
		}
	}
	return text.Merge(shown)
}

// keysOf leaves out the keys inside the blocks of a template that has a Secret. A helper may be put in one, so it shows only known words.
func keysOf(source string) (keys []text.Span) {
	const outsideBlocks = math.MaxInt
	hasSecret, isObject := strings.Contains(source, "Secret"), strings.Contains(source, "kind:")
	at, headerIndent := 0, outsideBlocks
	for line := range strings.Lines(source) {
		start := at
		at += len(line)
		indent := text.Skip(line, 0, text.Blanks)
		match := templateKey().FindStringSubmatch(line)
		if match == nil || indent > headerIndent {
			continue
		}
		headerIndent = outsideBlocks
		if hasSecret && blockHeader().MatchString(line) {
			headerIndent = indent
		}
		if names.ReadsAsName(match[1]) && (isObject || match[1] == "name" || match[1] == "value" || names.MayBeSecret(match[1])) {
			keys = append(keys, text.Span{Start: start, End: start + len(match[0])})
		}
	}
	return keys
}

// codeIn leaves out an action's strings, which may be default passwords, but for the name of a definition.
func codeIn(source string, action text.Span) (shown []text.Span) {
	before := ""
	for _, match := range actionToken().FindAllStringIndex(action.Of(source), -1) {
		span := text.Span{Start: match[0], End: match[1]}.Shift(action.Start)
		token := span.Of(source)
		isOpenString := token == `"` || token == "`" || token == "'" || (token[0] == '"' && strings.Contains(token, "\n"))
		if isOpenString {
			break
		}
		isUndeclared := len(token) > 1 && token[0] == '$' && token[1] != '.' && !declares(source, token)
		if (codeToken().MatchString(token) && !isUndeclared && !names.HasToken(token)) || template.IsWord(token) || before == "include" || before == "template" || before == "define" {
			shown = append(shown, span)
		}
		before = token
	}
	return shown
}

// declares reports whether a template sets a variable. Any other word with a $ may be a part of a password.
func declares(source, variable string) bool {
	name, _, _ := strings.Cut(variable, ".")
	return text.ContainsAny(source, name+" :=", name+":=", name+",")
}

// Showing is the mask less the code in a part of the template.
func (m *Mask) Showing(code Code, part text.Span) *Mask {
	if len(code) == 0 {
		return m
	}
	near := text.From(code, part.Start)
	end := sort.Search(len(near), func(i int) bool { return near[i].Start >= part.End })
	return &Mask{hidden: text.Subtract(m.hidden, near[:end]), escaped: m.escaped}
}

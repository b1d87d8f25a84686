package redact

import (
	"sort"

	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

var (
	// templateKey opens a line of a template, which need not parse as YAML.
	templateKey = text.Pattern(`(?m)^[ \t]*(?:- +)?([\w./-]+):(?: +[|>][-+]?\r?$|\s|$)`)
	actionToken = text.Pattern("(?s)/\\*.*?\\*/|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[\\w.$]+|\\S")
	codeToken   = text.Pattern(`^([.$][\w.]*|[a-z][A-Za-z]{0,23}((32|64|256)[a-z]*)?|\d{1,3}|[-{}()|:=,]|"(\W|%[a-z]|%20){0,8}")$`)
)

// Code is what may be shown of a chart's template: its keys, and the code of its actions.
type Code []text.Span

// CodeOf reads a whole template.
// A string in an action stays hidden, since it may be a default password, unless it is the name of a definition.
func CodeOf(source string) Code {
	var shown []text.Span
	for _, match := range templateKey().FindAllStringSubmatchIndex(source, -1) {
		if ReadsAsName(source[match[2]:match[3]]) {
			shown = append(shown, text.Span{Start: match[0], End: match[1]})
		}
	}
	for _, action := range template.Mustaches(source) {
		before := ""
		for _, match := range actionToken().FindAllStringIndex(action.Of(source), -1) {
			span := text.Span{Start: match[0], End: match[1]}.Shift(action.Start)
			token := span.Of(source)
			if codeToken().MatchString(token) || before == "include" || before == "template" || before == "define" {
				shown = append(shown, span)
			}
			before = token
		}
	}
	return text.Merge(shown)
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

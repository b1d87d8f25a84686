// Package template finds the actions of a template, and reads the YAML around them.
package template

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Template is a template with its actions blanked, so that its literal values can be read.
type Template struct {
	// Blanked has the template's length, and every byte outside an action at its old offset.
	Blanked string
	Actions []Action
	// Foreign says that it is no Go template, but one of Jinja, mustache or the like.
	Foreign bool

	arms    []arm       // in order of their starts
	defines []text.Span // likewise
}

// maxLead bounds the search for the start of an action's line.
const maxLead = 512

// IsTemplate reports whether an action stands outside the strings of source, which is one part
// of a stream. "{{ $labels.pod }}" in an alert rule is ordinary text.
func IsTemplate(source string) bool {
	for at := range text.Occurrences(source, "{{") {
		if text.StartsLine(source, at) {
			return true // no string reaches the margin
		}
	}
	bare, leading := false, false
	actions := Mustaches(source)
	for _, a := range actions {
		lead := source[max(a.Start-maxLead, 0):a.Start]
		lead = strings.Trim(lead[text.LineStart(lead, len(lead)):], text.Blanks)
		if !strings.HasPrefix(lead, "#") {
			leading = leading || lead == "" || text.Is(lead, len(lead)-1, ":-[,")
			bare = bare || leading || strings.ContainsAny(a.Of(source), `"':#`)
		}
	}
	if !bare {
		return false
	}
	doc, err := document.Parse(source, document.YAML)
	if err != nil {
		// A fault that stays where it is without the actions is not their doing.
		_, still := document.Parse(Blank(source).Blanked, document.YAML)
		return still == nil || still.Offset != err.Offset || strings.Contains(source[err.Offset:text.LineEnd(source, err.Offset)], "{{")
	}
	// Some parse by luck, with {{ x }} read as a mapping in a mapping.
	return leading && !quotesAll(doc, actions)
}

// quotesAll reports whether each action starts in a scalar or a comment.
func quotesAll(d *document.Document, actions []Action) bool {
	covered := d.Comments()
	for _, n := range d.Scalars {
		covered = append(covered, n.Span)
	}
	covered = text.Merge(covered)
	return !slices.ContainsFunc(actions, func(a Action) bool { return !text.Covers(covered, a.Start) })
}

var goAction = text.Pattern(`\{\{([^{}]*[ (-])?[.$]|\{\{-? *(/\*|(if|range|with|include|template|define) )`)

// IsForeign reports whether s has double braces, and none that only a Go template would have.
func IsForeign(s string) bool { return strings.Contains(s, "{{") && !goAction().MatchString(s) }

// Blank hides the actions of a template.
func Blank(source string) *Template {
	t := &Template{Foreign: IsForeign(source)}
	if o := readOutline(source); o != nil {
		t.Actions, t.defines = o.actions(source), o.defines
		t.arms = nest(o.arms, len(source))
	} else {
		t.Actions = Mustaches(source)
		t.arms = nest(guessArms(source, t.Actions), len(source))
	}
	blanked := []byte(source)
	t.fillActions(source, blanked)
	t.emptyLines(source, blanked)
	t.Blanked = string(blanked)
	return t
}

// fillActions makes letters of an action that shares a word or a key with literal text, and white space of any other.
func (t *Template) fillActions(source string, blanked []byte) {
	textFollows := false
	for i, a := range slices.Backward(t.Actions) {
		next := text.Skip(source, a.End, text.Blanks)
		if i+1 == len(t.Actions) || next != t.Actions[i+1].Start {
			textFollows = !text.EndsLine(source, next) && source[next] != '#'
		}
		filler := byte(' ')
		inWord := a.Start > 0 && !text.Is(source, a.Start-1, text.Spaces+":}")
		if (a.prints && textFollows) || (inWord && (textFollows || a.prints)) {
			filler = 'x'
		}
		fill(blanked[a.Start:a.End], filler)
	}
}

// emptyLines makes empty lines of a line of actions, since a line of spaces would be content in a block scalar.
func (t *Template) emptyLines(source string, blanked []byte) {
	done := 0
	for _, a := range t.Actions {
		start := text.SkipBack(source, a.Start, text.Blanks)
		if start < done || !text.StartsLine(source, start) {
			continue
		}
		done = len(blanked) - len(bytes.TrimLeft(blanked[start:], text.Blanks))
		if text.EndsLine(source, done) {
			fill(blanked[start:done], '\n')
		}
	}
}

func fill(part []byte, with byte) {
	for i := range part {
		part[i] = with
	}
}

// Parse reads one part of the blanked text, and marks what the actions leave uncertain.
func (t *Template) Parse(part text.Span, format document.Format) (*document.Document, *document.SyntaxError) {
	doc, err := document.Parse(part.Of(t.Blanked), format)
	if err != nil {
		return nil, err
	}
	for _, root := range doc.Roots {
		t.mark(root, part.Start, 0, false)
	}
	return doc, nil
}

// mark flags a scalar that an action touches, and all that hangs under a key of another branch.
func (t *Template) mark(n *document.Node, offset int, keyArm int32, uncertain bool) {
	span := n.Span.Shift(offset)
	n.Branch = innermost(t.arms, span.Start)
	uncertain = uncertain || !t.arms[keyArm].Holds(span.Start)
	n.Templated = n.Templated || uncertain || (n.Kind == document.Scalar && t.touches(span, n.IsBlock()))
	for i, child := range n.Children {
		if n.Kind == document.Mapping && i%2 == 1 {
			t.mark(child, offset, n.Children[i-1].Branch, uncertain)
		} else {
			t.mark(child, offset, keyArm, uncertain)
		}
	}
}

// ActionsIn are the actions that overlap a span.
func (t *Template) ActionsIn(span text.Span) []Action {
	first := sort.Search(len(t.Actions), func(i int) bool { return t.Actions[i].End > span.Start })
	end := sort.Search(len(t.Actions), func(i int) bool { return t.Actions[i].Start >= span.End })
	return t.Actions[first:max(first, end)]
}

// touches reports whether an action is in the scalar, beside it on a line, or may print more of a block.
func (t *Template) touches(span text.Span, isBlock bool) bool {
	line := text.Span{Start: text.SkipBack(t.Blanked, span.Start, text.Blanks), End: text.Skip(t.Blanked, span.End, text.Blanks)}
	below := text.Span{Start: line.End, End: text.Skip(t.Blanked, line.End, text.Spaces)}
	return len(t.ActionsIn(line)) > 0 || (isBlock && slices.ContainsFunc(t.ActionsIn(below), func(a Action) bool { return a.prints }))
}

// PrintsLinesIn reports whether an action that prints opens a line within a span.
func (t *Template) PrintsLinesIn(span text.Span) bool {
	return slices.ContainsFunc(t.ActionsIn(span), func(a Action) bool {
		return a.prints && text.StartsLine(t.Blanked, text.SkipBack(t.Blanked, a.Start, text.Blanks))
	})
}

// HasBranches reports whether some text is printed only under a condition, or more than once.
func (t *Template) HasBranches() bool { return len(t.arms) > 1 }

// IsPrintedWith reports whether the text at one offset is printed whenever that at another is.
func (t *Template) IsPrintedWith(offset, other int) bool {
	return t.arms[innermost(t.arms, offset)].Holds(other)
}

// IsDefinedApart reports whether the text at one offset is in a named template that lacks another, and so is printed elsewhere.
func (t *Template) IsDefinedApart(offset, other int) bool {
	i := sort.Search(len(t.defines), func(i int) bool { return t.defines[i].Start > offset }) - 1
	return i >= 0 && t.defines[i].Holds(offset) && !t.defines[i].Holds(other)
}

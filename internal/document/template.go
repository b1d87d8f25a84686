package document

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// Template is a Go template with its actions blanked, so that its literal values can be read.
type Template struct {
	// Blanked has the template's length, and every byte outside an action at its old offset.
	Blanked string
	Actions []text.Span

	prints []bool // for each action: whether it may put text in the output
	arms   []arm  // in order of their starts; arms[0] is the whole file
}

// arm is the text between two of if, else and end, or the like.
type arm struct {
	text.Span
	parent int32
}

// longestLead bounds the search for the start of an action's line.
const longestLead = 512

// IsTemplate reports whether a Go template action stands outside the strings of source,
// which is one part of a stream. "{{ $labels.pod }}" in an alert rule is ordinary text.
func IsTemplate(source string) bool {
	first := strings.Index(source, "{{")
	if first < 0 {
		return false
	}
	for at := range text.Occurrences(source[first:], "{{") {
		if text.StartsLine(source, first+at) {
			return true // no string reaches the margin
		}
	}
	actions := findActions(source)
	bare, leading := false, false
	for _, a := range actions {
		before := text.SkipBack(source, a.Start, text.Blanks)
		lead := source[max(a.Start-longestLead, 0):a.Start]
		if lead = lead[text.LineStart(lead, len(lead)):]; text.Is(lead, text.Skip(lead, 0, text.Blanks), "#") {
			continue
		}
		opens := text.StartsLine(source, before) || text.Is(source, before-1, ":-[,")
		leading = leading || opens
		bare = bare || opens || strings.ContainsAny(a.Of(source), `"':#`)
	}
	if !bare {
		return false
	}
	doc, err := ParseManifest(source)
	if err != nil {
		// A fault that stays where it is without the actions is not their doing.
		_, still := ParseManifest(Blank(source).Blanked)
		return still == nil || still.Offset != err.Offset || strings.Contains(source[err.Offset:text.LineEnd(source, err.Offset)], "{{")
	}
	if !leading {
		return false
	}
	// Some parse by luck, with {{ x }} read as a mapping in a mapping.
	covered := doc.Comments()
	for _, n := range doc.Scalars {
		covered = append(covered, n.Span)
	}
	covered = text.Merge(covered)
	for _, a := range actions {
		if covered = text.From(covered, a.Start); len(covered) == 0 || !covered[0].Holds(a.Start) {
			return true
		}
	}
	return false
}

// HasHiddenBranches reports whether a template's if or else stands in a comment or a block scalar,
// as Helm and ytt allow. The document then parses, though only some of its keys will be there.
func (d *Document) HasHiddenBranches() bool {
	if d.branches == nil {
		found := strings.Contains(d.Source, "#@") || slices.ContainsFunc(findActions(d.Source), func(a text.Span) bool {
			word, _ := firstWord(a.Of(d.Source))
			return word == "if" || word == "else"
		})
		d.branches = &found
	}
	return *d.branches
}

// findActions lists each {{ … }}, minding the strings and comments in it.
func findActions(source string) []text.Span {
	var actions []text.Span
	for at := 0; ; {
		n := strings.Index(source[at:], "{{")
		if n < 0 {
			return actions
		}
		start := at + n
		if at = actionEnd(source, start+2); at < 0 {
			return actions
		}
		actions = append(actions, text.Span{Start: start, End: at})
	}
}

func actionEnd(source string, at int) int {
	if open := text.Skip(source, at, "- "); strings.HasPrefix(source[open:], "/*") {
		n := strings.Index(source[open:], "*/")
		if n < 0 {
			return -1
		}
		at = open + n
	}
	var quote byte
	for ; at+1 < len(source); at++ {
		switch c := source[at]; {
		case quote == '"' && c == '\\':
			at++
		case quote != 0:
			if c == quote || quote == '"' && c == '\n' {
				quote = 0
			}
		case c == '"' || c == '`':
			quote = c
		case c == '}' && source[at+1] == '}':
			return at + 2
		}
	}
	return -1
}

// Blank hides the actions of a template. One that shares a word or a key with literal text
// becomes letters, and any other becomes white space.
func Blank(source string) *Template {
	t := &Template{Actions: findActions(source), arms: []arm{{Span: text.Span{End: len(source) + 1}}}}
	open := int32(0)
	for _, a := range t.Actions {
		word, rest := firstWord(a.Of(source))
		prints := false
		switch word {
		case "end", "else":
			if open > 0 {
				t.arms[open].End, open = a.Start, t.arms[open].parent
			}
			if word == "else" {
				open = t.openArm(a.End, open)
			}
		case "if", "with", "range", "define", "block":
			open = t.openArm(a.End, open)
		default:
			assigns := strings.HasPrefix(word, "$") && (strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "="))
			prints = !assigns && !strings.HasPrefix(word, "/*")
		}
		t.prints = append(t.prints, prints)
	}
	blanked := []byte(source)
	textFollows := false
	for i := len(t.Actions) - 1; i >= 0; i-- {
		a := t.Actions[i]
		if next := text.Skip(source, a.End, text.Blanks); i+1 == len(t.Actions) || next != t.Actions[i+1].Start {
			textFollows = !text.EndsLine(source, next) && source[next] != '#'
		}
		filler := byte(' ')
		inWord := a.Start > 0 && !text.Is(source, a.Start-1, text.Spaces+":}")
		if t.prints[i] && textFollows || inWord && (textFollows || t.prints[i]) {
			filler = 'x'
		}
		for at := a.Start; at < a.End; at++ {
			blanked[at] = filler
		}
	}
	// A line of spaces would be content in a block scalar, so a line of actions becomes empty lines.
	done := 0
	for _, a := range t.Actions {
		if start := text.SkipBack(source, a.Start, text.Blanks); start >= done && text.StartsLine(source, start) {
			done = len(blanked) - len(bytes.TrimLeft(blanked[start:], text.Blanks))
			if text.EndsLine(source, done) {
				copy(blanked[start:done], bytes.Repeat([]byte{'\n'}, done-start))
			}
		}
	}
	t.Blanked = string(blanked)
	return t
}

func firstWord(action string) (word, rest string) {
	body := strings.Trim(action[2:len(action)-2], text.Spaces+"-")
	end := strings.IndexAny(body, text.Spaces+"(:=")
	if end < 0 {
		return body, ""
	}
	return body[:end], strings.TrimLeft(body[end:], text.Spaces)
}

func (t *Template) openArm(start int, parent int32) int32 {
	t.arms = append(t.arms, arm{text.Span{Start: start, End: t.arms[0].End}, parent})
	return int32(len(t.arms) - 1)
}

func (t *Template) armAt(offset int) int32 {
	i := int32(sort.Search(len(t.arms), func(i int) bool { return t.arms[i].Start > offset }) - 1)
	for !t.arms[i].Holds(offset) {
		i = t.arms[i].parent
	}
	return i
}

// Parse reads one part of the blanked text, and marks what the actions leave uncertain.
func (t *Template) Parse(part text.Span) (*Document, *SyntaxError) {
	doc, err := ParseManifest(part.Of(t.Blanked))
	if err != nil {
		return nil, err
	}
	for _, root := range doc.Roots {
		t.mark(root, part.Start, 0, false)
	}
	return doc, nil
}

// mark flags a scalar that an action touches, and all that hangs under a key of another branch.
func (t *Template) mark(n *Node, offset int, keyArm int32, uncertain bool) {
	span := n.Span.Shift(offset)
	n.Branch = t.armAt(span.Start)
	uncertain = uncertain || !t.arms[keyArm].Holds(span.Start)
	n.Templated = n.Templated || uncertain || n.Kind == Scalar && t.touches(span, n.IsBlock())
	for i, child := range n.Children {
		if n.Kind == Mapping && i%2 == 1 {
			t.mark(child, offset, n.Children[i-1].Branch, uncertain)
		} else {
			t.mark(child, offset, keyArm, uncertain)
		}
	}
}

// touches reports whether an action is in the scalar, beside it on a line, or may print more of a block.
func (t *Template) touches(span text.Span, isBlock bool) bool {
	reach := text.Blanks
	if isBlock {
		reach = text.Spaces
	}
	start, end := text.SkipBack(t.Blanked, span.Start, text.Blanks), text.Skip(t.Blanked, span.End, reach)
	sameLine := text.Skip(t.Blanked, span.End, text.Blanks)
	for i := len(t.Actions) - len(text.From(t.Actions, start)); i < len(t.Actions) && t.Actions[i].Start < end; i++ {
		if t.prints[i] || t.Actions[i].Start < sameLine {
			return true
		}
	}
	return false
}

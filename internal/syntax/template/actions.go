package template

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Action is one {{ … }} of a template.
type Action struct {
	text.Span
	// prints says that it may put text in the output.
	prints bool
}

// arm is the text between two of if, else and end, or the like.
type arm struct {
	text.Span
	parent int32
}

// MaxActions bounds the recursion of Go's parser.
const MaxActions = 100_000

// outline is what Go's parser says of a template's text.
type outline struct {
	texts  []text.Span
	prints []int // an offset in each action that prints
	arms   []text.Span
	// defines are the arms that are the bodies of named templates.
	defines []text.Span
}

// readOutline is nil for text that is no Go template.
func readOutline(source string) *outline {
	if strings.Count(source, "{{") > MaxActions {
		return nil
	}
	const name = "\x00" // which no define has
	tree, trees := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", trees); err != nil {
		return nil
	}
	o := &outline{}
	for _, defined := range trees {
		if defined.Name == name {
			o.addList(defined.Root)
		} else {
			o.addArm(defined.Root)
			o.defines = append(o.defines, o.arms[len(o.arms)-1])
		}
	}
	o.texts = text.Merge(o.texts)
	slices.Sort(o.prints)
	slices.SortFunc(o.defines, func(a, b text.Span) int { return cmp.Compare(a.Start, b.Start) })
	return o
}

// addList notes the nodes of a list, and returns an offset at or after the last one's start.
func (o *outline) addList(list *parse.ListNode) (end int) {
	end = int(list.Pos)
	for _, node := range list.Nodes {
		start := int(node.Position())
		end = start
		switch node := node.(type) {
		case *parse.TextNode:
			end += len(node.Text)
			o.texts = append(o.texts, text.Span{Start: start, End: end})
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				o.prints = append(o.prints, start)
			}
		case *parse.TemplateNode:
			o.prints = append(o.prints, start)
		case *parse.IfNode:
			end = max(o.addArm(node.List), o.addArm(node.ElseList))
		case *parse.WithNode:
			end = max(o.addArm(node.List), o.addArm(node.ElseList))
		case *parse.RangeNode:
			end = max(o.addArm(node.List), o.addArm(node.ElseList))
		}
	}
	return end
}

func (o *outline) addArm(list *parse.ListNode) (end int) {
	if list == nil {
		return 0
	}
	end = o.addList(list)
	o.arms = append(o.arms, text.Span{Start: int(list.Pos), End: end + 1})
	return end
}

// actions are what is left between the texts. The tree has no node for an else or an end, and no action's extent.
func (o *outline) actions(source string) []Action {
	var actions []Action
	prints, done := o.prints, 0
	for _, next := range append(o.texts, text.Span{Start: len(source), End: len(source)}) {
		for _, span := range splitActions(source, text.Span{Start: done, End: next.Start}) {
			passed, _ := slices.BinarySearch(prints, span.End)
			actions = append(actions, Action{span, passed > 0})
			prints = prints[passed:]
		}
		done = next.End
	}
	return actions
}

// splitActions cuts a run that has only actions, and the white space that they trim.
func splitActions(source string, run text.Span) []text.Span {
	var spans []text.Span
	source = source[:run.End]
	start := text.Skip(source, run.Start, text.Spaces)
	for at := start; at < run.End; at++ {
		if !strings.HasSuffix(source[start:at+1], "}}") {
			continue
		}
		next := text.Skip(source, at+1, text.Spaces)
		if next == run.End || strings.HasPrefix(source[next:], "{{") {
			spans = append(spans, text.Span{Start: start, End: at + 1})
			start = next
			at = next
		}
	}
	return spans
}

// Mustaches finds each {{ … }} without knowing whose it is.
func Mustaches(source string) []Action {
	var actions []Action
	for at := 0; ; {
		before, rest, opens := strings.Cut(source[at:], "{{")
		inside, _, closes := strings.Cut(rest, "}}")
		if !opens || !closes {
			return actions
		}
		start := at + len(before)
		at = text.Skip(source, start+len("{{")+len(inside), "}")
		actions = append(actions, Action{text.Span{Start: start, End: at}, true})
	}
}

// guessArms takes each action that opens a line for the start of a branch.
func guessArms(source string, actions []Action) []text.Span {
	var arms []text.Span
	end := len(source) + 1
	for _, a := range slices.Backward(actions) {
		if text.StartsLine(source, text.SkipBack(source, a.Start, text.Blanks)) {
			arms = append(arms, text.Span{Start: a.Start, End: end})
			end = a.Start
		}
	}
	return arms
}

// nest gives each arm its parent. The first is the whole source.
func nest(spans []text.Span, size int) []arm {
	slices.SortFunc(spans, func(a, b text.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	arms := []arm{{Span: text.Span{End: size + 1}}}
	for _, span := range spans {
		arms = append(arms, arm{span, innermost(arms, span.Start)})
	}
	return arms
}

// innermost is the number of the arm that an offset is in.
func innermost(arms []arm, offset int) int32 {
	i := int32(sort.Search(len(arms), func(i int) bool { return arms[i].Start > offset }) - 1)
	for !arms[i].Holds(offset) {
		i = arms[i].parent
	}
	return i
}

// ActionEnd is the offset after the }} that closes the action or comment at start.
func ActionEnd(source string, start int) int {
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

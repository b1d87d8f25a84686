package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const (
	// maxScript is the most that Linux passes as one argument.
	maxScript = 128 << 10
	// maxBrackets bounds the parser's recursion.
	maxBrackets = 10_000
)

// Script is a parsed script.
type Script struct {
	// Commands are the offsets of the first words of simple commands, in order.
	Commands []int
	// Assigned are the variables that it gives a value of its own, and not one made of the same variable.
	Assigned map[string]bool

	classes []class // for each byte
}

type class uint8

const (
	code class = iota
	quoted
	comment
)

// IsTooLong reports whether a script is past what is parsed.
func IsTooLong(source string) bool {
	return len(source) > maxScript || strings.Count(source, "(") > maxBrackets
}

// Parse reads a script as bash does. It is nil for one that does not parse, or is too long.
func Parse(source string) *Script {
	if IsTooLong(source) {
		return nil
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(withoutPlaceholders(source)), "")
	if err != nil {
		return nil
	}
	s := &Script{Assigned: map[string]bool{}}
	var regions []region
	mark := func(node syntax.Node, as class) {
		regions = append(regions, region{text.Span{Start: int(node.Pos().Offset()), End: int(node.End().Offset())}, as})
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.SglQuoted, *syntax.DblQuoted:
			mark(node, quoted)
		case *syntax.Comment:
			mark(node, comment)
		case *syntax.CmdSubst:
			mark(node, code)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				mark(node.Hdoc, quoted)
			}
		case *syntax.CallExpr:
			s.Commands = append(s.Commands, int(node.Pos().Offset()))
			s.noteRead(node)
		case *syntax.Assign:
			s.noteAssignment(node)
		case *syntax.WordIter:
			s.Assigned[node.Name.Value] = true
		}
	}
	slices.Sort(s.Commands)
	s.classes = classify(len(source), regions)
	return s
}

func (s *Script) noteAssignment(assign *syntax.Assign) {
	if assign.Name == nil || assign.Naked {
		return
	}
	for node := range syntax.Preorder(assign) {
		if use, is := node.(*syntax.ParamExp); is && use.Param != nil && use.Param.Value == assign.Name.Value {
			return
		}
	}
	s.Assigned[assign.Name.Value] = true
}

func (s *Script) noteRead(call *syntax.CallExpr) {
	if len(call.Args) > 0 && call.Args[0].Lit() == "read" {
		for _, word := range call.Args[1:] {
			s.Assigned[word.Lit()] = true
		}
	}
}

// placeholder is replaced before a shell sees the script. $$ is the kubelet's and Flux's escape for $.
var placeholder = text.Pattern(`\$?\{\{.*?\}\}|<[A-Za-z][\w .:/#-]*\w>|\$+\{(\w+(\.\w+)+)?\}|\$\$[({]`)

// withoutPlaceholders keeps each other byte at its offset.
func withoutPlaceholders(source string) string {
	return placeholder().ReplaceAllStringFunc(source, func(found string) string {
		if found == "$$(" || found == "$${" {
			return "x" + found[1:]
		}
		return strings.Repeat("x", len(found))
	})
}

type region struct {
	text.Span
	class class
}

// classify gives each byte the class of the innermost region, so a $(…) in quotes is code again. Outer regions come first.
func classify(size int, regions []region) []class {
	slices.SortStableFunc(regions, func(a, b region) int { return cmp.Compare(a.Start, b.Start) })
	classes := make([]class, size)
	open := []region{{text.Span{End: size}, code}}
	for at := range classes {
		for ; len(regions) > 0 && regions[0].Start <= at; regions = regions[1:] {
			open = append(open, regions[0])
		}
		for open[len(open)-1].End <= at {
			open = open[:len(open)-1]
		}
		classes[at] = open[len(open)-1].class
	}
	return classes
}

// IsCode reports whether the byte at an offset is outside quotes, comments and here-documents.
func (s *Script) IsCode(offset int) bool { return s.classes[offset] == code }

// BrokenContinuations finds the blanks after each backslash that was meant to continue its line:
// those before a line break, and those that end in one of folds, the sorted offsets of spaces that once were line breaks.
// parses is false if there are such blanks, and no way to tell whether they are in code.
func BrokenContinuations(source string, folds []int) (gaps []text.Span, parses bool) {
	var mends []text.Edit
	for at := 0; at < len(source); at++ {
		if source[at] != '\\' {
			continue
		}
		gap := text.Span{Start: at + 1, End: text.Skip(source, at+1, text.Blanks)}
		_, folded := slices.BinarySearch(folds, gap.End-1)
		endsLine := text.Is(source, gap.End, "\n") && text.Skip(source, gap.End, text.Spaces) < len(source)
		if gap.Len() > 0 && (folded || endsLine) {
			end := gap.End
			if !folded {
				end++
			}
			gaps = append(gaps, gap)
			mends = append(mends, text.Replace(at, end, strings.Repeat(" ", end-at-len("\\\n"))+"\\\n"))
		}
		at++ // past what the backslash escapes
	}
	if len(gaps) == 0 {
		return nil, true
	}
	script := Parse(source)
	if script == nil {
		// The fault may be the cause, so the script is read as it was meant, at the same offsets.
		script = Parse(text.Apply(source, mends))
	}
	return slices.DeleteFunc(gaps, func(gap text.Span) bool { return script == nil || !script.IsCode(gap.Start-1) }), script != nil
}

// StrayFlags finds the white space before each flag that opens a line and so is run as a command.
func StrayFlags(source string) []text.Span {
	if !strings.Contains(source, "\n") {
		return nil
	}
	script := Parse(source)
	if script == nil {
		return nil
	}
	var gaps []text.Span
	for _, at := range script.Commands {
		gap := text.Span{Start: text.SkipBack(source, at, text.Spaces), End: at}
		name := text.Skip(source, at, "-")
		isFlag := name > at && name < len(source) && !text.Is(source, name, text.Spaces)
		afterWord := gap.Start > 0 && script.classes[gap.Start-1] != comment && !text.Is(source, gap.Start-1, ";&|({")
		if isFlag && afterWord && strings.Contains(gap.Of(source), "\n") {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

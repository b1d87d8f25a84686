package probe

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// site is a step of a flow, with the action that has it.
type site struct {
	*dataflow.Step
	source string
	action text.Span
}

// The pipelines that escape a value.
const (
	forURL          = `urlquery | ` + spaceForURL
	spaceForURL     = `replace "+" "%20"`
	withoutQuotes   = ` | trimPrefix "\"" | trimSuffix "\""`
	forDoubleQuotes = `quote` + withoutQuotes
	// orEmpty is for a function that refuses nil, or spells it out.
	orEmpty         = `default "" | `
	withDefault     = ` | default ""`
	forSingleQuotes = orEmpty + `toString | replace "'" "''"`
)

func insert(at int, s string) text.Edit { return text.Replace(at, at, s) }

// pipeline is the action without its braces, trim marks and padding.
func (s site) pipeline() text.Span {
	start, end := s.action.Start+len("{{"), s.action.End-len("}}")
	if text.Is(s.source, start, "-") && text.Is(s.source, start+1, text.Spaces) {
		start++
	}
	if text.Is(s.source, end-1, "-") && text.Is(s.source, end-2, text.Spaces) {
		end--
	}
	start = text.Skip(s.source, start, text.Spaces)
	return text.Span{Start: start, End: max(start, text.SkipBack(s.source, end, text.Spaces))}
}

var templateCall = text.Pattern(`^template\b`)

// piped is the action with more functions at its end. The output of a template action cannot be piped, and that of include can.
func (s site) piped(functions string) string {
	pipeline := s.pipeline()
	code := templateCall().ReplaceAllString(pipeline.Of(s.source), "include")
	return s.source[s.action.Start:pipeline.Start] + code + " | " + functions + s.source[pipeline.End:s.action.End]
}

// operand is where the source has the step's operand.
func (s site) operand() (span text.Span, found bool) {
	if s.Operand == nil {
		return text.Span{}, false
	}
	// The parser places .a.b at its second field.
	written := s.Operand.String()
	at := int(s.Operand.Position())
	start := strings.LastIndex(s.source[:min(at+len(written), s.action.End)], written)
	span = text.Span{Start: start, End: start + len(written)}
	return span, start >= 0 && span.Holds(at)
}

// through sends the value through functions: at the end of an action that prints it, or as it enters a call.
func (s site) through(functions string) []text.Edit {
	if s.Function == "" {
		return []text.Edit{{Span: s.action, Text: s.piped(functions)}}
	}
	operand, found := s.operand()
	if s.Operand == nil {
		return []text.Edit{insert(s.Offset, functions+" | ")}
	}
	if !found {
		return nil
	}
	if _, inParentheses := s.Operand.(*parse.PipeNode); inParentheses {
		return []text.Edit{insert(operand.End, " | "+functions)}
	}
	return []text.Edit{{Span: operand, Text: "(" + operand.Of(s.source) + " | " + functions + ")"}}
}

var (
	trimmed = text.Pattern(`\s*(\{\{)-\s|\s-(\}\})\s*`)
	// silent matches an action that prints nothing, and breaking one that starts a line.
	silent       = text.Pattern(`(?s)\{\{\s*(/\*.*?\*/\s*|(if|else|end|range|with|define)\b.*?|\$\w+ *:?=.*?)\}\}`)
	breaking     = text.Pattern(`\{\{[^{}]*\bnindent\b[^{}]*\}\}`)
	opensScalar  = text.Pattern(`(^|[\n\[{,]|[:-] |":)[ \t]*$`)
	closesScalar = text.Pattern(`^[ \t]*($|[\r\n,\]}]| #)`)
)

// ifAlone drops the edits that quote an action, if any values can put other text in the same scalar.
func (s site) ifAlone(edits []text.Edit) []text.Edit {
	const here = "\x00"
	pipeline := s.pipeline()
	printed := trimmed().ReplaceAllString(s.source[:pipeline.Start]+here+s.source[pipeline.End:], "$1 $2")
	printed = breaking().ReplaceAllString(silent().ReplaceAllString(printed, ""), "\n")
	before, after, _ := strings.Cut(printed, here)
	before, after = strings.TrimSuffix(strings.TrimSpace(before), "{{"), strings.TrimPrefix(strings.TrimSpace(after), "}}")
	if !opensScalar().MatchString(before) || !closesScalar().MatchString(after) {
		return nil
	}
	return edits
}

// throughForText are the ways to send the value through functions that want text, before any quote.
func (s site) throughForText(functions string) []text.Edit {
	return slices.Concat(s.beforeQuote(functions), s.through(functions), s.beforeQuote(orEmpty+functions), s.through(orEmpty+functions))
}

// followedBy puts functions after the step's own.
func (s site) followedBy(functions string) []text.Edit {
	end := s.Offset + len(s.Function)
	if operand, found := s.operand(); found {
		end = operand.End
		if _, inParentheses := s.Operand.(*parse.PipeNode); inParentheses {
			end = text.Skip(s.source, end, text.Spaces) + len(")")
		}
	}
	return []text.Edit{insert(end, " | "+functions)}
}

var closingQuote = text.Pattern(`\s*\|\s*s?quote$`)

// beforeQuote sends the value through functions before the quote that ends the action.
func (s site) beforeQuote(functions string) []text.Edit {
	pipeline := s.pipeline()
	at := closingQuote().FindStringIndex(pipeline.Of(s.source))
	if at == nil || !s.prints() {
		return nil
	}
	return []text.Edit{insert(pipeline.Start+at[0], " | "+functions)}
}

func (s site) renamed(function string) []text.Edit {
	return []text.Edit{text.Replace(s.Offset, s.Offset+len(s.Function), function)}
}

// removed takes the step's function out of its pipeline.
func (s site) removed() []text.Edit {
	start, end := s.Offset, s.Offset+len(s.Function)
	if s.Operand != nil {
		return []text.Edit{text.Replace(start, text.Skip(s.source, end, text.Spaces), "")}
	}
	pipe := text.SkipBack(s.source, start, text.Spaces) - 1
	return []text.Edit{text.Replace(text.SkipBack(s.source, pipe, text.Spaces), end, "")}
}

// unquoted has a function write the quotes that stand around the action.
func (s site) unquoted(quoter string) []text.Edit {
	around := text.Span{Start: s.action.Start - 1, End: s.action.End + 1}
	if around.Start < 0 || around.End > len(s.source) || !text.Quoted(around.Of(s.source)) {
		return nil
	}
	return []text.Edit{{Span: around, Text: s.piped(quoter)}}
}

// scalarOnLine is a line whose value is text around one action, as in - "--password={{ .Values.password }}".
var scalarOnLine = text.Pattern(`^\s*(?:- +)?(?:[\w.-]+: +)?(["']?)([^"'\\{}]*)\x00([^"'\\{}#]*?)(["']?)\s*$`)

// formatted has printf join the text around the action, so that quote sees the whole value. more ends the action's own pipeline.
func (s site) formatted(more string) []text.Edit {
	line := text.Span{Start: text.LineStart(s.source, s.action.Start), End: text.LineEnd(s.source, s.action.End)}
	before, after := s.source[line.Start:s.action.Start], s.source[s.action.End:line.End]
	at := scalarOnLine().FindStringSubmatchIndex(before + "\x00" + after)
	pipeline := s.pipeline()
	if at == nil || strings.Contains(s.source[s.action.Start:pipeline.Start]+s.source[pipeline.End:s.action.End], "-") {
		return nil
	}
	head, tail := before[at[4]:], after[:at[7]-at[6]]
	if head+tail == "" {
		return nil
	}
	argument := templateCall().ReplaceAllString(pipeline.Of(s.source), "include") + more
	if strings.ContainsAny(argument, text.Spaces+"|") {
		argument = "(" + argument + ")"
	}
	format := strconv.Quote(strings.ReplaceAll(head, "%", "%%") + "%v" + strings.ReplaceAll(tail, "%", "%%"))
	return []text.Edit{text.Replace(line.Start+at[2], s.action.End+at[9]-at[6], "{{ printf "+format+" "+argument+" | quote }}")}
}

var clippedHeader = text.Pattern(`[|>](\s+(#.*\s+)?)$`)

// stripped has the block that opens with the action drop its last newline.
func (s site) stripped() []text.Edit {
	above := text.LineStart(s.source, text.SkipBack(s.source, s.action.Start, text.Spaces))
	at := clippedHeader().FindStringSubmatchIndex(s.source[above:s.action.Start])
	if at == nil {
		return nil
	}
	return []text.Edit{insert(above+at[2], "-")}
}

// indented gives each line of the value the indentation of an action that starts its line.
func (s site) indented() []text.Edit {
	lead := s.source[text.LineStart(s.source, s.action.Start):s.action.Start]
	if strings.Trim(lead, " ") != "" {
		return nil
	}
	return s.throughForText("indent " + strconv.Itoa(len(lead)) + " | trim")
}

func (s site) prints() bool { return s.Function == "" }

func (s site) calls(functions ...string) bool { return slices.Contains(functions, s.Function) }

// joins reports whether the step puts the value among other text of the template's.
func (s site) joins() bool {
	return s.calls("printf", "print", "cat") || (s.prints() && strings.TrimSpace(s.Lead) != "")
}

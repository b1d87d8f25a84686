package helm

import (
	"slices"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Cause is a set of reasons why output may differ from helm's, or from one install to the next.
type Cause uint8

const (
	// Stubbed output comes from a stand-in for a function such as randAlphaNum, now or genCA.
	Stubbed Cause = 1 << iota
	// Unordered output follows the order of keys or values, which is random in helm and sorted here.
	Unordered
	// Cluster output depends on lookup or getHostByName. It is what "helm template" gives, which asks no cluster.
	Cluster
	// Absent output needs what is not there: a define or a default of a dependency, or a file that a value names.
	Absent

	anyCause = Stubbed | Unordered | Cluster | Absent
)

type gap struct {
	text.Span
	cause Cause
}

// Gaps lists the spans of Text that may differ from helm's, or from one install to the next.
// They are sorted and disjoint. One of no length is a place where there may be more text.
// A condition that is in a gap makes a span of all that its block wrote.
func (r *Rendered) Gaps() []text.Span { return r.GapsFrom(anyCause) }

// GapsFrom is Gaps for some causes only.
func (r *Rendered) GapsFrom(causes Cause) []text.Span {
	var spans []text.Span
	for _, d := range r.output.gaps {
		if d.cause&causes != 0 {
			spans = append(spans, d.Span)
		}
	}
	return text.Merge(spans)
}

// IsAllGap reports whether the whole file is in a gap, as when a stub decided a condition around it.
func (r *Rendered) IsAllGap() bool {
	gaps := r.Gaps()
	return len(gaps) > 0 && isBlank(r.Text[:gaps[0].Start]) && isBlank(r.Text[gaps[0].End:])
}

// note is what the run of one call has shown about its result.
type note struct {
	cause Cause
	// ignored has a bit for each operand that the result does not depend on.
	ignored uint64
}

// markCall puts the result of the running call in a gap.
func (m *machine) markCall(cause Cause) {
	m.hasGaps = m.hasGaps || cause != 0
	m.addNote(note{cause: cause})
}

func (m *machine) ignoreOperand(i int) { m.addNote(note{ignored: 1 << i}) }

func (m *machine) addNote(added note) {
	if !m.hasGaps {
		return
	}
	if m.notes == nil {
		m.notes = map[parse.Node]note{}
	}
	head := m.call.words()[0]
	m.notes[head] = note{m.notes[head].cause | added.cause, m.notes[head].ignored | added.ignored}
}

// gapOfAction is the gap of the pipeline that has just been evaluated.
func (m *machine) gapOfAction() Cause { return m.gapOfCall(m.site.pipe.Cmds) | m.touched }

func (m *machine) gapOfCall(c call) Cause {
	if !m.hasGaps || len(c) == 0 {
		return 0
	}
	head := c.words()[0]
	cause := m.gapOfWord(head)
	for i := range c.words() {
		if m.notes[head].ignored&(1<<i) == 0 {
			cause |= m.gapOfOperand(c, i)
		}
	}
	name := c.name()
	for _, word := range c.words() {
		if key, ok := word.(*parse.StringNode); ok && name == "index" {
			cause |= m.markedKeys[key.Text]
		}
	}
	if name == "sortAlpha" || name == "len" || name == "has" {
		cause &^= Unordered
	}
	return cause
}

// gapOfOperand counts what is piped in as the last operand.
func (m *machine) gapOfOperand(c call, i int) Cause {
	if operands := c.words()[1:]; i < len(operands) {
		return m.gapOfWord(operands[i])
	}
	return m.gapOfCall(c[:len(c)-1])
}

func (m *machine) gapOfWord(word parse.Node) Cause {
	if !m.hasGaps {
		return 0
	}
	m.budget.step(1)
	cause := m.notes[word].cause
	for _, field := range fieldsOf(word) {
		cause |= m.markedKeys[field]
	}
	switch word := word.(type) {
	case *parse.PipeNode:
		cause |= m.gapOfCall(word.Cmds)
	case *parse.ChainNode:
		cause |= m.gapOfWord(word.Node)
	case *parse.VariableNode:
		cause |= m.variables[word.Ident[0]]
	case *parse.FieldNode, *parse.DotNode:
		cause |= m.dot
	}
	return cause
}

// markPrinted marks what an action has printed. If that is an include in another layout, its own gaps carry over.
func (m *machine) markPrinted(printed text.Span) {
	if !m.hasGaps {
		return
	}
	for at := range text.Occurrences(printed.Of(m.written.String()), unknownText) {
		m.output.addGap(text.Span{Start: at, End: at + len(unknownText)}.Shift(printed.Start), Stubbed)
	}
	commands := m.site.pipe.Cmds
	if head := commands[0].Args[0]; len(m.included) == 1 && m.notes[head].cause != 0 && onlyLaysOut(commands) {
		inner := m.included[0]
		m.budget.allocateItems(len(inner.gaps) + len(inner.text)/bytesPerStep)
		if runs := align(inner.text, printed.Of(m.written.String())); runs != nil {
			for _, d := range inner.gaps {
				m.output.addGap(carry(d.Span, runs).Shift(printed.Start), d.cause)
			}
			m.notes[head] = note{ignored: m.notes[head].ignored}
		}
	}
	m.output.addGap(printed, m.gapOfAction())
}

// onlyLaysOut reports whether a pipeline starts with an include or tpl, and then changes nothing but white space.
func onlyLaysOut(commands call) bool {
	for i := 2; i <= len(commands); i++ {
		if !slices.Contains([]string{"indent", "nindent", "trim"}, commands[:i].name()) {
			return false
		}
	}
	return commands[:1].name() == "include" || commands[:1].name() == "tpl"
}

// carry moves a span of included output to what was printed.
func carry(span text.Span, runs []run) text.Span {
	place := func(offset int) int {
		rest := runsFrom(runs, offset)
		if len(rest) == 0 {
			return runs[len(runs)-1].End
		}
		return rest[0].Start + max(offset-rest[0].inner, 0)
	}
	start := place(span.Start)
	if span.Len() == 0 {
		return text.Span{Start: start, End: start}
	}
	return text.Span{Start: start, End: max(start, min(place(span.End-1)+1, runs[len(runs)-1].End))}
}

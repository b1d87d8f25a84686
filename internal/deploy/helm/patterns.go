package helm

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// pattern is a regular expression with its cost.
type pattern struct {
	// expression is nil if it is not valid.
	expression *regexp.Regexp
	// onward matches one character and then expression, so that a search can resume with anchors intact.
	onward *regexp.Regexp
	// size is about the number of instructions, each of which may run for each byte.
	size, groups int
}

// What compiling costs: for one instruction, for a Unicode class, and for a range that is folded character by character.
const (
	compileSteps = 8
	classSteps   = 4_000
	foldSteps    = 100_000
)

// compilePattern pays for compiling at each call, as sprig compiles at each.
func (m *machine) compilePattern(source string) *pattern {
	steps := times(len(source), compileSteps) + times(strings.Count(source, `\p`)+strings.Count(source, `\P`), classSteps)
	if mayFoldWideRanges(source) {
		steps += times(strings.Count(source, "-"), foldSteps)
	}
	m.budget.step(steps)
	compiled, ok := m.patterns[source]
	if !ok {
		m.budget.retain(times(steps, bytesPerStep))
		compiled = newPattern(source, m.budget)
		m.patterns[source] = compiled
	}
	m.budget.step(times(compiled.size, compileSteps))
	return compiled
}

var foldingFlag = text.Pattern(`\(\?[msU]*i`)

func mayFoldWideRanges(source string) bool {
	return (!text.IsASCII(source) || strings.Contains(source, `\x{`)) && foldingFlag().MatchString(source)
}

func newPattern(source string, b *budget) *pattern {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return &pattern{}
	}
	size := sizeOfExpression(parsed)
	b.retain(times(size, 8*itemBytes))
	expression, _ := regexp.Compile(source)
	return &pattern{expression: expression, size: size, groups: parsed.MaxCap()}
}

func sizeOfExpression(e *syntax.Regexp) int {
	size := 1
	if e.Op == syntax.OpLiteral {
		size = len(e.Rune)
	}
	for _, sub := range e.Sub {
		size += sizeOfExpression(sub)
	}
	return times(size, max(e.Min, e.Max, 1))
}

// byteSteps is what a search costs for each 4 bytes. The groups are copied along with each thread.
func (p *pattern) byteSteps() int { return times(p.size, 1+p.groups/bytesPerStep) }

func payForMatch(m *machine, o operands) {
	m.budget.step(times(m.compilePattern(o.text(0)).byteSteps(), len(o.text(1))/4))
}

// payForMatches is for finding all matches. Each search may read to the end of the text, so it counts what a trial reads.
func payForMatches(m *machine, o operands, expands bool) {
	compiled := m.compilePattern(o.text(0))
	if compiled.expression == nil {
		return
	}
	subject := o.text(1)
	matches := compiled.countMatches(subject, m.budget)
	m.budget.allocateItems(matches)
	if replacement, ok := o[2].(string); ok {
		made := times(matches, len(replacement))
		if expands {
			made += times(strings.Count(replacement, "$"), len(subject))
		}
		m.budget.allowText(made)
		m.budget.read(made)
	}
}

func (p *pattern) countMatches(subject string, b *budget) int {
	if p.onward == nil {
		p.onward = regexp.MustCompile(`(?s:.)(?:` + p.expression.String() + `)`)
	}
	// Both the trial and the real search read each byte.
	steps := 1 + p.byteSteps()/2
	matches, from, search := 0, 0, p.expression
	for from < len(subject) {
		match := search.FindReaderIndex(&paidRunes{strings.NewReader(subject[from:]), b, steps})
		if match == nil {
			break
		}
		matches++
		_, last := utf8.DecodeLastRuneInString(subject[:from+match[1]])
		next := from + match[1] - last
		if search == p.onward && next == from {
			next += last
		}
		from, search = next, p.onward
	}
	return matches + 1
}

type paidRunes struct {
	reader *strings.Reader
	budget *budget
	steps  int
}

func (r *paidRunes) ReadRune() (rune, int, error) {
	r.budget.step(r.steps)
	return r.reader.ReadRune()
}

package probe

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// description is what values.yaml says of a key. Many keys are there only as comments, so it is read by lines.
type description struct {
	found bool
	// example is the rest of the key's line, without quotes and comment.
	example string
	// comment is the text above the key, beside it, and in the comments that go deeper under it.
	comment string
}

// valuesLine is a line of values.yaml, read as if it were not commented out.
type valuesLine struct {
	indent    int
	commented bool
	text      string
}

func valuesLines(source string) []valuesLine {
	var lines []valuesLine
	for line := range strings.Lines(strings.TrimPrefix(source, text.BOM)) {
		start := text.Skip(line, 0, text.Blanks+"#-")
		commented := strings.Contains(line[:start], "#")
		lines = append(lines, valuesLine{start, commented, strings.TrimSpace(line[start:])})
	}
	return lines
}

func (l valuesLine) isCode() bool { return !l.commented && l.text != "" }

func (p *prober) describe(key dataflow.Key) description {
	if !p.mayRender() {
		return description{}
	}
	lines := p.valuesLines()
	p.spend(len(lines))
	within, at := text.Span{End: len(lines)}, -1
	for _, step := range key {
		if step == dataflow.Entry || step == dataflow.Item {
			continue
		}
		at = lineOf(lines, within, step)
		if at < 0 {
			return description{}
		}
		within = linesUnder(lines, at, within.End)
	}
	if at < 0 {
		return description{}
	}
	_, rest, _ := strings.Cut(lines[at].text, ":")
	example, beside, _ := strings.Cut(rest, " #")
	comment := []string{beside}
	for above := at - 1; above >= 0 && lines[above].commented; above-- {
		comment = append(comment, lines[above].text)
	}
	for below := at + 1; below < within.End && lines[below].commented && lines[below].indent > lines[at].indent+len("## "); below++ {
		comment = append(comment, lines[below].text)
	}
	return description{found: true, example: strings.Trim(example, ` "'`), comment: strings.Join(comment, "\n")}
}

// lineOf finds a key among the outermost that are written, and failing that in the comments. It is -1 if there is none.
func lineOf(lines []valuesLine, within text.Span, name string) int {
	lines = lines[within.Start:within.End]
	first := slices.IndexFunc(lines, valuesLine.isCode)
	found := -1
	for i, line := range lines {
		rest, isNamed := strings.CutPrefix(strings.TrimLeft(line.text, `"'`), name)
		switch {
		case !isNamed || !strings.HasPrefix(strings.TrimLeft(rest, `"'`), ":"):
		case line.isCode() && line.indent == lines[first].indent:
			return within.Start + i
		case line.commented && found < 0:
			found = within.Start + i
		}
	}
	return found
}

// linesUnder are the lines after a key's, up to the next key that is written and is no deeper.
func linesUnder(lines []valuesLine, at, end int) text.Span {
	for i := at + 1; i < end; i++ {
		if lines[i].isCode() && lines[i].indent <= lines[at].indent {
			return text.Span{Start: at + 1, End: i}
		}
	}
	return text.Span{Start: at + 1, End: end}
}

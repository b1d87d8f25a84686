package layer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// Defect is one way in which PEM goes wrong.
type Defect uint8

// The defects. Those up to TextBeforeKey have no repair.
const (
	LostLines Defect = iota + 1
	MissingEnd
	DifferentEnd
	WrongDashes
	TextAfterEnd
	TextBeforeKey
	EscapedBreaks
	FoldedLines
	GluedBlocks
	GluedText
	ByteOrderMark
	IndentedMarker
	BlankLine
	CarriageReturns
	ForeignSpace
	KeyWhitespace
	NoFinalNewline
)

// Fault is a defect at one place.
type Fault struct {
	Defect Defect
	At     text.Span
	Block  int // in PEM.Blocks

	edit text.Edit
}

// Repair mends every fault of one defect. No repair leaves the last END line without its newline.
func (p *PEM) Repair(defect Defect) string {
	var edits []text.Edit
	for _, f := range p.Faults {
		if f.Defect == defect {
			if n := len(edits); n > 0 {
				f.edit.Start = max(f.edit.Start, edits[n-1].End)
				f.edit.End = max(f.edit.End, f.edit.Start)
			}
			edits = append(edits, f.edit)
		}
	}
	repaired := text.Apply(p.text, edits)
	if trimmed := strings.TrimRight(repaired, text.Blanks); strings.HasSuffix(trimmed, dashes) {
		return trimmed + p.lineEnding(&p.Blocks[len(p.Blocks)-1])
	}
	return repaired
}

// Sound reports whether every consumer but ssh can read the blocks.
func (p *PEM) Sound() bool {
	return len(p.Blocks) > 0 && (len(p.Faults) == 0 || p.Faults[0].Defect == NoFinalNewline)
}

func (p *PEM) lineEnding(b *Block) string {
	if at := text.LineEnd(p.text[:b.Span.End], b.Span.Start); !b.IsOpenSSH() && strings.HasPrefix(p.text[at:], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// setting is what shares a line with a block's markers.
type setting struct {
	before, after text.Span
	follows       bool // another block ends on the BEGIN line
	precedes      bool // another block begins on the END line
}

// diagnose keeps the blocks that the text delivers as PEM, and gives each at most one fault of its own.
// bare says that the text has nothing but blocks and comments.
func (p *PEM) diagnose(blocks []Block, bare bool) {
	settings := make([]setting, len(blocks))
	anyAtMargin := false
	for i := range blocks {
		settings[i] = p.settingOf(blocks, i)
		anyAtMargin = anyAtMargin || settings[i].before.Len() == 0 && !settings[i].follows
	}
	kept := false
	for i := range blocks {
		b, around := &blocks[i], settings[i]
		if kept = bare || p.standsAlone(b, around, anyAtMargin, kept); !kept {
			continue
		}
		p.Blocks = append(p.Blocks, *b)
		if defect, at := p.ownDefect(b, around); defect != 0 {
			p.add(defect, at, p.relay(b, around))
		} else {
			p.checkGlue(b, around)
		}
	}
	if len(p.Faults) == 0 && len(p.Blocks) > 0 {
		last := p.Blocks[len(p.Blocks)-1].end
		if text.Skip(p.text, last.End, text.Blanks+"\r") == len(p.text) {
			p.add(NoFinalNewline, last.Span, text.Replace(last.End, len(p.text), ""))
		}
	}
}

func (p *PEM) add(defect Defect, at text.Span, edit text.Edit) {
	p.Faults = append(p.Faults, Fault{Defect: defect, At: at, Block: len(p.Blocks) - 1, edit: edit})
}

func (p *PEM) settingOf(blocks []Block, i int) setting {
	span, from, to := blocks[i].Span, 0, len(p.text)
	if i > 0 {
		from = blocks[i-1].Span.End
	}
	if i+1 < len(blocks) {
		to = blocks[i+1].Span.Start
	}
	start, end := from+text.LineStart(p.text[from:], span.Start-from), text.LineEnd(p.text[:to], span.End)
	return setting{
		before:   text.Span{Start: start, End: span.Start},
		after:    text.Span{Start: span.End, End: end},
		follows:  i > 0 && start == from,
		precedes: i+1 < len(blocks) && end == to,
	}
}

// standsAlone reports whether a block among other text is meant to be read where it stands,
// as in a bundle with headings, and is not a string in a script or a value in a nested file.
func (p *PEM) standsAlone(b *Block, around setting, anyAtMargin, previousKept bool) bool {
	before := strings.TrimFunc(around.before.Of(p.text), isSpace)
	after := strings.TrimFunc(around.after.Of(p.text), isSpace)
	if around.follows {
		return previousKept
	}
	return before == "" && anyAtMargin && !b.escaped && (after == "" || opensText(after))
}

func opensText(s string) bool {
	return s[0] == '#' || s[0] < unicode.MaxASCII && unicode.IsLetter(rune(s[0]))
}

func (p *PEM) ownDefect(b *Block, around setting) (Defect, text.Span) {
	s := p.text
	switch {
	case b.end.label == "":
		return MissingEnd, b.begin.Span
	case b.Bytes == "":
		return LostLines, b.begin.Span
	case !b.begin.exact:
		return WrongDashes, b.begin.Span
	case !b.end.exact:
		return WrongDashes, b.end.Span
	case b.end.label != b.Label:
		return DifferentEnd, b.end.Span
	}
	inside := text.Span{Start: b.begin.End, End: b.end.Start}
	find := func(needle string) text.Span {
		at := inside.Start + strings.Index(inside.Of(s), needle)
		return text.Span{Start: at, End: at + len(needle)}
	}
	before, after := around.before.Of(s), strings.TrimFunc(around.after.Of(s), isSpace)
	endIndent := text.SkipBack(s, b.end.Start, text.Blanks)
	switch {
	case b.escaped:
		return EscapedBreaks, find(`\n`)
	case escapedBreakLen(after) > 0:
		return EscapedBreaks, around.after
	case strings.ContainsAny(inside.Of(s), foreignSpace[len(text.Blanks):]):
		return ForeignSpace, firstRun(inside.Of(s), foreignSpace[len(text.Blanks):]).Shift(inside.Start)
	case !text.EndsLine(s, text.Skip(s, inside.Start, text.Blanks)):
		return FoldedLines, b.begin.Span
	case !text.StartsLine(s, endIndent):
		return FoldedLines, b.end.Span
	case after != "" && !opensText(after):
		return TextAfterEnd, around.after
	case strings.Contains(before, text.BOM) && !around.follows:
		return ByteOrderMark, around.before
	case before != "" && !around.follows:
		if strings.TrimFunc(before, isSpace) != "" {
			return FoldedLines, b.begin.Span
		}
		return IndentedMarker, around.before
	case endIndent < b.end.Start:
		return IndentedMarker, text.Span{Start: endIndent, End: b.end.Start}
	case hasLoneCR(s, inside) || b.IsOpenSSH() && strings.Contains(s[inside.Start:min(b.Span.End+1, len(s))], "\r"):
		return CarriageReturns, b.begin.Span
	case b.IsOpenSSH():
		return p.openSSHDefect(b, around)
	}
	if at, found := blankLine(b, inside.Of(s)); found {
		return BlankLine, text.Span{Start: at, End: at}.Shift(inside.Start)
	}
	return 0, text.Span{}
}

func hasLoneCR(s string, inside text.Span) bool {
	for at := range text.Occurrences(inside.Of(s), "\r") {
		if !text.Is(s, inside.Start+at+1, "\n") {
			return true
		}
	}
	return false
}

// openSSHDefect finds what only ssh minds: it wants its markers exact, and the key first in the file.
func (p *PEM) openSSHDefect(b *Block, around setting) (Defect, text.Span) {
	lead := p.text[:b.Span.Start]
	switch {
	case p.text[b.begin.End] != '\n':
		return KeyWhitespace, b.begin.Span
	case around.after.Len() > 0 && strings.TrimFunc(around.after.Of(p.text), isSpace) == "" && !around.precedes:
		return KeyWhitespace, around.after
	case len(p.Blocks) > 1 || lead == "":
		return 0, text.Span{}
	case strings.TrimFunc(lead, isSpace) == "":
		return KeyWhitespace, text.Span{End: len(lead)}
	case onlyComments(p.text[b.Span.End:], nil) && !HasMarker(lead):
		// A key that a script writes out has more of the script after it.
		return TextBeforeKey, b.begin.Span
	}
	return 0, text.Span{}
}

// blankLine finds a blank line that OpenSSL refuses. It takes the first for the end of
// the headers, and after that it reads only lines of 64 characters.
func blankLine(b *Block, inside string) (offset int, found bool) {
	allowed := -1
	if len(b.headers) > 0 || isWrappedAt(b.lines, 64) && strings.Count(inside, " ")+strings.Count(inside, "\t") == 0 {
		allowed = len(b.headers) + 1
	}
	number := 0
	for line := range strings.Lines(inside) {
		if number > 0 && number != allowed && strings.Trim(line, text.Spaces) == "" {
			return offset, true
		}
		number, offset = number+1, offset+len(line)
	}
	return 0, false
}

func isWrappedAt(lines []string, width int) bool {
	last := len(lines) - 1
	return len(lines[last]) <= width && !slices.ContainsFunc(lines[:last], func(line string) bool { return len(line) != width })
}

func (p *PEM) checkGlue(b *Block, around setting) {
	after := around.after.Of(p.text)
	gap := text.Span{Start: b.Span.End, End: around.after.End - len(strings.TrimLeftFunc(after, isSpace))}
	edit := text.Edit{Span: gap, Text: p.lineEnding(b)}
	switch {
	case gap.End < around.after.End:
		p.add(GluedText, around.after, edit)
	case around.precedes:
		p.add(GluedBlocks, text.Span{Start: gap.Start - len(dashes), End: gap.End + len(dashes)}, edit)
	case strings.Trim(after, text.Blanks) != "":
		p.add(ForeignSpace, gap, text.Edit{Span: gap})
	}
}

// relay writes a block out afresh on lines of its own.
func (p *PEM) relay(b *Block, around setting) text.Edit {
	if b.Bytes == "" {
		return text.Edit{}
	}
	eol, width := p.lineEnding(b), 64
	switch {
	case len(b.lines) > 1 && len(b.lines[0]) >= width && len(b.headers) == 0 && isWrappedAt(b.lines, len(b.lines[0])):
		width = len(b.lines[0])
	case b.IsOpenSSH():
		width = 70
	}
	lines := []string{b.begin.Of(p.text)}
	if len(b.headers) > 0 {
		lines = append(append(lines, b.headers...), "")
	}
	lines = append(lines, text.Wrap(strings.Join(b.lines, ""), width, eol), b.end.Of(p.text))
	edit := text.Edit{Span: b.Span, Text: strings.Join(lines, eol)}

	before := strings.TrimRightFunc(around.before.Of(p.text), isSpace)
	if edit.Start = around.before.Start + len(before); before != "" && escapedBreakLen(before) != len(before) {
		edit.Text = eol + edit.Text
	}
	if b.IsOpenSSH() && strings.TrimFunc(p.text[:edit.Start], isSpace) == "" {
		edit.Start = 0
	}
	after := around.after.Of(p.text)
	after = strings.TrimLeftFunc(after[escapedBreakLen(after):], isSpace)
	edit.End = around.after.End - len(after)
	if rest := p.text[edit.End:]; strings.HasPrefix(rest, "\r") {
		if edit.End = text.Skip(p.text, edit.End, "\r"); text.Is(p.text, edit.End, "\n") {
			edit.End++
		}
		edit.Text += eol
	} else if !strings.HasPrefix(rest, "\n") {
		edit.Text += eol
	}
	return edit
}

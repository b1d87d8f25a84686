package pem

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Fault is one way in which PEM goes wrong.
type Fault uint8

// The faults. Those up to TextBeforeKey have no repair.
const (
	LostLines Fault = iota + 1
	StrayCharacters
	MissingBegin
	MissingEnd
	DifferentEnd
	WrongDashes
	TextBeforeBegin
	TextAfterEnd
	TextBeforeKey
	EscapedBreaks
	FoldedLines
	GluedBlocks
	GluedText
	ByteOrderMark
	IndentedMarker
	BlankLine
	LooseHeaders
	CarriageReturns
	ForeignSpace
	KeyWhitespace
	NoFinalNewline
)

// Spot is a fault at one place.
type Spot struct {
	Fault Fault
	At    text.Span
	Block int // in PEM.Blocks

	edit text.Edit
}

// diagnose keeps the blocks that the text delivers as PEM, and gives each at most one fault of its own.
func (p *PEM) diagnose(blocks []Block, bare bool) {
	settings := settingsOf(p.text, blocks)
	inBundle, kept := isBundle(blocks, settings), false
	for i, around := range settings {
		b := &blocks[i]
		around.afterKept = kept
		kept = isDelivered(p.text, b, around, bare, inBundle)
		if !kept {
			continue
		}
		p.Blocks = append(p.Blocks, *b)
		if fault, at := p.faultOf(b, around, bare); fault != 0 {
			p.add(fault, at, p.relay(b, around))
		} else {
			p.checkGlue(b, around)
		}
	}
	if len(p.Spots) == 0 && p.endsInMarker() {
		last := p.Blocks[len(p.Blocks)-1].end
		p.add(NoFinalNewline, last.Span, text.Replace(last.End, len(p.text), ""))
	}
}

func (p *PEM) endsInMarker() bool {
	return len(p.Blocks) > 0 && text.Skip(p.text, p.Blocks[len(p.Blocks)-1].end.End, text.Blanks) == len(p.text)
}

func (p *PEM) add(fault Fault, at text.Span, edit text.Edit) {
	p.Spots = append(p.Spots, Spot{Fault: fault, At: at, Block: len(p.Blocks) - 1, edit: edit})
}

// faultOf looks for what has no repair first, so that no repair is offered that would not be enough.
func (p *PEM) faultOf(b *Block, around setting, bare bool) (Fault, text.Span) {
	if fault, at := p.lastingFault(b, around, bare); fault != 0 {
		return fault, at
	}
	if fault, at := p.layoutFault(b, around); fault != 0 {
		return fault, at
	}
	if b.IsOpenSSH() {
		return p.openSSHFault(b, around)
	}
	return p.openSSLFault(b)
}

func (p *PEM) lastingFault(b *Block, around setting, bare bool) (Fault, text.Span) {
	lead, _ := trimGapLeft(around.lead.Of(p.text))
	before, _ := trimGapLeft(around.before.Of(p.text))
	after, _ := trimGapLeft(around.after.Of(p.text))
	switch {
	case b.strays:
		return StrayCharacters, b.begin.Span
	case b.begin.Len() == 0:
		return MissingBegin, b.end.Span
	case b.end.Len() == 0:
		return MissingEnd, b.begin.Span
	case b.Bytes == "":
		return LostLines, b.begin.Span
	case !b.begin.exact:
		return WrongDashes, b.begin.Span
	case !b.end.exact:
		return WrongDashes, b.end.Span
	case b.end.label != b.Label:
		return DifferentEnd, b.end.Span
	case before != "" && !around.follows && !isBundleComment(before) && strings.ContainsAny(b.Span.Of(p.text), text.Breaks):
		return TextBeforeBegin, around.before
	case after != "" && !opensText(after):
		return TextAfterEnd, around.after
	case b.IsOpenSSH() && bare && around.first && lead != "":
		return TextBeforeKey, b.begin.Span
	}
	return 0, text.Span{}
}

// layoutFault finds the faults in line breaks and white space that matter to a block of any kind.
func (p *PEM) layoutFault(b *Block, around setting) (Fault, text.Span) {
	s, inside := p.text, b.inside()
	before, escapeBefore := trimGapRight(around.before.Of(s))
	after, escapeAfter := trimGapLeft(around.after.Of(s))
	beginLineEnd := text.Skip(s, inside.Start, text.Blanks)
	endIndent := text.SkipBack(s, inside.End, text.Blanks)
	switch {
	case b.escaped:
		at := inside.Start + strings.Index(inside.Of(s), `\n`)
		return EscapedBreaks, text.Span{Start: at, End: at + len(`\n`)}
	case escapeBefore:
		return EscapedBreaks, around.before
	case escapeAfter:
		return EscapedBreaks, around.after
	case !text.IsASCII(inside.Of(s)) && strings.ContainsAny(inside.Of(s), text.UnicodeSpace):
		return ForeignSpace, text.FirstRun(inside.Of(s), text.UnicodeSpace).Shift(inside.Start)
	case !text.EndsLine(s, beginLineEnd):
		return FoldedLines, b.begin.Span
	case !text.StartsLine(s, endIndent):
		return FoldedLines, b.end.Span
	case before != "" && !around.follows:
		return FoldedLines, b.begin.Span
	case strings.Contains(around.before.Of(s), text.BOM) && !around.follows:
		return ByteOrderMark, around.before
	case around.before.Len() > 0 && !around.follows:
		return IndentedMarker, around.before
	case endIndent < inside.End:
		return IndentedMarker, text.Span{Start: endIndent, End: inside.End}
	case startsAfterLoneCR(s, around), isLoneCR(s, beginLineEnd):
		return CarriageReturns, b.begin.Span
	case isLoneCR(s, inside.End-1), after == "" && isLoneCR(s, around.after.End):
		return CarriageReturns, b.end.Span
	}
	return 0, text.Span{}
}

func (b *Block) inside() text.Span { return text.Span{Start: b.begin.End, End: b.end.Start} }

// isLoneCR finds a CR that ends a line for a person and for no reader of PEM. Inside a body they all skip it.
func isLoneCR(s string, at int) bool { return text.Is(s, at, "\r") && !text.Is(s, at+1, "\n") }

// startsAfterLoneCR leaves out the CR that ends the previous block's END line, which is that block's fault.
func startsAfterLoneCR(s string, around setting) bool {
	return !around.follows && isLoneCR(s, around.before.Start-1) &&
		(!around.afterKept || strings.Trim(around.lead.Of(s), text.Blanks+"\r") != "")
}

// openSSHFault finds what only ssh minds: it wants its markers exact, and the key first in the file.
func (p *PEM) openSSHFault(b *Block, around setting) (Fault, text.Span) {
	s := p.text
	switch {
	case s[b.begin.End] == '\r':
		return CarriageReturns, b.begin.Span
	case text.Is(s, b.end.End, "\r"):
		return CarriageReturns, b.end.Span
	case s[b.begin.End] != '\n':
		return KeyWhitespace, b.begin.Span
	case around.after.Len() > 0 && strings.TrimFunc(around.after.Of(s), text.IsSpace) == "" && !around.precedes:
		return KeyWhitespace, around.after
	case around.first && around.lead.Len() > 0 && strings.TrimFunc(around.lead.Of(s), text.IsSpace) == "":
		return KeyWhitespace, around.lead
	}
	return 0, text.Span{}
}

// openSSLWidth is the only width of line that OpenSSL reads after headers.
const openSSLWidth = 64

// openSSLFault finds what only OpenSSL minds. It takes the first blank line for the end of the
// headers, even if there are none, and after that it wants full lines and no other blank one.
func (p *PEM) openSSLFault(b *Block) (Fault, text.Span) {
	inside := b.inside()
	start := inside.Start + strings.IndexByte(inside.Of(p.text), '\n') + 1
	var lines []string
	gap, gapAt := -1, text.Span{}
	for line := range strings.Lines(p.text[start:inside.End]) {
		if trimmed := strings.TrimRight(line, text.Spaces); trimmed != "" {
			lines = append(lines, trimmed)
		} else if gap >= 0 || len(lines) > len(b.headers) {
			return BlankLine, text.Span{Start: start, End: start}
		} else {
			gap, gapAt = len(lines), text.Span{Start: start, End: start}
		}
		start += len(line)
	}
	switch {
	case gap < 0 && len(b.headers) == 0,
		gap >= 0 && slices.Equal(lines[:gap], b.headers) && text.IsWrappedAt(lines[gap:], openSSLWidth):
		return 0, text.Span{}
	case len(b.headers) > 0:
		return LooseHeaders, b.begin.Span
	}
	return BlankLine, gapAt
}

func (p *PEM) checkGlue(b *Block, around setting) {
	after := around.after.Of(p.text)
	gap := text.Span{Start: b.Span.End, End: around.after.End - len(strings.TrimLeftFunc(after, text.IsSpace))}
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

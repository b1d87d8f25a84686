package pem

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Repair mends every fault of one fault. No repair leaves the last END line without its newline.
func (p *PEM) Repair(fault Fault) string {
	var edits []text.Edit
	for _, f := range p.Spots {
		if f.Fault == fault {
			// Two blocks of one line both claim the gap between them, and the first has ended the line.
			if n := len(edits); n > 0 && f.edit.Start <= edits[n-1].End {
				f.edit.Start, f.edit.Text = edits[n-1].End, strings.TrimLeft(f.edit.Text, text.Breaks)
				f.edit.End = max(f.edit.End, f.edit.Start)
			}
			edits = append(edits, f.edit)
		}
	}
	repaired := text.Apply(p.text, edits)
	if trimmed := strings.TrimRight(repaired, text.Blanks); p.endsInMarker() && strings.HasSuffix(trimmed, dashes) {
		return trimmed + p.lineEnding(&p.Blocks[len(p.Blocks)-1])
	}
	return repaired
}

func (p *PEM) lineEnding(b *Block) string {
	if at := text.LineEnd(p.text[:b.Span.End], b.Span.Start); !b.IsOpenSSH() && strings.HasPrefix(p.text[at:], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// relay writes a block out afresh on lines of its own.
func (p *PEM) relay(b *Block, around setting) text.Edit {
	if b.Bytes == "" {
		return text.Edit{}
	}
	s, eol := p.text, p.lineEnding(b)
	edit := text.Edit{Text: p.layOut(b, eol)}

	before, _ := trimGapRight(around.before.Of(s))
	edit.Start = around.before.Start + len(before)
	switch {
	case b.IsOpenSSH() && around.first && strings.TrimFunc(s[:edit.Start], text.IsSpace) == "":
		edit.Start = 0
	case before != "", around.follows:
		edit.Text = eol + edit.Text
	case startsAfterLoneCR(s, around):
		edit.Start = text.SkipBack(s, edit.Start, "\r")
		edit.Text = eol + edit.Text
	}

	after, _ := trimGapLeft(around.after.Of(s))
	edit.End = around.after.End - len(after)
	edit.End = text.Skip(s, edit.End, "\r")
	if text.Is(s, edit.End, "\n") {
		edit.End++
	}
	return edit
}

// openSSHWidth is where ssh-keygen wraps.
const openSSHWidth = 70

// layOut keeps the width of the lines where every reader takes it.
func (p *PEM) layOut(b *Block, eol string) string {
	width := openSSLWidth
	switch {
	case len(b.headers) > 0:
	case len(b.lines) > 1 && len(b.lines[0]) >= width && text.IsWrappedAt(b.lines, len(b.lines[0])):
		width = len(b.lines[0])
	case b.IsOpenSSH():
		width = openSSHWidth
	}
	lines := []string{b.begin.Of(p.text)}
	if len(b.headers) > 0 {
		lines = append(append(lines, b.headers...), "")
	}
	lines = append(lines, text.Wrap(strings.Join(b.lines, ""), width, eol), b.end.Of(p.text))
	return strings.Join(lines, eol) + eol
}

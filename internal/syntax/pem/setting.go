package pem

import (
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// setting is the text around a block.
type setting struct {
	lead          text.Span // all since the previous block
	before, after text.Span // what shares a line with the markers
	first         bool
	afterKept     bool // the previous block is no quotation
	follows       bool // another block ends on the BEGIN line
	precedes      bool // another block begins on the END line
}

func settingsOf(s string, blocks []Block) []setting {
	settings := make([]setting, len(blocks))
	for i := range blocks {
		span, from, to := blocks[i].Span, 0, len(s)
		if i > 0 {
			from = blocks[i-1].Span.End
		}
		if i+1 < len(blocks) {
			to = blocks[i+1].Span.Start
		}
		start := from + text.LineStart(s[from:], span.Start-from)
		end := text.LineEnd(s[:to], span.End)
		settings[i] = setting{
			lead:     text.Span{Start: from, End: span.Start},
			before:   text.Span{Start: start, End: span.Start},
			after:    text.Span{Start: span.End, End: end},
			first:    i == 0,
			follows:  i > 0 && start == from,
			precedes: i+1 < len(blocks) && end == to,
		}
	}
	return settings
}

func (around setting) atMargin() bool { return around.before.Len() == 0 && !around.follows }

// isBundle reports whether a block stands at the margin with real line breaks, where a reader of PEM finds it.
func isBundle(blocks []Block, settings []setting) bool {
	for i, around := range settings {
		if around.atMargin() && !blocks[i].escaped {
			return true
		}
	}
	return false
}

// commentedOut reports whether a block was switched off with a #. A repair would switch it on again.
func commentedOut(s string, around setting) bool {
	before, _ := trimGapLeft(around.before.Of(s))
	return strings.HasPrefix(before, "#") && strings.TrimFunc(strings.TrimLeft(before, "#"), text.IsSpace) == ""
}

// isDelivered reports whether a reader of PEM is meant to get the block.
// bare says that the text is PEM and nothing else, so that no block in it is a quotation.
func isDelivered(s string, b *Block, around setting, bare, inBundle bool) bool {
	if (around.follows && !around.afterKept) || commentedOut(s, around) {
		return false
	}
	return bare || around.follows || standsAlone(s, b, around, inBundle)
}

// standsAlone reports whether a block among other text is meant to be read where it stands,
// as in a bundle with headings, and is not a string in a script or a value in a nested file.
func standsAlone(s string, b *Block, around setting, inBundle bool) bool {
	lead := strings.TrimRightFunc(around.lead.Of(s), text.IsSpace)
	after, _ := trimGapLeft(around.after.Of(s))
	switch {
	case !inBundle, b.strays, strings.TrimFunc(around.before.Of(s), text.IsSpace) != "", after != "" && !opensText(after):
		return false
	case around.atMargin() && !b.escaped:
		return true
	case lead == "":
		return around.first || around.afterKept
	}
	return !opensValue(lead[text.LineStart(lead, len(lead)):])
}

// opensValue reports whether a line of code or configuration leaves its value to the next line,
// which may then be indented or escaped on purpose.
func opensValue(line string) bool {
	if code, _, commented := strings.Cut(line, "#"); commented {
		line = strings.TrimRight(code, text.Blanks)
	}
	isUnderline := strings.HasSuffix(line, "==")
	line = strings.TrimRight(line, "+-0123456789")
	return strings.Contains(line, "<<") || (!isUnderline && text.Is(line, len(line)-1, "|>:=\"'`([{,\\"))
}

func opensText(s string) bool {
	return s[0] == '#' || (s[0] < unicode.MaxASCII && unicode.IsLetter(rune(s[0])))
}

// pasteMarks are what comes along when PEM is copied from a terminal or out of a string.
const pasteMarks = "%$\"'`"

// onlyComments reports whether the text around the blocks is no more than bundles carry: comments,
// the attributes that openssl prints, and paste marks after an END marker.
func onlyComments(s string, blocks []text.Span) bool {
	at := 0
	for i, block := range append(slices.Clip(blocks), text.Span{Start: len(s), End: len(s)}) {
		if i > 0 {
			at = text.Skip(s[:block.Start], at, pasteMarks)
		}
		for line := range strings.Lines(s[at:block.Start]) {
			if !isBundleComment(line) {
				return false
			}
		}
		at = block.End
	}
	return true
}

func isBundleComment(line string) bool {
	line, _ = trimGapLeft(line)
	for _, prefix := range []string{"#", "subject=", "issuer=", "Bag Attributes", "Key Attributes", "friendlyName:", "localKeyID:"} {
		if strings.HasPrefix(line, prefix) {
			return !strings.HasPrefix(line, "#!")
		}
	}
	return line == ""
}

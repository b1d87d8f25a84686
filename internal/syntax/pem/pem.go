// Package pem finds the PEM blocks in a text, says what is wrong with them, and repairs that.
package pem

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const openSSHLabel = "OPENSSH PRIVATE KEY"

// PEM is what a text holds between BEGIN and END markers, read as leniently as a person would.
type PEM struct {
	// Blocks leaves out dummies, PGP and age armour, and blocks quoted in scripts, prose or other files.
	Blocks []Block
	Spots  []Spot
	// Embedded says that a real block was left out of Blocks because it is quoted in other text.
	Embedded bool

	text string
}

// Block is one certificate, key or the like.
type Block struct {
	Label string
	Span  text.Span
	// Bytes is the decoded body, and empty when a part of it is lost.
	Bytes string

	begin, end marker // one that is missing has no span
	headers    []string
	lines      []string
	escaped    bool
	strays     bool // the body is whole but for characters that are no base64
	stub       bool // only the first lines of a body
}

// IsOpenSSH reports whether the block is read by ssh, which forgives less than OpenSSL.
func (b *Block) IsOpenSSH() bool { return b.Label == openSSHLabel }

// Scan finds the blocks in s and what is wrong with them.
// It takes no block for a quotation if s is declared to be PEM, whatever text surrounds it.
func Scan(s string, declared bool) *PEM {
	p := &PEM{text: s}
	markers := findMarkers(s)
	var blocks []Block
	var armour []text.Span
	anyWhole := false
	for i, m := range markers {
		var block Block
		var genuine bool
		switch {
		case m.begins && i+1 < len(markers):
			block, genuine = readBlock(s, m, markers[i+1])
		case m.begins:
			block, genuine = readBlock(s, m, marker{Span: text.Span{Start: len(s), End: len(s)}, begins: true})
		case i == 0:
			block, genuine = readBackward(s, 0, m)
		case !markers[i-1].begins:
			block, genuine = readBackward(s, markers[i-1].End, m)
		default:
			continue
		}
		block.stub = !genuine && block.end.Len() > 0 && isStartOfABody(block.lines)
		armour = append(armour, block.Span)
		anyWhole = anyWhole || block.Bytes != ""
		if genuine || block.stub {
			blocks = append(blocks, block)
		}
	}
	// Alone, the first lines of a block are an example. Beside a whole block, they are what is left of one.
	if !anyWhole {
		blocks = slices.DeleteFunc(blocks, func(b Block) bool { return b.stub })
	}
	p.diagnose(blocks, declared || onlyComments(s, armour))
	p.Embedded = len(p.Blocks) < len(blocks)
	return p
}

// Sound reports whether every consumer but ssh can read the blocks.
func (p *PEM) Sound() bool {
	return len(p.Blocks) > 0 && (len(p.Spots) == 0 || p.Spots[0].Fault == NoFinalNewline)
}

func readBlock(s string, begin, next marker) (b Block, genuine bool) {
	b = Block{Label: begin.label, Span: begin.Span, begin: begin}
	inside := s[begin.End:next.Start]
	b.lines = strings.FieldsFunc(expandBreaks(inside), text.IsSpace)
	if w := b.lines; len(w) >= 4 && w[0] == "Proc-Type:" && w[1] == "4,ENCRYPTED" && w[2] == "DEK-Info:" && namesCipher(w[3]) {
		b.headers, b.lines = []string{w[0] + " " + w[1], w[2] + " " + w[3]}, w[4:]
	}
	if next.begins {
		b.lines = leadingBody(b.lines)
		for _, line := range b.lines {
			b.Span.End += strings.Index(s[b.Span.End:], line) + len(line)
		}
	} else {
		b.end, b.Span.End = next, next.End
	}
	b.escaped = strings.Contains(b.Span.Of(s), `\n`)
	if strings.HasPrefix(b.Label, "PGP ") || strings.HasPrefix(b.Label, "AGE ") {
		return b, false
	}
	var state integrity
	state, b.Bytes = judgeBody(b.Label, b.lines, len(b.headers) > 0)
	if state == dummy && !next.begins {
		b.strays = hasStrays(b.Label, b.lines)
	}
	return b, state != dummy || b.strays
}

// readBackward reads the lines before an END that has no BEGIN. Only a whole body counts.
func readBackward(s string, from int, end marker) (b Block, genuine bool) {
	words := strings.FieldsFunc(s[from:end.Start], text.IsSpace)
	first := max(len(words)-1, 0)
	for first > 0 && len(words[first-1]) >= openSSLWidth && text.AllBase64(words[first-1]) {
		first--
	}
	b = Block{Label: end.label, Span: end.Span, end: end, lines: words[first:]}
	if state, _ := judgeBody(b.Label, b.lines, false); state != whole {
		return b, false
	}
	for _, line := range slices.Backward(b.lines) {
		b.Span.Start = strings.LastIndex(s[:b.Span.Start], line)
	}
	return b, true
}

// namesCipher reports whether a word is a cipher and its initialisation vector, as in AES-128-CBC,0A1B.
func namesCipher(word string) bool {
	return strings.Contains(word, ",") && text.AllBase64(strings.NewReplacer("-", "", ",", "").Replace(word))
}

// leadingBody takes the full lines after a BEGIN that has no END, and the short one that ends them.
// It takes nothing when the next word shows that the rest was left out on purpose.
func leadingBody(words []string) []string {
	for i, word := range words {
		if isElision(word) {
			return nil
		}
		if !text.AllBase64(word) || (i > 0 && len(words[i-1]) < len(words[0])-1) {
			return words[:i]
		}
	}
	return words
}

// CutShort finds a last block that breaks off in a real body, as the first line of wrapped base64 does.
// Elsewhere than in a field for PEM, that is how an example looks.
func (p *PEM) CutShort() (begin text.Span, found bool) {
	markers := findMarkers(p.text)
	if len(markers) == 0 || len(p.Spots) > 0 {
		return begin, false
	}
	last := markers[len(markers)-1]
	lines := strings.Fields(p.text[last.End:])
	body := strings.Join(lines, "")
	if !last.begins || !isKnownLabel(last.label) || len(body) < shortestBody || !text.AllBase64(body) || hasFiller(body) || hasProse(lines) {
		return begin, false
	}
	start, _ := base64.StdEncoding.DecodeString(body[:shortestBody])
	_, declared := derLength(string(start))
	return last.Span, declared || strings.HasPrefix(openSSHMagic, string(start))
}

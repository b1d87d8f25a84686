package layer

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

const (
	dashes       = "-----"
	openSSHLabel = "OPENSSH PRIVATE KEY"
	// anyDash includes what word processors turn dashes into.
	anyDash      = "-–—"
	longestLabel = 48
)

// EncodedMarkers are how "-----BEGIN" reads in base64 at each of the three alignments, and encoded twice.
var EncodedMarkers = [...]string{"LS1CRUdJT", "LS0tQkVHSU", "0tLUJFR0lO", "TFMwdExTMUNSVWRKV"}

// ShowsEncodedMarker reports whether s looks like the base64 of something with PEM in it.
func ShowsEncodedMarker(s string) bool {
	for _, marker := range EncodedMarkers {
		if strings.Contains(s, marker) {
			return true
		}
	}
	return false
}

// HasMarker reports whether s has a BEGIN after dashes.
func HasMarker(s string) bool {
	for at := range text.Occurrences(s, "BEGIN") {
		if MarkerAt(s, at) {
			return true
		}
	}
	return false
}

// MarkerAt reports whether dashes precede the word at offset at.
func MarkerAt(s string, at int) bool {
	before := s[max(at-len("—"), 0):at]
	return len(before)-len(strings.TrimRight(before, anyDash)) >= len("--")
}

// PEM is what a text holds between BEGIN and END markers, read as leniently as a person would.
type PEM struct {
	// Blocks leaves out dummies, PGP and age armour, and blocks quoted in scripts, prose or other files.
	Blocks []Block
	Faults []Fault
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

	begin, end marker // end has no label when it is missing
	headers    []string
	lines      []string
	escaped    bool
}

// IsOpenSSH reports whether the block is read by ssh, which forgives less than OpenSSL.
func (b *Block) IsOpenSSH() bool { return b.Label == openSSHLabel }

// marker is a BEGIN or END line.
type marker struct {
	text.Span
	begins bool
	label  string
	exact  bool // five dashes on either side
}

// ScanPEM finds the blocks in s and what is wrong with them.
func ScanPEM(s string) *PEM {
	p := &PEM{text: s}
	markers := findMarkers(s)
	var blocks []Block
	var armour []text.Span
	for i, begin := range markers {
		if !begin.begins {
			continue
		}
		next := marker{Span: text.Span{Start: len(s), End: len(s)}, begins: true}
		if i+1 < len(markers) {
			next = markers[i+1]
		}
		block, real := readBlock(s, begin, next)
		if armour = append(armour, block.Span); real {
			blocks = append(blocks, block)
		}
	}
	p.diagnose(blocks, onlyComments(s, armour))
	p.Embedded = len(p.Blocks) < len(blocks)
	return p
}

// Markers are the spans of the well-formed BEGIN and END lines in s.
func Markers(s string) []text.Span {
	var spans []text.Span
	for _, m := range findMarkers(s) {
		if m.exact {
			spans = append(spans, m.Span)
		}
	}
	return spans
}

func findMarkers(s string) []marker {
	var markers []marker
	for at := 0; ; {
		n := strings.IndexAny(s[at:], anyDash)
		if n < 0 {
			return markers
		}
		start := at + n
		at = len(s) - len(strings.TrimLeft(s[start:], anyDash))
		if m, ok := readMarker(s, start, at); ok {
			markers, at = append(markers, m), m.End
		}
	}
}

func readMarker(s string, start, word int) (marker, bool) {
	rest, begins := strings.CutPrefix(s[word:], "BEGIN")
	if !begins {
		rest = strings.TrimPrefix(rest, "END")
	}
	labelEnd := text.Skip(rest[:min(len(rest), longestLabel)], 0, " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
	after := strings.TrimLeft(rest[labelEnd:], anyDash)
	closing := rest[labelEnd : len(rest)-len(after)]
	if len(rest) == len(s)-word || !MarkerAt(s, word) || !text.Is(rest, 0, " ") || labelEnd < 2 {
		return marker{}, false
	}
	// In a glued pair, the second half of the dashes opens the next marker.
	if strings.HasPrefix(after, "BEGIN") && len(closing) > len(dashes) && strings.HasSuffix(closing, dashes) {
		closing = closing[:len(closing)-len(dashes)]
	}
	label := strings.TrimSpace(rest[:labelEnd])
	return marker{
		Span:   text.Span{Start: start, End: len(s) - len(rest) + labelEnd + len(closing)},
		begins: begins,
		label:  label,
		exact:  s[start:word] == dashes && closing == dashes && len(label) == labelEnd-1,
	}, true
}

// escapedBreaks are line breaks that were escaped once or twice and never expanded.
var escapedBreaks = []string{`\\r\\n`, `\\n`, `\r\n`, `\n`}

func escapedBreakLen(s string) int {
	for _, escape := range escapedBreaks {
		if strings.HasPrefix(s, escape) {
			return len(escape)
		}
	}
	return 0
}

func readBlock(s string, begin, next marker) (b Block, real bool) {
	b = Block{Label: begin.label, Span: text.Span{Start: begin.Start, End: next.Start}, begin: begin}
	inside := s[begin.End:next.Start]
	if !next.begins {
		b.end, b.Span.End = next, next.End
	}
	if b.escaped = strings.Contains(inside, `\n`); b.escaped {
		for _, escape := range escapedBreaks {
			inside = strings.ReplaceAll(inside, escape, "\n")
		}
	}
	words := strings.FieldsFunc(inside, isSpace)
	for len(words) >= 2 && (words[0] == "Proc-Type:" || words[0] == "DEK-Info:") {
		b.headers, words = append(b.headers, words[0]+" "+words[1]), words[2:]
	}
	if next.begins {
		words = leadingBody(words)
		b.Span.End = text.SkipBack(s, next.Start, text.Spaces)
	}
	b.lines = words
	if strings.HasPrefix(b.Label, "PGP ") || strings.HasPrefix(b.Label, "AGE ") {
		return b, false
	}
	var state integrity
	state, b.Bytes = judgeBody(b.Label, words, len(b.headers) > 0)
	return b, state != dummy
}

// leadingBody takes the full lines after a BEGIN that has no END, and the short one that ends them.
// It takes nothing when dots show that the rest was left out on purpose.
func leadingBody(words []string) []string {
	for i, word := range words {
		if strings.Contains(word, "..") || strings.Contains(word, "…") {
			return nil
		}
		if !allBase64(word) || i > 0 && len(words[i-1]) < len(words[0]) {
			return words[:i]
		}
	}
	return words
}

// onlyComments reports whether the text around the blocks is no more than bundles carry:
// comments, and the attributes that openssl prints.
func onlyComments(s string, blocks []text.Span) bool {
	at := 0
	for _, block := range append(blocks, text.Span{Start: len(s), End: len(s)}) {
		for line := range strings.Lines(s[at:block.Start]) {
			if !isBundleComment(strings.TrimFunc(line, isSpace)) {
				return false
			}
		}
		at = block.End
	}
	return true
}

func isBundleComment(line string) bool {
	for _, prefix := range []string{"#", "subject=", "issuer=", "Bag Attributes", "Key Attributes", "friendlyName:", "localKeyID:"} {
		if strings.HasPrefix(line, prefix) {
			return !strings.HasPrefix(line, "#!")
		}
	}
	return escapedBreakLen(line) == len(line)
}

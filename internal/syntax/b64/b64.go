// Package b64 reads text that has to be base64, and says what is wrong with it.
package b64

import (
	"encoding/base64"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Fault is the worst thing wrong with text that has to be base64.
type Fault uint8

// The faults, mildest first. Up to ExcessPadding there is only one reading of the text.
const (
	Canonical Fault = iota
	TrailingBits
	LineBreaks
	Spaces
	ExcessPadding
	MissingPadding
	URLAlphabet
	StrayEnds
	UnencodedPEM
	PaddedChunks
	Damaged
	NotBase64
)

// Reading is a reading of text as base64.
type Reading struct {
	Fault Fault
	At    text.Span // the first faulty bytes
	// Decoded is what the text means, or most likely means. It is empty from PaddedChunks on.
	Decoded string

	source string
}

// foreignSpace is white space that no base64 decoder forgives.
const foreignSpace = text.Blanks + text.UnicodeSpace

// Certain reports whether Decoded is the only possible reading.
func (b *Reading) Certain() bool { return b.Fault <= ExcessPadding }

// Encode is the canonical base64 of s.
func Encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// Read judges s as Kubernetes does: CR and LF are dropped, and anything else must be standard base64.
func Read(s string, paddingOptional bool) *Reading {
	b := read(s, paddingOptional)
	if b.Fault != NotBase64 {
		return b
	}
	if inner, stray := withoutStrayEnds(s); inner != s {
		if within := read(inner, paddingOptional); within.Certain() && isPlainly(inner, within.Decoded) {
			return &Reading{Fault: StrayEnds, At: stray, Decoded: within.Decoded, source: s}
		}
	}
	if isDamaged(s) {
		b.Fault = Damaged
	}
	return b
}

func read(s string, paddingOptional bool) *Reading {
	b := &Reading{source: s, At: text.Span{End: len(s)}}
	// Nearly every value is canonical, and needs none of the guesses below.
	if decoded, err := base64.StdEncoding.Strict().DecodeString(s); err == nil && base64.StdEncoding.EncodedLen(len(decoded)) == len(s) {
		b.Decoded = string(decoded)
		return b
	}
	if pem.HasWholeMarker(s) {
		b.Fault, b.Decoded = UnencodedPEM, s
		return b
	}
	words := strings.FieldsFunc(s, text.IsSpace)
	compact := strings.Join(words, "")
	body := strings.TrimRight(compact, "=")
	standard := strings.ReplaceAll(strings.ReplaceAll(body, "-", "+"), "_", "/")
	decoded, err := base64.RawStdEncoding.DecodeString(standard)
	if err != nil || (body == "" && compact != "") {
		b.Fault = NotBase64
		if arePaddedChunks(compact) {
			b.Fault = PaddedChunks
		}
		return b
	}
	b.Decoded = string(decoded)
	padding := len(compact) - len(body)
	due := base64.StdEncoding.EncodedLen(len(decoded)) - len(body)
	exact := base64.RawStdEncoding.EncodeToString(decoded) == standard
	plainly := plainlyBase64(body, b.Decoded, padding > 0, exact)
	inner := strings.TrimFunc(s, text.IsSpace)
	lastData := strings.LastIndexFunc(s, func(r rune) bool { return r != '=' && !text.IsSpace(r) })
	padAt := text.Span{Start: lastData + 1, End: len(strings.TrimRightFunc(s, text.IsSpace))}
	switch {
	case strings.ContainsAny(inner, foreignSpace) && !isWrapped(words, b.Decoded),
		standard != body && (!plainly || strings.ContainsAny(body, "+/")),
		!plainly && (padding > due || (padding < due && !paddingOptional)):
		b.Fault, b.Decoded = NotBase64, ""
	case standard != body:
		at := strings.IndexAny(s, "-_")
		b.Fault, b.At = URLAlphabet, text.Span{Start: at, End: at + 1}
	case padding > due:
		b.Fault, b.At = ExcessPadding, padAt
	case padding < due && (!paddingOptional || padding > 0):
		b.Fault, b.At = MissingPadding, text.Span{Start: lastData, End: padAt.End}
	case strings.ContainsAny(s, foreignSpace):
		b.Fault, b.At = Spaces, text.FirstRun(s, foreignSpace)
	case len(compact) < len(s):
		b.Fault, b.At = LineBreaks, text.FirstRun(s, text.Breaks)
	case !exact:
		b.Fault, b.At = TrailingBits, text.Span{Start: lastData, End: lastData + 1}
	}
	return b
}

func arePaddedChunks(compact string) bool {
	end := text.Skip(compact, strings.IndexByte(compact, '=')+1, "=")
	_, err := base64.StdEncoding.DecodeString(compact[:end])
	return end > 0 && err == nil && len(compact)-end >= 4 && text.AllBase64(compact[end:])
}

// shortestGuess keeps short words, which often decode by chance, from being taken for base64.
const shortestGuess = 8

// Guess reads text that nothing declares to be base64, if it is the base64 of other text.
func Guess(s string) *Reading {
	if len(s) < shortestGuess {
		return nil
	}
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err != nil || len(decoded) == 0 || !text.IsText(string(decoded)) {
		return nil
	}
	return &Reading{Decoded: string(decoded), source: s}
}

// Shape describes how the text is wrapped: the width of its first line, and what follows that line.
// The width is 0 for one line, and for lines that follow no pattern.
func (b *Reading) Shape() (width int, separator string) {
	inner := strings.TrimFunc(b.source, text.IsSpace)
	width = strings.IndexFunc(inner, text.IsSpace)
	if width < 0 {
		return 0, ""
	}
	separator = inner[width : len(inner)-len(strings.TrimLeftFunc(inner[width:], text.IsSpace))]
	if !text.IsWrappedAt(strings.Split(inner, separator), width) {
		return 0, ""
	}
	return width, separator
}

// EncodeAlike encodes s with this text's wrapping and surrounding white space,
// which are another rule's business.
func (b *Reading) EncodeAlike(s string) string {
	encoded := Encode(s)
	if width, separator := b.Shape(); width > 0 {
		encoded = text.Wrap(encoded, width, separator)
	}
	start := len(b.source) - len(strings.TrimLeftFunc(b.source, text.IsSpace))
	end := max(len(strings.TrimRightFunc(b.source, text.IsSpace)), start)
	return b.source[:start] + encoded + b.source[end:]
}

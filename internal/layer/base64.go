package layer

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// Base64Fault is the worst thing wrong with text that has to be base64.
type Base64Fault uint8

// The faults, mildest first. Up to ExcessPadding there is only one reading of the text.
const (
	Canonical Base64Fault = iota
	TrailingBits
	LineBreaks
	Spaces
	ExcessPadding
	MissingPadding
	URLAlphabet
	UnencodedPEM
	PaddedChunks
	NotBase64
)

// Base64 is a reading of text as base64.
type Base64 struct {
	Fault Base64Fault
	At    text.Span // the first faulty bytes
	// Decoded is what the text means, or most likely means. It is empty from PaddedChunks on.
	Decoded string

	source string
}

const (
	// unicodeSpace is what editors and chat programs add unseen.
	unicodeSpace = "\u00a0\u200b\ufeff"
	// foreignSpace is white space that no base64 decoder forgives.
	foreignSpace = text.Blanks + unicodeSpace
)

// Certain reports whether Decoded is the only possible reading.
func (b *Base64) Certain() bool { return b.Fault <= ExcessPadding }

// Encode is the canonical base64 of s.
func Encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// ReadBase64 judges s as Kubernetes does: CR and LF are dropped, and anything else must be standard base64.
func ReadBase64(s string, paddingOptional bool) *Base64 {
	b := &Base64{source: s, At: text.Span{End: len(s)}}
	// Nearly every value is canonical, and needs none of the guesses below.
	if decoded, err := base64.StdEncoding.Strict().DecodeString(s); err == nil && base64.StdEncoding.EncodedLen(len(decoded)) == len(s) {
		b.Decoded = string(decoded)
		return b
	}
	if HasMarker(s) && len(findMarkers(s)) > 0 {
		b.Fault, b.Decoded = UnencodedPEM, s
		return b
	}
	words := strings.FieldsFunc(s, isSpace)
	compact := strings.Join(words, "")
	body := strings.TrimRight(compact, "=")
	standard := strings.ReplaceAll(strings.ReplaceAll(body, "-", "+"), "_", "/")
	decoded, err := base64.RawStdEncoding.DecodeString(standard)
	if err != nil || body == "" && compact != "" {
		if b.Fault = NotBase64; arePaddedChunks(compact) {
			b.Fault = PaddedChunks
		}
		return b
	}
	b.Decoded = string(decoded)
	padding, due := len(compact)-len(body), -len(body)&3
	exact := base64.RawStdEncoding.EncodeToString(decoded) == standard
	plainly := plainlyBase64(body, b.Decoded, padding > 0, exact)
	inner := strings.TrimFunc(s, isSpace)
	lastData := strings.LastIndexFunc(s, func(r rune) bool { return r != '=' && !isSpace(r) })
	padAt := text.Span{Start: lastData + 1, End: len(strings.TrimRightFunc(s, isSpace))}
	switch {
	case strings.ContainsAny(inner, foreignSpace) && !isWrapped(words, b.Decoded),
		standard != body && (!plainly || strings.ContainsAny(body, "+/")),
		!plainly && (padding > due || padding < due && !paddingOptional):
		b.Fault, b.Decoded = NotBase64, ""
	case standard != body:
		at := strings.IndexAny(s, "-_")
		b.Fault, b.At = URLAlphabet, text.Span{Start: at, End: at + 1}
	case padding > due:
		b.Fault, b.At = ExcessPadding, padAt
	case padding < due && (!paddingOptional || padding > 0):
		b.Fault, b.At = MissingPadding, text.Span{Start: lastData, End: padAt.End}
	case strings.ContainsAny(s, foreignSpace):
		b.Fault, b.At = Spaces, firstRun(s, foreignSpace)
	case len(compact) < len(s):
		b.Fault, b.At = LineBreaks, firstRun(s, text.Breaks)
	case !exact:
		b.Fault, b.At = TrailingBits, text.Span{Start: lastData, End: lastData + 1}
	}
	return b
}

func isSpace(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == '\n' || r >= utf8.RuneSelf && strings.ContainsRune(foreignSpace, r)
}

func firstRun(s, set string) text.Span {
	start := strings.IndexAny(s, set)
	return text.Span{Start: start, End: len(s) - len(strings.TrimLeft(s[start:], set))}
}

func arePaddedChunks(compact string) bool {
	end := text.Skip(compact, strings.IndexByte(compact, '=')+1, "=")
	_, err := base64.StdEncoding.DecodeString(compact[:end])
	return end > 0 && err == nil && len(compact)-end >= 4 && allBase64(compact[end:])
}

func allBase64(s string) bool {
	for i := range len(s) {
		if !isBase64(s[i]) {
			return false
		}
	}
	return true
}

func isBase64(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '/' <= c && c <= '9' || c == '+' || c == '='
}

// shortestGuess keeps short words, which often decode by chance, from being taken for base64.
const shortestGuess = 8

// guessBase64 reads text that nothing declares to be base64, if it is the base64 of other text.
func guessBase64(s string) *Base64 {
	if len(s) < shortestGuess {
		return nil
	}
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err != nil || len(decoded) == 0 || !IsText(string(decoded)) {
		return nil
	}
	return &Base64{Decoded: string(decoded), source: s}
}

// Shape describes how the text is wrapped: the width of its first line, and what follows that line.
// The width is 0 for one line, and for lines that follow no pattern.
func (b *Base64) Shape() (width int, separator string) {
	inner := strings.TrimFunc(b.source, isSpace)
	width = strings.IndexFunc(inner, isSpace)
	if width < 0 {
		return 0, ""
	}
	separator = inner[width : len(inner)-len(strings.TrimLeftFunc(inner[width:], isSpace))]
	if !isWrappedAt(strings.Split(inner, separator), width) {
		return 0, ""
	}
	return width, separator
}

// EncodeAlike encodes s with this text's wrapping and surrounding white space,
// which are another rule's business.
func (b *Base64) EncodeAlike(s string) string {
	encoded := Encode(s)
	if width, separator := b.Shape(); width > 0 {
		encoded = text.Wrap(encoded, width, separator)
	}
	start := len(b.source) - len(strings.TrimLeftFunc(b.source, isSpace))
	end := max(len(strings.TrimRightFunc(b.source, isSpace)), start)
	return b.source[:start] + encoded + b.source[end:]
}

// IsText reports whether s is UTF-8 without control characters other than tabs and line breaks.
func IsText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	})
}

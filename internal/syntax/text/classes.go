package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// UnicodeSpace is what editors and chat programs add unseen.
	UnicodeSpace = "\u00a0\u200b\ufeff"
	// NarrowestWrap is longer than nearly any word, and narrower than any tool wraps base64.
	NarrowestWrap = 20
)

// IsSpace reports whether r is ASCII white space or one of UnicodeSpace.
func IsSpace(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == '\n' || (r >= utf8.RuneSelf && strings.ContainsRune(UnicodeSpace, r))
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsBase64 reports whether c is in the standard base64 alphabet, or is its padding.
func IsBase64(c byte) bool { return IsLetter(c) || IsDigit(c) || c == '+' || c == '/' || c == '=' }

// AllBase64 reports whether IsBase64 holds for each byte of s.
func AllBase64(s string) bool { return Alphanumeric(s, "+/=") }

// Alphanumeric reports whether s has only ASCII letters, digits and bytes of also.
func Alphanumeric(s, also string) bool {
	for i := range len(s) {
		if !IsLetter(s[i]) && !IsDigit(s[i]) && !Among(s[i], also) {
			return false
		}
	}
	return true
}

// IsText reports whether s is UTF-8 without control characters other than tabs and line breaks.
func IsText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	})
}

// IsASCII reports whether s has no byte above 127.
func IsASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// IsASCIIText reports whether both IsASCII and IsText hold.
func IsASCIIText(s string) bool { return IsASCII(s) && IsText(s) }

// ReadsAsWords reports whether s changes between small letters, capitals and digits as seldom as
// a name does. Random base64 changes at most characters.
func ReadsAsWords(s string) bool {
	runs, last := 0, rune(0)
	for _, r := range s {
		class := '-'
		switch {
		case unicode.IsLower(r):
			class = 'a'
		case unicode.IsUpper(r):
			class = 'A'
		case unicode.IsDigit(r):
			class = '0'
		}
		if class != last && class != '-' && (class != 'a' || last != 'A') {
			runs++
		}
		last = class
	}
	return len(s) >= 4*runs
}

// Quoted reports whether s starts and ends with the same quote.
func Quoted(s string) bool { return len(s) >= 2 && Is(s, 0, `"'`) && s[0] == s[len(s)-1] }

// Digits are the decimal ones, as a set.
const Digits = "0123456789"

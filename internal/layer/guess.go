package layer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// narrowestWrap is longer than nearly any word, and narrower than any tool wraps.
const narrowestWrap = 20

// isWrapped tells base64 with spaces at its wrap points from a sentence that decodes without them.
func isWrapped(words []string, decoded string) bool {
	if isASCIIText(decoded) || isDER(decoded) {
		return true
	}
	padded := strings.HasSuffix(words[len(words)-1], "=")
	for _, word := range words[:len(words)-1] {
		if len(word) < narrowestWrap && (!padded || readsAsWords(word)) {
			return false
		}
	}
	return true
}

// shortestRandom is the unpadded length of 16 bytes, the shortest key in common use.
const shortestRandom = 22

// plainlyBase64 tells damaged base64 from a password or token that was never encoded.
// exact says that the unused bits of the last character are zero, as an encoder leaves them.
func plainlyBase64(body, decoded string, padded, exact bool) bool {
	switch {
	case !exact:
		return false
	case isDER(decoded), IsText(decoded) && (padded || len(decoded) >= 8 || isASCIIText(decoded) && !readsAsWords(body)):
		return true
	case padded:
		return !readsAsWords(body)
	}
	prefix, _, separated := strings.Cut(strings.ReplaceAll(body, "-", "_"), "_")
	isToken := separated && len(prefix) >= 2 && strings.IndexFunc(prefix, func(r rune) bool { return !unicode.IsLower(r) }) < 0
	mixedCase := strings.ContainsFunc(body, unicode.IsUpper) && strings.ContainsFunc(body, unicode.IsLower)
	return len(body) >= shortestRandom && mixedCase && !isToken && !readsAsWords(body)
}

// readsAsWords reports whether s changes between small letters, capitals and digits as seldom as
// a name does. Random base64 changes at most characters.
func readsAsWords(s string) bool {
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

func isASCIIText(s string) bool { return isASCII(s) && IsText(s) }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

package b64

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// isWrapped tells base64 with spaces at its wrap points from a sentence that decodes without them.
func isWrapped(words []string, decoded string) bool {
	if text.IsASCIIText(decoded) || pem.IsDER(decoded) {
		return true
	}
	padded := strings.HasSuffix(words[len(words)-1], "=")
	for _, word := range words[:len(words)-1] {
		if len(word) < text.NarrowestWrap && (!padded || text.ReadsAsWords(word)) {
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
	case pem.IsDER(decoded), text.IsText(decoded) && (padded || len(decoded) >= 8 || (text.IsASCIIText(decoded) && !text.ReadsAsWords(body))):
		return true
	case padded:
		return !text.ReadsAsWords(body)
	}
	prefix, _, separated := strings.Cut(strings.ReplaceAll(body, "-", "_"), "_")
	isToken := separated && len(prefix) >= 2 && strings.IndexFunc(prefix, func(r rune) bool { return !unicode.IsLower(r) }) < 0
	mixedCase := strings.ContainsFunc(body, unicode.IsUpper) && strings.ContainsFunc(body, unicode.IsLower)
	return len(body) >= shortestRandom && mixedCase && !isToken && !text.ReadsAsWords(body)
}

// What comes along with a paste: a prompt's sign, quotes, an escaped newline, Python's b'…'.
var (
	strayStart = text.Pattern(`^(b'|[^\pL\pN+/=\s]{0,3})`)
	strayEnd   = text.Pattern(`(\\n['"]?|[^\pL\pN+/=\s]{0,3})$`)
)

// withoutStrayEnds also gives the place of the first thing that it took off.
func withoutStrayEnds(s string) (inner string, first text.Span) {
	const maxStray = 3 * utf8.UTFMax
	start := text.Skip(s, 0, text.Spaces)
	head := text.Span{Start: start, End: start + len(strayStart().FindString(s[start:]))}
	end := max(text.SkipBack(s, len(s), text.Spaces), head.End)
	from := max(end-maxStray, head.End)
	tail := text.Span{Start: end - len(strayEnd().FindString(s[from:end])), End: end}
	switch {
	case head.Len() > 0:
		return s[head.End:tail.Start], head
	case tail.Len() > 0:
		return s[head.End:tail.Start], tail
	}
	return s, tail
}

// isPlainly is plainlyBase64 for text that decodes as it is.
func isPlainly(s, decoded string) bool {
	compact := strings.Join(strings.FieldsFunc(s, text.IsSpace), "")
	body := strings.TrimRight(compact, "=")
	return decoded != "" && plainlyBase64(body, decoded, body != compact, true)
}

// isDamaged reports whether text that does not decode came out of an encoder all the same:
// it starts as encoded text or DER does, or is long, random and padded.
func isDamaged(s string) bool {
	inner, _ := withoutStrayEnds(s)
	if len(inner) < shortestGuess || (strings.Contains(inner, " ") && text.ReadsAsWords(inner)) {
		return false
	}
	start, err := base64.StdEncoding.DecodeString(inner[:shortestGuess])
	padded := len(inner) >= shortestRandom && strings.HasSuffix(inner, "=") && text.Alphanumeric(inner, "+/=-_")
	return !text.ReadsAsWords(inner) && (padded || (err == nil && (text.IsASCIIText(string(start)) || strings.HasPrefix(inner, "MII"))))
}

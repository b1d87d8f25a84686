// Package names says what a name suggests: a credential, something public, or another name that was misspelt.
package names

import (
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Fold drops case and separators, so that api_key, API-KEY and apiKey are alike.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

var word = text.Pattern(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// Words splits caBundle, CA_BUNDLE and ca.bundle alike.
func Words(name string) []string {
	words := word().FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// maxWord is the length of the longest plain word.
const maxWord = 16

// plainWord is a word, a name or a flag of letters; a version such as apps/v1; or a short number with its unit.
var plainWord = text.Pattern(`^((--)?([A-Z]?[a-z]+|[A-Z]+)(([-_./]|\b)[A-Z]?[a-z]+|[A-Z][a-z]+|[-_./][A-Z]+)*|-[a-zA-Z]|` +
	`([a-z.]+/)?v?[0-9]{1,5}(\.[0-9]{1,3}){0,2}((alpha|beta)[0-9]|[smh]|[KMGT]i?|e[0-9])?)$`)

// IsPlainWord reports whether s is one short word that no generator of passwords would make.
func IsPlainWord(s string) bool {
	return len(s) <= maxWord && plainWord().MatchString(s) && (len(s) < shortestToken || text.ReadsAsWords(s) || strings.ContainsAny(s, "./"))
}

// IsKey reports whether s has only the characters of the key of an entry or an annotation.
func IsKey(s string) bool { return text.Alphanumeric(s, "_-./") }

// ReadsAsName reports whether s is a key, and no token. Any other may be a secret, or a part of one that a typing error made a key.
func ReadsAsName(s string) bool { return IsKey(s) && !HasToken(s) }

const (
	shortestToken = 8
	// shortestPIN is longer than any port.
	shortestPIN = 6
)

var (
	alphanumerics = text.Pattern(`[A-Za-z0-9]+`)
	// numbered is words with one short number among them, as in oauth2Proxy and sha256sum.
	numbered = text.Pattern(`^([A-Z]?[a-z]+|[A-Z]+)[0-9]{1,3}([A-Z]?[a-z]+[0-9]?)?([A-Z][a-z]{2,})*$`)
	hex      = text.Pattern(`^[0-9a-f]*[0-9][0-9a-f]*$`)
)

// HasToken reports whether some run of letters and digits in s may be random.
func HasToken(s string) bool {
	return slices.ContainsFunc(alphanumerics().FindAllString(s, -1), isToken)
}

func isToken(run string) bool {
	switch {
	case len(run) >= shortestPIN && hex().MatchString(run):
		return true
	case len(run) < shortestToken:
		return false
	case strings.ContainsAny(run, text.Digits):
		return !numbered().MatchString(run)
	}
	return !text.ReadsAsWords(run)
}

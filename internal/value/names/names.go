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
	piece         = text.Pattern(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
	hex           = text.Pattern(`^[0-9a-f]*[0-9][0-9a-f]*$`)
	// unspoken is in few names: two numbers, a long one, or six consonants of one case in a row.
	unspoken = text.Pattern(`[0-9][A-Za-z]+[0-9]|[0-9]{5}|[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{6}`)
)

// HasToken reports whether some run of letters and digits in s may be random.
func HasToken(s string) bool {
	return slices.ContainsFunc(alphanumerics().FindAllString(s, -1), isToken)
}

var numeronyms = strings.NewReplacer("k8s", "kube", "K8s", "Kube", "s3", "store")

// isToken takes a run for a name if most of it is words, as in configMapKeyRef and ipv4NativeRoutingCIDR.
func isToken(run string) bool {
	if len(run) < shortestToken {
		return len(run) >= shortestPIN && hex().MatchString(run)
	}
	run = numeronyms.Replace(run)
	pieces := piece().FindAllString(run, -1)
	words := slices.DeleteFunc(slices.Clone(pieces), func(p string) bool { return len(p) < len("to") || !strings.ContainsAny(p, "aeiouyAEIOUY") })
	const maxOthers = 2
	isChoppy := 8*len(pieces) > 3*len(run)
	return isChoppy || len(words) == 0 || len(pieces)-len(words) > maxOthers || unspoken().MatchString(run) || hex().MatchString(run)
}

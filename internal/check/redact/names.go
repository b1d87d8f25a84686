package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

var (
	// credentialWords end the name of a credential. The telling ones mark it wherever in the name they stand.
	tellingWords    = []string{"password", "passwd", "passphrase", "secret", "token", "credential", "privatekey", "stringdata", "auths"}
	credentialWords = slices.Concat(tellingWords, []string{
		"pass", "pwd", "bindpw", "credentials", "auth", "authorization", "apikey", "accesskey", "secretkey", "keydata", "dockerconfigjson",
	})
	// ambiguousWords end names that often have other uses.
	ambiguousWords = []string{"key", "keys", "pw", "pin", "salt", "seed", "users", "login", "license", "licence", "dsn"}
	// referenceWords end the name of something that only points to a credential.
	referenceWords = []string{"name", "ref", "path", "file", "url", "namespace", "ttl", "seconds", "enabled", "store", "publickey"}
)

// compact drops case and separators, so that api_key, API-KEY and apiKey are alike.
func compact(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func endsIn(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(name, word) })
}

// NamesCredential reports whether a name such as DB_PASSWORD or apiToken is surely that of a credential.
func NamesCredential(name string) bool { return endsIn(compact(name), credentialWords) }

// mayNameSecret is the wider test, for masking. It also takes DB_PASSWORD_PROD and STRIPE_KEY.
func mayNameSecret(name string) bool {
	name = compact(name)
	mentions := endsIn(name, credentialWords) || endsIn(name, ambiguousWords) || text.ContainsAny(name, tellingWords...)
	return mentions && !endsIn(name, referenceWords)
}

// maxWord is the length of the longest plain word that is shown.
const maxWord = 16

// plainWord is a word, a name or a flag of letters; a version such as apps/v1; or a short number with its unit.
var plainWord = text.Pattern(`^((--)?([A-Z]?[a-z]+|[A-Z]+)(([-_./]|\b)[A-Z]?[a-z]+|[A-Z][a-z]+|[-_./][A-Z]+)*|-[a-zA-Z]|` +
	`([a-z.]+/)?v?[0-9]{1,5}(\.[0-9]{1,3}){0,2}((alpha|beta)[0-9]|[smh]|[KMGT]i?|e[0-9])?)$`)

// IsPlainWord reports whether s is one short word that no generator of passwords would make.
func IsPlainWord(s string) bool {
	return len(s) <= maxWord && plainWord().MatchString(s) && (len(s) < 8 || text.ReadsAsWords(s) || strings.ContainsAny(s, "./"))
}

// isName reports whether a key can be that of an entry or an annotation.
// Any other may be a part of a value that a typing error turned into a key.
func isName(key string) bool { return text.Alphanumeric(key, "_-./") }

// ReadsAsName is the narrower test for a key that may be a part of a secret, and is shown in a path or a message.
func ReadsAsName(key string) bool {
	short := len(key) <= len("oauth2")
	return isName(key) && (short || !strings.ContainsAny(key, text.Digits) && (len(key) < 8 || text.ReadsAsWords(key)))
}

package names

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

var (
	// credentialWords end the name of a credential. The telling ones mark it wherever in the name they stand.
	tellingWords    = []string{"password", "passwd", "passphrase", "secret", "token", "credential", "privatekey", "stringdata", "auths"}
	credentialWords = slices.Concat(tellingWords, []string{
		"pass", "pwd", "bindpw", "credentials", "auth", "authorization", "apikey", "accesskey", "secretkey", "keydata", "dockerconfigjson",
	})
	// ambiguousWords end names that often have other uses.
	ambiguousWords = []string{"key", "keys", "creds", "pw", "psk", "pin", "salt", "seed", "users", "login", "license", "licence", "dsn"}
	// referenceWords end the name of something that only points to a credential.
	referenceWords = []string{"name", "ref", "path", "file", "url", "namespace", "ttl", "seconds", "enabled", "store", "publickey"}
)

func endsIn(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(name, word) })
}

// IsCredential reports whether a name such as DB_PASSWORD or apiToken is surely that of a credential.
func IsCredential(name string) bool { return endsIn(Fold(name), credentialWords) }

// MayBeSecret is the wider test, for masking. It also takes DB_PASSWORD_PROD and STRIPE_KEY.
func MayBeSecret(name string) bool {
	name = Fold(name)
	mentions := endsIn(name, credentialWords) || endsIn(name, ambiguousWords) || text.ContainsAny(name, tellingWords...)
	return mentions && !endsIn(name, referenceWords)
}

// ListsSecrets reports whether a mapping of that name may have the credentials for its keys, as apiKeys may.
func ListsSecrets(name string) bool {
	return text.EndsInAny(Fold(name), "keys tokens passwords pins codes")
}

package probe

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// kind is the sort of input that a key is named as.
type kind uint8

const (
	ordinary kind = iota
	password
	// freeForm is an element of a mapping or a list in which users put what they like.
	freeForm
	certificate
)

var (
	// nameField is the text before an action that prints the name of an object or of a variable.
	nameField = text.Pattern(`(^|\s)(name|secretName): *["']?$`)
	// keyOrPath is the text before an action that prints a reference's key, which stands deeper than an entry, or the end of a file's path.
	keyOrPath  = text.Pattern(`^\s{6,}(- )?key: *["']?$|[=\s"']/[\w./-]+/$`)
	fileName   = text.Pattern(`^[\w-]+\.(json|ya?ml|txt|key|pem|conf|env)$`)
	valueField = text.Pattern(`(^|\s)value: *["']?$`)
)

func endsInAny(name, endings string) bool {
	return text.EndsInAny(strings.Join(names.Words(name), ""), endings)
}

func hasWord(name, words string) bool {
	return slices.ContainsFunc(names.Words(name), func(w string) bool { return slices.Contains(strings.Fields(words), w) })
}

// subject is the step that says what a key is. Of password.value and certificates[], that is the first.
func subject(key dataflow.Key) string {
	for len(key) > 1 && (key.IsElement() || slices.Contains([]string{"value", "content", "contents", "data"}, key.Last())) {
		key = key.Parent()
	}
	return key.Last()
}

func kindOf(key dataflow.Key) kind {
	name := subject(key)
	isElement := key.IsElement() || (key.Last() == "value" && key.Parent().IsElement())
	switch {
	case slices.ContainsFunc(key, holdsNames):
		return ordinary
	case namesCertificate(name):
		return certificate
	case isElement:
		return freeForm
	case namesPassword(name):
		return password
	}
	return ordinary
}

// holdsNames reports whether all under a key names something, as in existingSecret.password.
func holdsNames(step string) bool {
	return strings.HasPrefix(step, "existing") || text.ContainsAny(strings.ToLower(step), "annotations", "labels", "keymapping")
}

// switchWords start the name of a boolean or of a reference, such as usePassword and existingSecret.
const switchWords = "use existing create enable enabled disable allow require skip mount automount generate has is no force verify"

func namesSwitch(name string) bool {
	words := names.Words(name)
	return (len(words) > 1 && hasWord(words[0], switchWords)) || hasWord(name, "existing")
}

// namesPassword leaves out the credentials that are files, or have a syntax or an alphabet of their own.
func namesPassword(name string) bool {
	const others = "privatekey keydata stringdata auth auths credential credentials dockerconfigjson htpasswd pgpass bypass pullsecret tlssecret"
	return names.IsCredential(name) && !endsInAny(name, others) && !namesSwitch(name)
}

// namesRawKey reports whether a credential may be random bytes, which programs often want in base64.
func namesRawKey(name string) bool {
	return (endsInAny(name, "key") && !endsInAny(name, "apikey accesskey")) || hasWord(name, "cookie encryption signing")
}

// namesTypedWord reports whether a credential is surely one line of text, and no name or file.
func namesTypedWord(name string) bool {
	return endsInAny(name, "password passwd pass pwd passphrase token apikey clientsecret")
}

func namesCertificate(name string) bool {
	words := names.Words(name)
	if len(words) == 0 {
		return false
	}
	isNamedSo := text.EndsInAny(strings.Join(words, ""), "cert certs certificate certificates crt pem cabundle certchain") || hasWord(words[len(words)-1], "ca cas")
	return isNamedSo && !namesSwitch(name) && !hasWord(name, "key")
}

// namesFreeForm reports whether an element's collection is named as one of variables or of secrets.
func namesFreeForm(key dataflow.Key) bool {
	name := subject(key)
	isVariables := hasWord(name, "env envs environment envvars") && !hasWord(name, "from")
	return key.Last() != dataflow.Item && (isVariables || endsInAny(name, "secrets secret passwords"))
}

// namesIssuedKey reports whether a credential is one that a cloud issues, of letters, digits, + and /.
func namesIssuedKey(name string) bool { return endsInAny(name, "accesskey") }

func speaksOfBase64(s string) bool {
	s = strings.ToLower(s)
	withoutPEM := strings.NewReplacer("pem encoded", "", "pem-encoded", "").Replace(s)
	return text.ContainsAny(withoutPEM, "base64", "base 64", "base-64", "b64", "encoded")
}

// namesFile reports whether an entry is named as a file, which may end in a newline and have quotes of its own.
func namesFile(entry string) bool {
	return (path.Ext(entry) != "" && !names.IsCredential(entry)) || endsInAny(entry, "file htpasswd pgpass")
}

package names

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// The last words of the names under which nobody keeps a secret.
const (
	placeWords  = "name namespace path subpath mountpath file filename dir directory folder resource component base chart branch"
	choiceWords = "kind group type class mode policy protocol level format operator op effect verb port"
	amountWords = "replica cpu memory storage size timeout interval period threshold second weight count limit"
	// releaseWords may stand over a digest or a commit.
	releaseWords = "image tag version apiversion revision digest repository registry"
	// loginWords make a name that of a credential, or of half of one, wherever in it they stand.
	loginWords = "user login account admin pass pwd pw pat pin cred auth key"
)

var (
	setting = text.Pattern(`^[\w./*:-]{1,253}$`)
	amount  = text.Pattern(`^\d{1,5}(\.\d{1,3})?([KMGT]i?|m?s|[mh])?$`)
	release = text.Pattern(`^[\w./*:+~^-]{1,253}(@sha256:[0-9a-f]+)?$`)
	// checksum is a digest, a commit, a date or an account in the name of an image.
	checksum = text.Pattern(`\b[0-9a-f]{6,}\b`)
)

// IsPublic reports whether a name is known to stand over something public, and a value has the shape of that.
func IsPublic(name, value string) bool {
	words := Words(name)
	if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return isAmong(word, loginWords) }) {
		return false
	}
	switch last := words[len(words)-1]; {
	case isAmong(last, placeWords):
		return IsSetting(value)
	case isAmong(last, choiceWords):
		return IsPlainWord(value)
	case isAmong(last, amountWords):
		return amount().MatchString(value)
	case isAmong(last, releaseWords):
		return release().MatchString(value) && !strings.Contains(value, "://") && !HasToken(checksum().ReplaceAllString(value, ""))
	}
	return false
}

// IsSwitch reports whether a value only turns something on or off.
func IsSwitch(value string) bool {
	return slices.Contains(strings.Fields("true false yes no on off enabled disabled"), strings.ToLower(value))
}

// IsReference reports whether a value has the shape of the name of an object, a key or a file.
// Such names often have a hash or a word such as ed25519 in them, but never are one long token.
func IsReference(value string) bool {
	const longestPart = 12
	isLongToken := func(run string) bool { return len(run) > longestPart && isToken(run) }
	parts := alphanumerics().FindAllString(value, -1)
	return IsSetting(value) || (IsKey(value) && len(parts) > 1 && !slices.ContainsFunc(parts, isLongToken))
}

// IsSetting reports whether a value has the shape of a name, a path or a short number.
func IsSetting(value string) bool {
	return setting().MatchString(value) && !strings.Contains(value, "://") && !HasToken(value)
}

func isAmong(word, words string) bool {
	singular := strings.TrimSuffix(word, "s")
	for known := range strings.FieldsSeq(words) {
		if known == word || known == singular {
			return true
		}
	}
	return false
}

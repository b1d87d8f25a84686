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
	// personWords make a name half of a login.
	personWords = "user login account admin"
)

var (
	setting = text.Pattern(`^[\w./*:-]{1,253}$`)
	amount  = text.Pattern(`^\d{1,5}(\.\d{1,3})?([KMGT]i?|m?s|[mh])?$`)
	release = text.Pattern(`^[\w./*:+~^-]{1,253}(@sha256:[0-9a-f]+)?$`)
)

// IsPublic reports whether a name is known to stand over something public, and a value has the shape of that.
func IsPublic(name, value string) bool {
	words := Words(name)
	if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return isAmong(word, personWords) }) {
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
		return release().MatchString(value) && !strings.Contains(value, "://")
	}
	return false
}

// IsSetting reports whether a value has the shape of a name, a path or a short number.
func IsSetting(value string) bool {
	return setting().MatchString(value) && !strings.Contains(value, "://") && !HasToken(value)
}

// isAmong takes a plural for its singular.
func isAmong(word, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(known string) bool { return word == known || word == known+"s" })
}

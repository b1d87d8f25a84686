package names

import (
	"path"
	"slices"
	"strings"
)

// maxKey is the API server's limit, and bounds the cost of comparing two keys.
const maxKey = 253

// Nearest is the key that a missing one most likely means, or empty: one with up to a third of it misspelt, or one that has it as a part.
func Nearest(missing string, keys []string) string {
	wanted := Fold(missing)
	nearest, least := "", maxKey
	for _, key := range keys {
		given := Fold(key)
		if max(len(wanted), len(given)) > maxKey {
			continue
		}
		distance := editDistance(wanted, given)
		isNear := 3*distance <= len(wanted) || (len(wanted) >= len("user") && strings.Contains(given, wanted))
		if isNear && distance < least {
			nearest, least = key, distance
		}
	}
	return nearest
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replaced := diagonal
			if a[i] != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Akin is Nearest, or else a name that is one slip away, or that has the same words or some of them.
func Akin(missing string, all []string) string {
	if nearest := Nearest(missing, all); nearest != "" || len(missing) > maxKey {
		return nearest
	}
	words := Words(missing)
	for _, name := range all {
		hasOnlyItsWords := !slices.ContainsFunc(Words(name), func(word string) bool { return !slices.Contains(words, word) })
		if hasOnlyItsWords || (len(name) > 1 && IsSlip(missing, name)) {
			return name
		}
	}
	return ""
}

// IsSlip reports whether two words differ only by letter case, one letter, or two letters that changed places.
func IsSlip(typed, word string) bool {
	typed, word = strings.ToLower(typed), strings.ToLower(word)
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	distance := editDistance(typed, word)
	return distance <= 1 || (distance == 2 && slices.Equal(letters(typed), letters(word)))
}

// Misspelt is the word that another is one slip away from. It may be empty.
func Misspelt(typed string, words []string) string {
	for _, word := range words {
		if len(word) >= len("trim") && IsSlip(typed, word) {
			return word
		}
	}
	return ""
}

// Close is the name that differs least from another, by up to a quarter of it, or empty. An extension does not count toward that.
func Close(typed string, all []string) string {
	closest, least := "", max(len(strings.TrimSuffix(typed, path.Ext(typed)))/4, 1)+1
	for _, name := range all {
		if name == typed || max(len(typed), len(name)) > maxKey {
			continue
		}
		if distance := editDistance(typed, name); distance < least {
			closest, least = name, distance
		}
	}
	return closest
}

// IsMistakenFor reports whether one object's name looks like a mistake for another's: a slip, or the same words in another form.
// Names that differ in a number, or in a word of one letter, are those of two objects in a series.
func IsMistakenFor(typed, name string) bool {
	// Any two short words are one slip apart, as app and api are.
	if longer := max(len(typed), len(name)); longer > maxKey || longer <= len("app") {
		return false
	}
	series := func(s string) []string {
		return slices.DeleteFunc(strings.FieldsFunc(s, isSeparator), func(word string) bool { return len(word) > 1 && !strings.ContainsAny(word, "0123456789") })
	}
	sorted := func(s string) []string { return slices.Sorted(slices.Values(strings.FieldsFunc(s, isSeparator))) }
	if !slices.Equal(series(typed), series(name)) {
		return false
	}
	return IsSlip(typed, name) || Fold(typed) == Fold(name) || slices.Equal(sorted(typed), sorted(name))
}

func isSeparator(r rune) bool { return r == '-' || r == '.' || r == '_' }

// SharesWords reports whether one of two names has all the words of the other.
func SharesWords(a, b string) bool {
	hasAll := func(name, other string) bool {
		words := strings.FieldsFunc(name, isSeparator)
		return !slices.ContainsFunc(strings.FieldsFunc(other, isSeparator), func(word string) bool { return !slices.Contains(words, word) })
	}
	return a != "" && b != "" && (hasAll(a, b) || hasAll(b, a))
}

// IsTypo reports whether a field's name was typed for another: it differs in case or separators, by a slip, by its plural,
// or if it is long by two letters.
func IsTypo(typed, name string) bool {
	typed, name = Fold(typed), Fold(name)
	shorter := min(len(typed), len(name))
	switch {
	case typed == name || singular(typed) == singular(name):
		return true
	case shorter < len("env") || max(len(typed), len(name))-shorter > 2:
		return false
	}
	return (len(name) >= len("name") && IsSlip(typed, name)) || (shorter >= len("namespace") && editDistance(typed, name) <= 2)
}

func singular(name string) string {
	if stem, found := strings.CutSuffix(name, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(name, "s")
}

// IsPartOf reports whether a name is the first or the last words of another, as key is of valuesKey.
func IsPartOf(typed, name string) bool {
	part, whole := Words(typed), Words(name)
	rest := len(whole) - len(part)
	return len(part) > 0 && rest > 0 && (slices.Equal(part, whole[:len(part)]) || slices.Equal(part, whole[rest:]))
}

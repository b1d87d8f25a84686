package names

import (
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
		isNear := 3*distance <= len(wanted) || len(wanted) >= len("user") && strings.Contains(given, wanted)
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

// Misspelt is the word that another differs from only by letter case, one letter, or two letters that changed places. It may be empty.
func Misspelt(typed string, words []string) string {
	typed = strings.ToLower(typed)
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	for _, word := range words {
		lower := strings.ToLower(word)
		distance := editDistance(typed, lower)
		isSwap := distance == 2 && slices.Equal(letters(typed), letters(lower))
		if len(word) >= len("trim") && (distance <= 1 || isSwap) {
			return word
		}
	}
	return ""
}

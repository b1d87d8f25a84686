package rules

import "strings"

// maxKey is the API server's limit, and bounds the cost of comparing two keys.
const maxKey = 253

// nearestKey is the key that a missing one most likely means, or empty: one with up to a third of it misspelt, or one that has it as a part.
func nearestKey(missing string, keys []string) string {
	wanted := folded(missing)
	nearest, least := "", maxKey
	for _, key := range keys {
		given := folded(key)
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

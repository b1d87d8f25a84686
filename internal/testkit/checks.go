package testkit

import (
	"crypto/sha512"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Sorts checks a heuristic on the texts that it has to accept and those that it has to refuse.
func Sorts(t *testing.T, heuristic func(string) bool, yes, no []string) {
	t.Helper()
	for want, texts := range map[bool][]string{true: yes, false: no} {
		for _, s := range texts {
			if heuristic(s) != want {
				t.Errorf("%q: want %v", s, want)
			}
		}
	}
}

// InBounds reports whether a span lies in s.
func InBounds(span text.Span, s string) bool {
	return 0 <= span.Start && span.Start <= span.End && span.End <= len(s)
}

// Noise is 64 bytes that are no text, as a generated key is.
func Noise(seed string) string {
	sum := sha512.Sum512([]byte(seed))
	return string(sum[:])
}

package value

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxValue bounds the lines that are searched for the end of a value.
const maxValue = 1000

// ContinuedLines counts the entries after the first that are really a part of its value:
// up to a closing quote or an END marker, or after a last backslash.
func ContinuedLines(entries []*Field) int {
	first := entries[0].Node.Value
	var ends func(line string) bool
	switch {
	case text.Is(first, 0, `"'`) && strings.Count(first, first[:1])-strings.Count(first, `\`+first[:1]) == 1:
		ends = func(line string) bool {
			return strings.HasSuffix(line, first[:1]) && strings.Count(line, first[:1])%2 == 1
		}
	case pem.HasMarker(first) && !strings.Contains(first, "--END "):
		ends = func(line string) bool { return strings.Contains(line, "--END ") }
	case strings.HasSuffix(first, ` \`):
		ends = func(line string) bool { return !strings.HasSuffix(line, `\`) }
	default:
		return 0
	}
	rest := entries[1:min(len(entries), maxValue)]
	return 1 + slices.IndexFunc(rest, func(entry *Field) bool {
		return ends(strings.TrimSpace(entry.Doc.Source()[entry.Key.Span.Start:entry.Node.Span.End]))
	})
}

// IsPadding reports whether what follows an = may be the end of pasted base64, whose start was then taken for a key.
func IsPadding(afterEquals string) bool { return afterEquals == "" || afterEquals == "=" }

// markContinued leaves the later lines of a value unread, since kustomize's keys there are parts of that value.
func markContinued(entries []*Field) {
	for i := 0; i < len(entries); i++ {
		for range ContinuedLines(entries[i:]) {
			i++
			entries[i].Unread = true
		}
	}
}

package rules

import (
	"bufio"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// This file says what a shell or a dotenv library would make of an env file, where kustomize differs.

var quotedValue = text.Pattern(`^("[^"]*"|'[^']*')\s*(\s#.*)?$`)

// quotedPart is a value with its quotes, if no more than white space or a comment follows them.
func quotedPart(s string) string {
	if match := quotedValue().FindStringSubmatch(s); match != nil {
		return match[1]
	}
	return ""
}

// firstDropped is the offset of the first line that kustomize's reader has no room for, or one past the end.
func firstDropped(source string) int {
	at := 0
	for line := range strings.Lines(source) {
		if len(strings.TrimSuffix(line, "\n")) >= bufio.MaxScanTokenSize {
			return at
		}
		at += len(line)
	}
	return len(source) + 1
}

// maxValue bounds the lines that are searched for the end of a value.
const maxValue = 1000

// continuedLines counts the entries after the first that are really a part of its value:
// up to a closing quote or an END marker, or after a last backslash.
func continuedLines(entries []*value.Field) int {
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
	return 1 + slices.IndexFunc(rest, func(entry *value.Field) bool {
		return ends(strings.TrimSpace(entry.Doc.Source()[entry.Key.Span.Start:entry.Node.Span.End]))
	})
}

var trailingComment = text.Pattern(`[ \t]+#( |$)`)

// commentStart is the offset of the white space before a comment that no quote protects, or -1.
func commentStart(s string) int {
	at := trailingComment().FindStringIndex(s)
	if at == nil || strings.Count(s[:at[0]], `"`)%2 == 1 || strings.Count(s[:at[0]], `'`)%2 == 1 {
		return -1
	}
	return at[0]
}

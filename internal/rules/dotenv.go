package rules

import (
	"bufio"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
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

var trailingComment = text.Pattern(`[ \t]+#( |$)`)

// commentStart is the offset of the white space before a comment that no quote protects, or -1.
func commentStart(s string) int {
	at := trailingComment().FindStringIndex(s)
	if at == nil || strings.Count(s[:at[0]], `"`)%2 == 1 || strings.Count(s[:at[0]], `'`)%2 == 1 {
		return -1
	}
	return at[0]
}

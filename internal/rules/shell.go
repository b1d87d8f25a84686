package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// shellLayout is where a script's line structure matters: outside quotes, comments and here-documents.
type shellLayout struct {
	escapes  []int // backslashes before a blank
	newlines []int // line breaks that end a command
}

// readShell is only as much of a shell's lexer as it takes to skip what is not code.
func readShell(script string) shellLayout {
	var layout shellLayout
	var delimiters []string
	inArray := false
	for at := 0; at < len(script); at++ {
		switch c := script[at]; {
		case c == '\\':
			if text.Is(script, at+1, text.Blanks) {
				layout.escapes = append(layout.escapes, at)
			}
			at++
		case c == '\'' || c == '"':
			for at++; at < len(script) && script[at] != c; at++ {
				if c == '"' && script[at] == '\\' {
					at++
				}
			}
		case c == '#' && (at == 0 || text.Is(script, at-1, text.Spaces+";")):
			at = text.LineEnd(script, at) - 1
		case strings.HasPrefix(script[at:], "(("):
			// In arithmetic, << is a shift.
			for at += len("(("); at < len(script) && script[at] != '\n' && !strings.HasPrefix(script[at:], "))"); {
				at++
			}
		case strings.HasPrefix(script[at:], "<<<"):
			at += 2
		case strings.HasPrefix(script[at:], "<<"):
			start := text.Skip(script, at+2, text.Blanks+`-\'"`)
			if end := strings.IndexAny(script[start:], text.Spaces+`'";|&)<>`); end > 0 {
				delimiters, at = append(delimiters, script[start:start+end]), text.Skip(script, start+end, `'"`)-1
			}
		case c == '(' && text.Is(script, at-1, "="), c == ')':
			inArray = c == '('
		case c == '\n' && len(delimiters) > 0:
			at, delimiters = skipHereDocuments(script, at, delimiters), nil
		case c == '\n' && !inArray:
			layout.newlines = append(layout.newlines, at)
		}
	}
	return layout
}

func skipHereDocuments(script string, at int, delimiters []string) int {
	for line := range strings.Lines(script[at+1:]) {
		if at += len(line); strings.TrimSpace(line) == delimiters[0] {
			if delimiters = delimiters[1:]; len(delimiters) == 0 {
				break
			}
		}
	}
	return at
}

package document

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// checkCharacters finds what the parser would refuse without saying where.
func checkCharacters(source string) *SyntaxError {
	for at := 0; at < len(source); at++ {
		if c := source[at]; (c >= ' ' && c < 0x7f) || c == '\n' {
			continue
		}
		r, size := utf8.DecodeRuneInString(source[at:])
		if r == utf8.RuneError && size == 1 {
			return &SyntaxError{Offset: at, Reason: "it is not valid UTF-8"}
		}
		if !allowedInYAML(r) {
			return &SyntaxError{Offset: at, Reason: "it has a control character"}
		}
		at += size - 1
	}
	return nil
}

func allowedInYAML(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r == 0x85 ||
		(r >= ' ' && r < 0x7f) || (r >= 0xa0 && r != 0xfffe && r != 0xffff)
}

func yamlError(source string, err error) *SyntaxError {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 0
	if rest, ok := strings.CutPrefix(reason, "line "); ok {
		var number string
		number, reason, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
	}
	// The only message that quotes the input, and a password may well start with an asterisk.
	if name, ok := strings.CutPrefix(reason, "unknown anchor '"); ok {
		at := strings.Index(source, "*"+strings.TrimSuffix(name, "' referenced"))
		return &SyntaxError{Offset: max(at, 0), Reason: "an alias (*) refers to an undefined anchor", Advice: "quote a value that starts with *"}
	}
	// The library counts lines from 0 in the errors of its parser, and from 1 in those of its scanner.
	fromParser := strings.HasPrefix(reason, "did not find expected") && !strings.Contains(reason, "comment or line break")
	if line == 0 || fromParser || strings.Contains(reason, "undefined tag handle") {
		line++
	}
	c := newCursor(source)
	at := c.seek(line, 1)
	if strings.HasSuffix(reason, "expected key") || strings.HasSuffix(reason, "'-' indicator") {
		at = firstLineFailing(source, at, err)
	}
	at = min(at, text.LineStart(source, text.SkipBack(source, len(source), text.Spaces)))
	return &SyntaxError{Offset: text.Skip(source, at, text.Blanks), Reason: reason + unseenCause(source, at), Advice: adviseOn(source, at)}
}

// unseenCause names what an editor hides, on the line at offset at or on one beside it.
func unseenCause(source string, at int) string {
	at = text.LineStart(source, text.SkipBack(source, at, text.Spaces))
	for range 3 {
		line := source[at:text.LineEnd(source, at)]
		if strings.Contains(line[:text.Skip(line, 0, text.Blanks)], "\t") {
			return " (a tab indents a line here)"
		}
		if strings.Contains(line, ":\u00a0") || strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0") {
			return " (there is a no-break space here)"
		}
		at = text.Skip(source, at+len(line), text.Breaks)
	}
	return ""
}

var usualCauses = []struct {
	line   func() *regexp.Regexp
	advice string
}{
	{text.Pattern(`^(<{7}|={7}|>{7})( |$)`), "resolve the merge conflict"},
	{text.Pattern(`^ *-----(BEGIN|END) `), "indent every line of the PEM under its key, in a | block"},
	{text.Pattern(`^[A-Za-z0-9+/]{12,}=*$`), "join the base64 into one line, or indent PEM under its key"},
	{text.Pattern("^[ -]*[\\w./-]+: +([@%`]|[^\"'|>{\\[ ][^#]*:( |$))"), `quote a value that has ": " in it, or starts with a sign such as @ or %`},
}

// adviseOn looks for a usual cause on the line at offset at, and then on those beside it.
func adviseOn(source string, at int) string {
	above := text.SkipBack(source, text.LineStart(source, at), text.Spaces)
	below := text.Skip(source, text.LineEnd(source, at), text.Spaces)
	for _, cause := range usualCauses {
		for _, offset := range []int{at, above, below} {
			if cause.line().MatchString(source[text.LineStart(source, offset):text.LineEnd(source, offset)]) {
				return cause.advice
			}
		}
	}
	if followsOpenQuote(source, at) {
		return "close the quote that a line just above leaves open"
	}
	return ""
}

// firstLineFailing finds a badly indented line, for which the library gives the start of the enclosing collection.
func firstLineFailing(source string, from int, failure error) int {
	var ends []int
	for at := range text.Occurrences(source[from:], "\n") {
		ends = append(ends, from+at)
	}
	ends = append(ends, len(source))
	i := sort.Search(len(ends)-1, func(i int) bool {
		err := yaml.Unmarshal([]byte(source[:ends[i]]), &yaml.Node{})
		return err != nil && err.Error() == failure.Error()
	})
	return text.LineStart(source, text.SkipBack(source, ends[i], text.Breaks))
}

func followsOpenQuote(source string, at int) bool {
	end := text.SkipBack(source, text.LineStart(source, at), text.Spaces)
	// The parser stops at the next quote, which is seldom far.
	for range linesToNextQuote {
		start := text.LineStart(source, end)
		if openQuote().MatchString(source[start:end]) {
			return true
		}
		end = text.SkipBack(source, start, text.Spaces)
	}
	return false
}

const linesToNextQuote = 8

var openQuote = text.Pattern(`^[ -]*[\w./-]+: +"[^"]+$`)

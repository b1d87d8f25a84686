package document

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// isWellFormed reports whether some lines are certainly a valid block mapping. It is far faster than the library,
// since it builds nothing and declines all but the plain style that generators write.
func isWellFormed(lines string) bool {
	s := scanner{source: lines, opened: true}
	for s.nextLine() {
		if !s.entry() {
			return false
		}
	}
	return true
}

type scanner struct {
	source string
	// at is on the line being read, which starts at lineStart.
	at, lineStart int
	levels        []level
	// opened says that the last key or dash still awaits its value.
	opened bool
}

// level is a collection that the line is in.
type level struct {
	column int
	isList bool
}

// nextLine moves from the start of a line to the next text.
func (s *scanner) nextLine() bool {
	s.at = text.Skip(s.source, s.at, " \r\n")
	s.lineStart = text.LineStart(s.source, s.at)
	return s.at < len(s.source)
}

func (s *scanner) column() int { return s.at - s.lineStart }

func (s *scanner) rest() string { return s.source[s.at:text.LineEnd(s.source, s.at)] }

func (s *scanner) innermost() level { return s.levels[len(s.levels)-1] }

// entry reads a key or a dash, and the scalar that follows.
func (s *scanner) entry() bool {
	line := s.rest()
	if strings.HasPrefix(line, "- ") {
		if !s.enter(level{s.column(), true}) {
			return false
		}
		s.at = text.Skip(s.source, s.at+len("-"), " ")
		if keyLength(s.rest()) == 0 {
			return s.scalar()
		}
		line = s.rest()
	}
	length := keyLength(line)
	if length == 0 || !s.enter(level{s.column(), false}) {
		return false
	}
	s.at = text.Skip(s.source, s.at+length, " ")
	return text.EndsLine(s.source, s.at) || s.scalar()
}

// maxSimpleKey is well below the length at which YAML stops looking for a key's colon.
const maxSimpleKey = 128

// keyLength is that of a plain key with its colon, or 0.
func keyLength(line string) int {
	key, after, found := strings.Cut(line, ":")
	isPlain := key != "" && len(key) < maxSimpleKey && !text.Is(key, 0, "-.") && text.Alphanumeric(key, "-_./$")
	if !found || !isPlain || (after != "" && after[0] != ' ') {
		return 0
	}
	return len(key) + len(":")
}

// enter opens a collection, or returns to one that is open.
func (s *scanner) enter(next level) bool {
	opened := s.opened
	s.opened = true
	if len(s.levels) == 0 {
		s.levels = append(s.levels, next)
		return !next.isList
	}
	last := s.innermost()
	isListAtItsKey := next.column == last.column && next.isList && !last.isList
	if opened && (next.column > last.column || isListAtItsKey) {
		s.levels = append(s.levels, next)
		return len(s.levels) < maxSimpleKey
	}
	for len(s.levels) > 1 && s.innermost() != next && s.innermost().column >= next.column {
		s.levels = s.levels[:len(s.levels)-1]
	}
	return s.innermost() == next
}

func (s *scanner) scalar() bool {
	s.opened = false
	first := s.rest()
	switch {
	case first == "{}" || first == "[]":
		s.at += len(first)
		return true
	case first == "|" || first == "|-" || first == ">" || first == ">-":
		return s.block()
	case text.Is(first, 0, `"'`):
		return s.quoted()
	}
	for line := first; isPlainLine(line); line = s.rest() {
		s.at += len(line)
		if !s.nextLine() || s.column() <= s.innermost().column {
			return !text.Is(first, 0, "?:,[]{}&*!|>%@`") && (first[0] != '-' || text.Is(first, 1, text.Digits))
		}
	}
	return false
}

func isPlainLine(line string) bool {
	return line != "" && line[0] != '#' && !strings.HasSuffix(line, ":") && !text.ContainsAny(line, ": ", " #", "\t")
}

func (s *scanner) quoted() bool {
	end := quotedEnd(s.source, s.at)
	if end < 0 || !text.EndsLine(s.source, end) {
		return false
	}
	content := s.source[s.at:end]
	s.at = end
	return content[0] == '\'' || !strings.Contains(usualEscapes.Replace(content), `\`)
}

var usualEscapes = strings.NewReplacer(`\\`, "", `\"`, "", `\n`, "", `\t`, "", `\ `, "", "\\\n", "")

// block wants text on the line after the header, which sets the indentation.
func (s *scanner) block() bool {
	headerEnd := text.LineEnd(s.source, s.at)
	s.at = headerEnd
	if !s.nextLine() || s.lineStart != headerEnd+breakLen(s.source, headerEnd) || s.source[s.at] == '\t' {
		return false
	}
	indent := s.column()
	for indent > s.innermost().column && s.column() >= indent && s.at < len(s.source) {
		s.at = text.LineEnd(s.source, s.at)
		s.nextLine()
	}
	return indent > s.innermost().column
}

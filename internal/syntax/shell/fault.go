package shell

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Fault is why no Bourne shell can parse a script.
type Fault struct {
	Offset int
	// What continues "has". It quotes only the shell's own words.
	What string
	// IsHereDocument says that a here-document never ends.
	IsHereDocument bool
}

// certainFaults are the parser's errors that the shells share. It also refuses some of what they take, mostly in arithmetic and expansions.
var certainFaults = []struct {
	message func() *regexp.Regexp
	what    string
}{
	{text.Pattern("^reached EOF without closing quote .*"), "a quote that is never closed"},
	{text.Pattern("^reached EOF without matching `(\\$?[({])` with .*"), "a $1 that is never closed"},
	{text.Pattern("^`(\\w+)` statement must end with `(\\w+)`$"), "no $2 to end its $1"},
	{text.Pattern("^`(if|elif|while|until|for|case)\\b.* must be followed by .*`(then|do|in)`.*"), "no $2 after its $1"},
	{text.Pattern("^`(\\w+|\\{|&&|\\|\\||\\|)` must be followed by a statement.*"), "no command after $1"},
	{text.Pattern("^`(\\w+|[;&|)}]+)` can only (be used (in|to end|to close)|immediately follow) .*"), "a stray $1"},
	{text.Pattern("^statements must be separated .*"), "a command with no ; or line break before it"},
	{text.Pattern("^case patterns must .*"), "a case with a broken pattern, or with no esac"},
	{text.Pattern("^a command can only contain words and redirects; encountered `([()])`$"), "a $1 that needs quotes"},
}

// batsTest opens a test of Bats, which rewrites the script before bash reads it.
var batsTest = text.Pattern(`(?m)^\s*@test\s`)

// wholeLines is an action that may print any code: it opens a line, or is a condition or a loop.
var wholeLines = text.Pattern(`(?m)^\s*(\{\{|\[\[ *[.$]\w+ *\]\]$|<[\w .:/#-]+>|\.\.\.)|\{\{-? *(if|else|end|range|with|define|#|/)|\{%|<%|%\{|\{=|#@`)

// FindFault is nil for a script that parses, and wherever a placeholder or a quirk of the parser could explain that it does not.
func FindFault(source string) *Fault {
	if IsTooLong(source) {
		return nil
	}
	fault := firstFault(withoutPlaceholders(source))
	if fault == nil || wholeLines().MatchString(source) || batsTest().MatchString(source) {
		return nil
	}
	for _, reading := range []string{source, withoutPlaceholders(strings.ReplaceAll(source, "$$", " $"))} {
		if parse(reading, syntax.LangBash) == nil {
			return nil
		}
	}
	if parse(withoutPlaceholders(source), syntax.LangPOSIX) == nil {
		return nil
	}
	return fault
}

// parse reads as far as a shell would. One that has left by exit or exec reads no further, so any text may follow.
func parse(source string, dialect syntax.LangVariant) error {
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			return err
		}
		if leaves(statement) && text.EndsLine(source, text.Skip(source, int(statement.End().Offset()), text.Blanks)) {
			break
		}
	}
	return nil
}

func leaves(statement *syntax.Stmt) bool {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || statement.Background || len(statement.Redirs) > 0 {
		return false
	}
	return call.Args[0].Lit() == "exit" || (call.Args[0].Lit() == "exec" && len(call.Args) > 1)
}

func firstFault(source string) *Fault {
	failure, hasPlace := errors.AsType[syntax.ParseError](parse(source, syntax.LangBash))
	if !hasPlace {
		return nil
	}
	at := min(int(failure.Pos.Offset()), len(source))
	if stop, is := strings.CutPrefix(failure.Text, "unclosed here-document "); is {
		// bash also ends one at the end of its command substitution.
		stop = "\n" + strings.Trim(stop, "`\"")
		if text.ContainsAny(strings.ReplaceAll(source, "\t", ""), stop+")", stop+" )", stop+"`") {
			return nil
		}
		return &Fault{at, "a here-document that never ends", true}
	}
	for _, known := range certainFaults {
		if known.message().MatchString(failure.Text) {
			return &Fault{Offset: at, What: known.message().ReplaceAllString(failure.Text, known.what)}
		}
	}
	return nil
}

// readsArguments is any way for a script to reach the words after it, also through a file or a text that it runs.
var readsArguments = text.Pattern(`\$\{?[#!]?[0-9@*]|\$\{?#|\b(shift|getopts|source|eval|BASH_ARGV|argv)\b|(^|[\s;&|(])\.\s|\b(for|select)\s+\w+\s*(;|\n|do\b)|\{\{|\$\([A-Z_][A-Z0-9_]*\)|\$\((params|inputs)\b`)

// IgnoresArguments reports whether a script certainly does not use the words that follow it on its command line.
func IgnoresArguments(source string) bool { return !readsArguments().MatchString(source) }

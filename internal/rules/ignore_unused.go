package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// IgnoreUnused is raised by the engine, which knows what each comment silenced.
var IgnoreUnused = &Rule{
	Name:    "ignore-unused",
	Summary: "An ignore comment that does nothing",
	Why:     "A stale ignore comment hides the next real problem on its line. A comment with a misspelled rule name has no effect.",
	Cases:   []*Case{idleComment, idleFileComment, noRule},
	Silent:  "A comment whose finding exists but whose rule is turned off in the settings. A file that could not be read completely.",
	Example: Example{
		Bad:  sampleSecret("# manifest-guard: ignore value-newline -- the app trims it\n  password: c3RvbmV3YXJl"),
		Good: sampleSecret("password: c3RvbmV3YXJl"),
	},
}

var (
	idleComment = &Case{
		Severity: Warning, When: "an `ignore` comment that silences nothing",
		Headline:    "the ignore comment{for rule} silences nothing",
		Consequence: "it could hide a future problem here",
		Remedy:      "remove it, or move it to the line above the key that it is meant for",
	}
	idleFileComment = &Case{
		Severity: Warning, When: "an `ignore-file` comment that silences nothing",
		Headline:    "the ignore comment{for rule} silences nothing",
		Consequence: "it could hide a future problem here",
		Remedy:      "remove it",
	}
	noRule = &Case{
		Severity: Warning, When: "an ignore comment that names no rule, or an unknown one",
		Headline:    "the ignore comment names {no rule}",
		Consequence: "it silences nothing",
		Remedy:      "write it as # manifest-guard: ignore RULE -- reason; manifest-guard explain lists the rules",
	}
)

// IgnorePrefix opens an ignore comment.
const IgnorePrefix = "manifest-guard:"

// Unused describes an ignore comment whose rule name, which may be empty, silenced nothing.
// An unknown name is quoted if mayQuote is set.
func Unused(name string, wholeFile, mayQuote bool) Finding {
	found := Finding{Rule: IgnoreUnused, Case: noRule, Words: Words{"for rule": "", "no rule": "no rule"}}
	known := Find(name) != nil
	if known {
		found.Case, found.Words["for rule"] = idleComment, " for "+name
	} else if name != "" && mayQuote {
		found.Words["no rule"] = "an unknown rule, " + strconv.Quote(name)
	}
	if wholeFile && (known || name == "") {
		found.Case = idleFileComment
	}
	return found
}

// LooksLikeName reports whether a word starts as the name of some rule does, and so is a misspelling and no secret.
func LooksLikeName(word string) bool {
	first, rest, _ := strings.Cut(word, "-")
	return names.IsPlainWord(rest) && slices.ContainsFunc(All(), func(r *Rule) bool { return strings.HasPrefix(r.Name, first+"-") })
}

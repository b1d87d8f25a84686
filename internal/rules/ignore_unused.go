package rules

import (
	"strconv"

	"github.com/manifest-guard/manifest-guard/internal/sieve"
)

// IgnorePrefix opens an ignore comment.
const IgnorePrefix = "manifest-guard:"

// IgnoreUnused is raised by the engine, which knows what each comment silenced.
var IgnoreUnused = &Rule{
	Name:    "ignore-unused",
	Summary: "An ignore comment that does nothing",
	Why:     "A comment that outlives its finding will hide the next one. One with a misspelt rule hides nothing.",
	Cases: []Case{
		{"an ignore comment that silences nothing or names no rule", Warning, NoFix},
	},
	Silent: "The finding exists, but the settings turn its rule off. A part of the file could not be read.",
	Example: Example{
		Bad:  sampleSecret("# manifest-guard: ignore value-newline -- the app trims it\n  password: c3RvbmV3YXJl"),
		Good: sampleSecret("password: c3RvbmV3YXJl"),
	},
	Signs: []*sieve.Sign{sieve.Text(IgnorePrefix)},
}

// Unused describes an ignore comment whose rule name, which may be empty, silenced nothing.
func Unused(name string, wholeFile bool) Problem {
	p := Problem{Severity: Warning, Consequence: "it would hide a later fault here", Remedy: "remove it"}
	switch {
	case name == "" && wholeFile:
		p.Defect = "the ignore comment silences nothing"
	case Find(name) != nil:
		p.Defect = "the ignore comment for " + name + " silences nothing"
		if !wholeFile {
			p.Remedy = "remove it, or move it to the line above the key that it is meant for"
		}
	default:
		p.Defect, p.Consequence = "the ignore comment names no rule", "it silences nothing"
		p.Remedy = "write it as # manifest-guard: ignore RULE -- reason; manifest-guard explain lists the rules"
		if name != "" {
			p.Defect = "the ignore comment names an unknown rule, " + strconv.Quote(name)
		}
	}
	return p
}

package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var pemMalformed = &Rule{
	Name:    "pem-malformed",
	Summary: "A PEM block that a common reader cannot load",
	Why: "Readers disagree on damaged PEM, and in a bundle most of them skip the block without an error. Only the length " +
		"of the body is checked, so a certificate that only OpenSSL accepts is not reported.",
	Cases:  malformedCases(),
	Silent: pemSilence + " CRLF certificates, and text between certificates.",
	Example: Example{
		Bad:  sampleBundle("|", strings.Replace(sampleCA, "\n-----END", "\n  -----END", 1)),
		Good: sampleBundle("|", sampleCA),
	},
	Value: checkPEMMalformed,
}

const copyAgain = "copy the block again from its source"

func malformed(fix Fix, headline, consequence, remedy string) *Case {
	return &Case{Severity: Error, Fix: fix, Headline: headline, Consequence: cmp.Or(consequence, "{unreadable}"), Remedy: remedy}
}

func mayBeMeant(c *Case) *Case {
	c.MayBeMeant = true
	return c
}

var malformations = map[pem.Fault]*Case{
	pem.LostLines:       malformed(NoFix, "has a PEM block with missing or extra data", "", copyAgain),
	pem.StrayCharacters: malformed(NoFix, "has non-base64 characters inside a PEM block", "", "remove them"),
	pem.MissingBegin:    malformed(NoFix, "has a PEM block with no BEGIN line", "", copyAgain),
	pem.MissingEnd:      malformed(NoFix, "has a PEM block with no END line", "", copyAgain),
	pem.DifferentEnd:    malformed(NoFix, "has a PEM block whose BEGIN and END types differ", "", copyAgain),
	pem.WrongDashes:     malformed(NoFix, "has a PEM marker without exactly five dashes on each side", "", copyAgain),
	pem.TextBeforeBegin: malformed(NoFix, "has stray characters before a BEGIN marker", "", "remove them; some shells print the -n of echo -n"),
	pem.TextAfterEnd:    malformed(NoFix, "has stray characters after an END marker", "", "remove them"),
	pem.TextBeforeKey:   malformed(NoFix, "has text before an OpenSSH key", "", "remove that text"),
	pem.EscapedBreaks:   mayBeMeant(malformed(Unsafe, `has PEM with a literal \n in place of line breaks`, "", "write real line breaks, unless its consumer expands the escapes itself")),
	pem.ByteOrderMark:   malformed(Safe, "has a byte order mark before a BEGIN marker", "Go, Java and ssh cannot read the block", "remove the mark"),
	pem.IndentedMarker:  mayBeMeant(malformed(Safe, "has an indented PEM marker", "", "start each marker at the beginning of its line")),
	pem.BlankLine:       mayBeMeant(malformed(Safe, "has a blank line inside a PEM block", "OpenSSL, curl, Python and Node cannot read the block", "remove the blank line")),
	pem.LooseHeaders: malformed(Safe, "has an encrypted key whose headers are not followed by a blank line and 64-character lines",
		"OpenSSL cannot read the key", "format the key the way OpenSSL writes it"),
	pem.CarriageReturns: malformed(Safe, "has carriage returns that PEM parsers do not treat as line breaks", "", "end its lines with LF"),
	pem.ForeignSpace:    malformed(Safe, "has a no-break or zero-width space in a PEM block", "", "remove it"),
	pem.KeyWhitespace:   malformed(Safe, "has white space around the markers of an OpenSSH key", "", "remove it"),
}

var (
	cutShort = malformed(NoFix, "has a truncated PEM block", "", "encode the whole file on one line, with base64 -w0")

	escapedInEnv = &Case{
		Severity: Warning, Fix: Unsafe, When: "backslash-n in an env value",
		Headline:    malformations[pem.EscapedBreaks].Headline,
		Consequence: "it is unreadable unless the program expands the escapes, as many do",
		Remedy:      malformations[pem.EscapedBreaks].Remedy,
	}
)

func malformedCases() []*Case {
	var cases []*Case
	for _, fault := range slices.Sorted(maps.Keys(malformations)) {
		cases = append(cases, malformations[fault])
	}
	return append(cases, cutShort, escapedInEnv)
}

func checkPEMMalformed(p *Pass, v *value.Value) {
	for _, found := range pemFindings(v, func(fault pem.Fault, _ *pem.Block) *Case { return malformations[fault] }) {
		if found.Case == malformations[pem.EscapedBreaks] && (v.Type.Role == schema.EnvValue || inEnvFile(v.Field)) {
			found.Case = escapedInEnv
		}
		p.Report(found)
	}
	// In an env file, the rest is on the next lines, which is another rule's finding.
	if v.PEM == nil || !needsPEM(v) || inEnvFile(v.Field) {
		return
	}
	if begin, cut := v.PEM.CutShort(); cut {
		p.Report(Finding{Case: cutShort, At: begin, Words: Words{"unreadable": "nothing can read the block"}})
	}
}

package rules

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var quotesLiteral = &Rule{
	Name:    "quotes-literal",
	Summary: "Quotes that become part of a value or an argument",
	Why: "A shell removes the quotes from `--flag=\"x\"`, and splits `--flag x` in two. A container's `command` and `args` do " +
		"not go through a shell, so the program gets each item exactly as written. A quote at the end of an unquoted YAML value " +
		"is also part of the value.",
	Cases: []*Case{quotedFlag, spacedFlag, spacedValue, loneQuote},
	Silent: "A command line that runs a shell or a script. With no `command`, the entrypoint may be a shell, so only a list of " +
		"flags is checked, and only values that would need no quotes in a shell. Lists in double quotes, which Go's flag " +
		"parsers read as CSV. An item that is the value of the previous flag. Quotes around a script or a placeholder. Envoy, " +
		"which splits at the space. Inch marks and apostrophes in prose, and passwords with other punctuation.",
	Example:  Example{Bad: sampleContainer("command: [/bin/kiln]\nargs:\n- --users=\"/etc/users\""), Good: sampleContainer("command: [/bin/kiln]\nargs:\n- --users=/etc/users")},
	Document: checkQuotesLiteral,
}

var (
	quotedFlag = &Case{
		Severity: Warning, Fix: Unsafe, When: "`--flag=\"x\"` as one item, where no shell runs",
		Headline:    "has quotes around the value of a flag",
		Consequence: "no shell runs, so the program gets the quotes as part of the value",
		Remedy:      "remove the quotes",
	}
	spacedFlag = &Case{
		Severity: Warning, When: "`--flag x` as one item, where `command` is not a shell",
		Headline:    "has a flag and its value in one item",
		Consequence: "no shell splits it, so the program gets one unknown flag with a space in it",
		Remedy:      "join them with =, or make two items",
	}
	spacedValue = &Case{
		Severity: Warning, Fix: Unsafe, When: "`--flag= x` as one item",
		Headline:    "has a space after the = of a flag",
		Consequence: "the program gets the space as part of the value",
		Remedy:      "remove the space",
	}
	loneQuote = &Case{
		Severity: Warning, Fix: Unsafe, When: "a plain scalar that ends in an unmatched quote",
		Headline:    "ends in an unmatched quote",
		Consequence: "its consumer gets the quote as part of the value",
		Remedy:      "remove the quote",
	}
)

var (
	flagWithQuotes = text.Pattern(`^--?[A-Za-z][\w.-]*=("[^",]+"|'[^']+')$`)
	flagWithSpace  = text.Pattern(`^--[A-Za-z][\w.-]* +\S+$`)
	valueWithSpace = text.Pattern(`^--?[A-Za-z][\w.-]*= [\w{]`)
)

// checkQuotesLiteral also looks at templated scalars, since what is written around an action arrives as it is.
func checkQuotesLiteral(p *Pass, d *value.Document) {
	for _, f := range d.Fields {
		if f.Value == nil || f.Parent == nil || f.Parent.Unread || (f.Unread && !f.Node.Templated) {
			continue
		}
		if f.Type.Role == schema.Argument && strings.HasPrefix(f.Value.Text, "-") {
			checkFlag(p, f.Value)
		}
		if f.Node.Style == document.Plain && text.Is(f.Value.Text, len(f.Value.Text)-1, `"'`) {
			checkLoneQuote(p, f.Value)
		}
	}
}

func checkFlag(p *Pass, v *value.Value) {
	if !strings.ContainsAny(v.Text, `"' `) {
		return
	}
	flag, given, _ := strings.Cut(v.Text, "=")
	at := text.Span{Start: len(flag + "="), End: len(v.Text)}
	if valueWithSpace().MatchString(v.Text) {
		p.Report(Finding{Case: spacedValue, In: v, At: at, Repaired: flag + "=" + given[1:]})
	}
	line, found := commandLineOf(v)
	if !found || (v.Index > 0 && awaitsArguments(v.Parent.Node.Items()[v.Index-1].Text())) {
		return
	}
	hasCommand := len(line.command) > 0
	switch {
	case flagWithSpace().MatchString(v.Text):
		if hasCommand && !slices.ContainsFunc(line.command, splitsAtSpace) {
			p.Report(Finding{Case: spacedFlag, In: v})
		}
	case flagWithQuotes().MatchString(v.Text):
		content := given[1 : len(given)-1]
		isForAnother := strings.Contains(content, "${") || shell.MayInterpret(content)
		if !isForAnother && (hasCommand || (areFlags(line.args) && needsNoQuotes(content))) {
			p.Report(Finding{Case: quotedFlag, In: v, At: at, Repaired: flag + "=" + content})
		}
	}
}

func checkLoneQuote(p *Pass, v *value.Value) {
	rest := v.Text[:len(v.Text)-1]
	if isDeployed(v.Field) && !v.Decoder.IsBase64() && endsInLoneQuote(v.Text) && (!p.Judge.Secret(v.Field) || needsNoQuotes(rest)) {
		p.Report(Finding{Case: loneQuote, In: v, At: text.Span{Start: len(rest), End: len(v.Text)}, Repaired: rest})
	}
}

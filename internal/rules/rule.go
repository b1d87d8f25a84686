// Package rules holds the checks. A rule looks at one decoded value and says what that value
// should become; it knows nothing of quoting, indentation or files.
package rules

import (
	"cmp"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// All lists the rules. A new one goes last, since SARIF reports number them.
func All() []*Rule {
	return []*Rule{
		base64Whitespace,
		base64Padding,
		base64Invalid,
		pemFinalNewline,
		pemGlued,
		pemFolded,
		pemMalformed,
		jsonLineBreak,
		jsonFolded,
		jsonInvalid,
		valueNewline,
		valueEncoding,
		valueInvisible,
		tlsKeyPair,
		pemMissing,
		keyShadowed,
		scriptContinuation,
		envFileQuotes,
		textTrailingSpace,
		ParseError,
		IgnoreUnused,
		yamlInvalid,
		envFileSyntax,
		dockerConfig,
		valueType,
		valueRetyped,
		modeDecimal,
		textFolded,
		quotesLiteral,
		envReference,
		fluxSubstitution,
		KeyMissing,
		tlsUnusable,
		tlsExpired,
		TemplateEscaping,
		TemplateEncoding,
		TemplateLeftover,
		BuildError,
		PatchUnused,
		objectMissing,
		sopsMismatch,
		ValueUnread,
		TemplateDefault,
		keyDropped,
		scriptInvalid,
		argumentLost,
		valueRefused,
		fieldMissing,
	}
}

// Find is the rule with a name, or nil.
func Find(name string) *Rule {
	all := All()
	if i := slices.IndexFunc(all, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Severity rests on what a consumer does with the value.
type Severity uint8

// The severities. Off is only ever a setting.
const (
	Off Severity = iota
	Note
	Warning
	Error
)

func (s Severity) String() string { return [...]string{"off", "note", "warning", "error"}[s] }

// Fix grades a repair.
type Fix uint8

// After a Safe fix the consumer gets the same bytes, or the only reading that can work.
// An Unsafe one changes a value that might have been meant.
const (
	NoFix Fix = iota
	Safe
	Unsafe
)

func (f Fix) String() string { return [...]string{"none", "safe", "unsafe"}[f] }

// Makes reports whether a run that may go as far as this grade makes a finding's fix. It leaves notes alone.
func (f Fix) Makes(fix Fix, severity Severity) bool {
	return fix != NoFix && fix <= f && severity > Note
}

// Rule is one check, with all that the documentation says about it.
type Rule struct {
	Name    string
	Summary string
	Why     string
	Cases   []*Case
	Silent  string // when the rule says nothing
	Example Example

	// Value is called for each layer of each scalar, Field for each field, and Unparsed for each document that does not parse.
	// Document is for a rule that also looks at the fields that the others leave unread. Any may be nil.
	Document func(*Pass, *value.Document)
	Value    func(*Pass, *value.Value)
	Field    func(*Pass, *value.Field)
	Unparsed func(*Pass, *value.Document)
	// Build is called for each build, and gives what that shows as a whole.
	Build func(*deploy.Build) []Built
	// AsWritten says that its findings in a file's own text hold whatever a build makes of that. Document then sees no built object.
	AsWritten bool
}

// IsOnBuilds reports whether the rule's headlines are whole sentences, about no one field.
func (r *Rule) IsOnBuilds() bool { return r == BuildError || r == PatchUnused }

// IsOnTypes reports whether the rule is about the type that YAML gives a scalar, and not about its text.
func (r *Rule) IsOnTypes() bool { return r == valueType || r == valueRetyped || r == modeDecimal }

// IsOnLayoutOfPEM reports whether the rule is about what happens to PEM that was sound.
func (r *Rule) IsOnLayoutOfPEM() bool {
	return slices.Contains([]*Rule{pemFolded, pemGlued, pemFinalNewline, pemMalformed}, r)
}

// Case is one thing that a rule can report. Its texts may have {words} that a finding fills in.
type Case struct {
	Severity Severity
	Fix      Fix
	// Headline continues a sentence that starts with the field. Remedy is an imperative.
	Headline, Consequence, Remedy string
	// RemedyInChart is for what a chart has rendered, where Remedy would lead astray.
	RemedyInChart string
	// Once says that a run makes the fix once for a field. If the case is still there, that may be what was meant.
	Once bool
	// MayBeMeant says that a chart's template can rely on the fault, so that only a render proves the fix in values.
	MayBeMeant bool
	// AsWritten says that the case is about how a value is spelt, which no built object shows.
	AsWritten bool
	// When is for the documentation, where Headline does not say enough.
	When string
}

// Trigger says in the documentation when the case is reported.
func (c *Case) Trigger() string { return cmp.Or(c.When, "a value that "+c.Headline) }

// Example is a file with one finding, and the same file repaired.
type Example struct {
	File      string
	Bad, Good string
	// Kustomization is the text of a kustomization.yaml beside the file, if it needs one.
	Kustomization string
	// Template is that of a chart, if the file has the values of a release.
	Template string
}

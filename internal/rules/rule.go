// Package rules holds the checks. A rule looks at one decoded value and says what that value
// should become; it knows nothing of quoting, indentation or files.
package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/sieve"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// All lists the rules in the order of the documentation.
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
	Cases   []Case
	Silent  string // when the rule says nothing
	Example Example

	// Signs are what a document must show for the rule to fire.
	Signs []*sieve.Sign
	// Value is called for each layer of each value, and Object for each object. Either may be nil.
	Value  func(*Subject) []Problem
	Object func(*kube.Object, *document.Document) []KeyProblem
}

// Case is one row of a rule's table.
type Case struct {
	When     string
	Severity Severity
	Fix      Fix
}

// Example is a file with one finding, and the same file repaired.
type Example struct {
	File      string
	Bad, Good string
	// Kustomization is the text of a kustomization.yaml beside the file, if it needs one.
	Kustomization string
}

// Subject is one layer of one field's value.
type Subject struct {
	*kube.Field
	Value *layer.Value
	Doc   *document.Document
}

// isScalar reports whether the value is the scalar's own text, to which its style applies.
func (s *Subject) isScalar() bool { return s.Value.Outer == nil }

func (s *Subject) inFoldedBlock() bool { return s.isScalar() && s.Node.Style == document.Folded }

// folds are the offsets of the spaces that YAML made of line breaks.
func (s *Subject) folds() []int {
	if !s.isScalar() || s.Node.Style == document.Literal {
		return nil
	}
	return s.Doc.Align(s.Node).Folds
}

// isEntry reports whether the value is what a Secret's or a ConfigMap's consumer gets for a key.
func (s *Subject) isEntry() bool {
	return s.Value.Delivered && (s.Place == kube.SecretEntry || s.Place == kube.ConfigEntry)
}

// isSetting reports whether the value is that of an annotation or an environment variable.
func (s *Subject) isSetting() bool {
	return s.isScalar() && (s.Place == kube.Annotation || s.Place == kube.EnvValue)
}

// Problem is what a rule has to say. Its texts never quote the value.
type Problem struct {
	Severity Severity
	Fix      Fix
	// Defect continues a sentence that starts with the field. Remedy is an imperative.
	Defect, Consequence, Remedy string

	// At is the faulty part of the value; the zero span means all of it.
	At text.Span
	// ByStyle says that a block scalar's header is the cause, if the scalar has one.
	ByStyle bool
	// Repaired is what the value should become, unless Fix is NoFix.
	Repaired string
	// Related is another node that an ignore comment for this problem may stand by.
	Related *document.Node
}

// KeyProblem is a problem with a key of an object.
type KeyProblem struct {
	Problem
	Key  *document.Node
	Path *kube.Path
}

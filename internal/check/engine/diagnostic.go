package engine

import (
	"crypto/sha256"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Key identifies a finding within a file wherever its lines move. No part of it comes from the value.
type Key struct {
	Rule, Object, Namespace, Path string
}

// Identity is the same for two findings if a change has left the fault as it was. It is never printed.
type Identity struct {
	Key      Key
	Severity rules.Severity
	Digest   [sha256.Size]byte // of the value
}

// IsAbout reports whether the faulty value is that text.
func (i Identity) IsAbout(value string) bool { return i.Digest == sha256.Sum256([]byte(value)) }

// Location is where a value is.
type Location struct {
	File              string
	Span              text.Span
	Start, End        text.Position // End is exclusive
	Object, Namespace string
	Path              string
	// Template is the chart file that helm template names in a "# Source:" comment.
	Template string
}

// Subject names the object and the field.
func (l *Location) Subject() string { return strings.TrimSpace(l.Object + " " + l.Path) }

// Diagnostic is one fault. Its Edit aside, it holds no secret unless the options asked to show them.
type Diagnostic struct {
	Location
	Identity
	Case *rules.Case
	// Via are the places in other files that have a part in it.
	Via []deploy.Place
	// Declarer is the template that prints its value into the declaration of a unit, if a rendering of that unit shows it.
	Declarer string
	// Related are the first of those, and Unit names the builds that have it, where the file alone does not show it.
	Related []Related
	Unit    string
	Fix     rules.Fix
	Layers  []value.Layer

	// Headline names the field and its defect.
	Headline    string
	Consequence string
	Remedy      string
	// Command shows a fault of a chart with helm. It quotes no value of the chart's.
	Command string
	// Edit makes the fix, and can be applied alone. It is verified, and not masked.
	Edit       *text.Edit
	Suggestion Suggestion
	// Ignore adds the comment that silences the finding, if the options ask for that and a comment can stand there.
	Ignore *text.Edit
	// Reach is the value that has the fault. It is empty for a fault in the structure of a document.
	Reach text.Span
	// Rendered says that it points into a chart's rendering, which no fix makes last.
	Rendered bool
	// Unfixable says why the rule's fix cannot be made here.
	Unfixable string

	Excerpt redact.Excerpt
}

// Advice is the remedy, and how to have it applied.
func (f *Diagnostic) Advice() string {
	switch {
	case f.Rendered:
		return f.Remedy + " (in the chart or its values; run manifest-guard CHART to find the line)"
	case f.Fix == rules.Safe && f.Severity != rules.Note:
		return f.Remedy + " (--fix does this)"
	case f.Fix == rules.Unsafe && f.Severity != rules.Note:
		return f.Remedy + " (--fix --unsafe-fixes does this)"
	case f.Unfixable != "":
		return f.Remedy + " (no automatic fix: " + f.Unfixable + ")"
	}
	return f.Remedy
}

// Refuse takes the fix away.
func (f *Diagnostic) Refuse(reason error) {
	f.Fix, f.Edit = rules.NoFix, nil
	f.Unfixable = reason.Error()
}

// WithoutSecrets is the finding as a report gets it. Via may have any text that was taken for a path, and Related has the real files.
func (f Diagnostic) WithoutSecrets() Diagnostic {
	f.Edit, f.Via = nil, nil
	return f
}

// FixTitle names the fix for someone who is offered it.
func (f *Diagnostic) FixTitle() string {
	if f.Fix == rules.Unsafe {
		return sentence(f.Remedy) + " (changes the value)"
	}
	return sentence(f.Remedy)
}

// Message is the defect, its consequence and the remedy in one line. A command ends it, with no full stop to be copied along.
func (f *Diagnostic) Message() string {
	message := f.Headline + ". " + sentence(f.Consequence) + ". " + sentence(f.Advice()) + "."
	if context := f.Context(); context != "" {
		message += " " + sentence(context) + "."
	}
	if f.Command != "" {
		message += " " + sentence(f.Demonstration())
	}
	return message
}

// Related is a line of another file that has a part in a finding.
type Related struct {
	File string
	Line int
}

// Context names the unit, and the first lines that have a part. It is empty for a finding that one file shows.
func (f *Diagnostic) Context() string {
	const maxNamed = 3
	var parts, lines []string
	if f.Unit != "" {
		parts = append(parts, "found when building "+f.Unit)
	}
	for _, related := range f.Related[:min(len(f.Related), maxNamed)] {
		lines = append(lines, related.File+":"+strconv.Itoa(related.Line))
	}
	if lines != nil {
		parts = append(parts, "see also "+strings.Join(lines, ", "))
	}
	return strings.Join(parts, "; ")
}

// Demonstration introduces the command.
func (f *Diagnostic) Demonstration() string { return "to reproduce it, run: " + f.Command }

func sentence(s string) string {
	for _, name := range []string{"kubectl", "kustomize", "ssh", "stringData"} {
		if strings.HasPrefix(s, name) {
			return s
		}
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

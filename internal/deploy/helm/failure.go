package helm

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Failure is the innermost place at which a template failed. It quotes no value.
type Failure struct {
	// Origin is the action. For a template that does not parse, it is the start of the line.
	Origin
	Line   int
	Reason string
	// IsSyntax says that Helm cannot read the file, whatever the values.
	IsSyntax bool
	// isInGap says that a real install may not fail there.
	isInGap bool
}

func (f *Failure) Error() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Reason) }

// IsSure reports whether Helm fails there too, for a reason that no check of syntax gives.
func (f *Failure) IsSure() bool {
	return !f.IsSyntax && !f.isInGap && f.Reason != string(errUnknownCall)
}

// IsAskedFor reports whether the chart has refused its values on purpose.
func (f *Failure) IsAskedFor() bool {
	return f.Reason == string(errRequired) || f.Reason == string(errFail)
}

// refusal is an error of this package's own functions, whose words are safe to show.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errRequired  refusal = "a required value is not set"
	errFail      refusal = "the chart calls fail"
	errUndefined refusal = "an included template is not defined"
	errTplSyntax refusal = "the text given to tpl does not parse"
	// errUnknownCall does not name it, since it may be a password between braces.
	errUnknownCall refusal = "it calls a function that Helm does not have"
)

// safeWording matches the endings of text/template's errors that name only types, fields and functions.
var safeWording = text.Pattern(`>: (nil pointer evaluating [\w.{} *]+|can't evaluate field \w+ in type [\w.{} *\[\]]+|` +
	`(?:wrong type for value|invalid value); expected [\w.{} *\[\];]+|` +
	`map has no entry for key|wrong number of args for \w+|range can't iterate|error calling \w+)`)

// fail notes the first error of a render, which is the innermost.
func (m *machine) fail(err error) {
	if m.failure != nil {
		return
	}
	m.failure = &Failure{Origin: m.here(), Reason: "the action cannot be evaluated"}
	m.failure.Line = 1 + strings.Count(m.chart.Source(m.failure.File)[:m.failure.Span.Start], "\n")
	m.failure.isInGap = m.mayFailOnGap()
	refused, _ := errors.AsType[refusal](err)
	match := safeWording().FindStringSubmatch(err.Error())
	switch {
	case refused != "":
		m.failure.Reason = string(refused)
	case m.frame != nil && m.isHidden:
		m.failure.Reason = "the text given to tpl cannot be evaluated" // its words may be a password's
	case strings.HasSuffix(err.Error(), " is not a defined function"):
		m.failure.Reason = string(errUnknownCall)
	case match != nil:
		m.failure.Reason = match[1]
	}
}

// mayFailOnGap allows for a dependency that is not there, whose defaults and helpers may have set any value.
func (m *machine) mayFailOnGap() bool {
	action := m.failure.Span.Of(m.chart.Source(m.failure.File))
	for key := range m.absences.keys {
		if m.hasGaps || strings.Contains(action, key) {
			return true
		}
	}
	if m.frame == nil || m.site == nil || m.site.pipe == nil {
		return m.hasGaps
	}
	return m.control|m.dot|m.gapOfAction() != 0
}

// syntaxFailure is at the start of a line of a file.
func syntaxFailure(file, source string, line int, reason string) *Failure {
	offset := 0
	for range line - 1 {
		offset += strings.IndexByte(source[offset:], '\n') + 1
	}
	return &Failure{Origin: Origin{File: file, Span: text.Span{Start: offset, End: offset}}, Line: line, Reason: reason, IsSyntax: true}
}

// SyntaxFailures lists the templates that do not parse. Helm parses all of them, even those that print nothing.
func (c *Chart) SyntaxFailures() (failures []*Failure) {
	for _, entry := range c.complete.entries {
		f := c.files[entry.path]
		failure, _ := errors.AsType[*Failure](c.budget.run(func() error { return f.parse(c.budget) }))
		failure = cmp.Or(failure, f.unknownCall)
		if failure != nil {
			failures = append(failures, failure)
		}
	}
	return failures
}

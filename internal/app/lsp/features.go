package lsp

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const publishMethod = "textDocument/publishDiagnostics"

// maxDiagnostics keeps a generated file from stalling the editor.
const maxDiagnostics = 1000

// publish checks the buffers that are due, and tells the editor of those that it awaits or that differ now.
func (s *server) publish() {
	for _, uri := range slices.Sorted(maps.Keys(s.buffers)) {
		b := s.buffers[uri]
		if !b.due {
			continue
		}
		b.findings, b.due = nil, false
		err := s.check(b, engine.Options{Editing: true}, func(checked *scan.Buffer) { b.findings = checked.Findings })
		b.findings = b.findings[:min(len(b.findings), maxDiagnostics)]
		diagnostics := []diagnostic{}
		ruler := newRuler(b.text, s.encoding)
		for _, f := range b.findings {
			diagnostics = append(diagnostics, diagnose(f, ruler))
		}
		if err != nil && filepath.Base(b.path) == config.FileName {
			diagnostics = append(diagnostics, diagnostic{Severity: severityError, Source: name, Message: err.Error()})
		}
		if b.published == nil || !reflect.DeepEqual(diagnostics, b.published) {
			b.published = diagnostics
			notify(s, publishMethod, publishParams{b.uri, b.version, diagnostics})
		}
	}
}

// check hands the check of a buffer to use. Broken settings give none, since the defaults might raise what they turn off.
// It returns their error, which it has told the editor of.
func (s *server) check(b *buffer, options engine.Options, use func(*scan.Buffer)) error {
	defer s.survive(b)
	checked, err := s.checker.Check(b.path, options)
	if err == nil {
		use(checked)
		return nil
	}
	// One that is being typed has its own diagnostic.
	isOpen := func(path string) bool { return filepath.Base(path) == config.FileName }
	if err.Error() != s.complaint && !slices.ContainsFunc(slices.Collect(maps.Keys(s.texts)), isOpen) {
		s.complaint = err.Error()
		notify(s, "window/showMessage", messageParams{severityError, name + " cannot check anything until this is fixed: " + s.complaint})
	}
	return err
}

// survive is deferred, so that a fault of this program on one half-typed text does not end the session. What it says may quote the text.
func (s *server) survive(b *buffer) {
	if recover() != nil {
		notify(s, "window/logMessage", messageParams{severityError, "the check of " + b.uri + " failed; run manifest-guard on the saved file for details"})
	}
}

func diagnose(f engine.Diagnostic, r *ruler) diagnostic {
	f.Fix = rules.NoFix // the editor offers it, and no flag is needed
	severity := [...]int{rules.Note: severityHint, rules.Warning: severityWarning, rules.Error: severityError}[f.Severity]
	var lines []related
	for _, line := range f.Related {
		start := position{Line: line.Line - 1}
		lines = append(lines, related{location{uriOf(line.File), textRange{start, start}}, "contributes to this finding"})
	}
	f.Related = nil // the editor lists them
	return diagnostic{Range: r.span(f.Span), Severity: severity, Code: f.Key.Rule, Source: name, Message: text.Printable(f.Message()), Related: lines}
}

func (s *server) actions(params documentParams) []codeAction {
	actions, b := []codeAction{}, s.buffers[params.TextDocument.URI]
	if b == nil {
		return actions
	}
	ruler := newRuler(b.text, s.encoding)
	offer := func(action codeAction, edit *text.Edit) {
		if edit != nil && isWanted(action.Kind, params.Context.Only) {
			action.Edit.Changes = map[string][]textEdit{b.uri: {{ruler.span(edit.Span), edit.Text}}}
			actions = append(actions, action)
		}
	}
	for _, f := range b.findings {
		// The cursor may be anywhere on a finding's lines.
		d := diagnose(f, ruler)
		if d.Range.Start.Line <= params.Range.End.Line && params.Range.Start.Line <= d.Range.End.Line {
			offer(codeAction{Title: text.Printable(f.FixTitle()), Kind: quickFix, Diagnostics: []diagnostic{d}, IsPreferred: f.Fix == rules.Safe}, f.Edit)
			offer(codeAction{Title: "Ignore " + f.Key.Rule + " here", Kind: quickFix, Diagnostics: []diagnostic{d}}, f.Ignore)
		}
	}
	if isWanted(fixAll, params.Context.Only) {
		offer(codeAction{Title: "Apply all safe fixes from " + name, Kind: fixAll}, s.safeFixes(b))
	}
	return actions
}

// isWanted follows the dots of a kind, so that source takes in source.fixAll.
func isWanted(kind string, only []string) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(wanted string) bool { return strings.HasPrefix(kind+".", wanted+".") })
}

// safeFixes is what --fix does, through all its rounds, or nil.
func (s *server) safeFixes(b *buffer) (edit *text.Edit) {
	if !slices.ContainsFunc(b.findings, func(f engine.Diagnostic) bool { return rules.Safe.Makes(f.Fix, f.Severity) }) {
		return nil
	}
	_ = s.check(b, engine.Options{}, func(checked *scan.Buffer) {
		if fixed, changed := checked.Fixed(); changed {
			edit = new(text.Replace(0, len(b.text), fixed).Narrow(b.text))
		}
	})
	return edit
}

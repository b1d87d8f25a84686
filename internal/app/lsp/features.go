package lsp

import (
	"context"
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

// publish checks the buffers that are due: first those whose diagnostics the editor awaits, since one alone is far quicker than all.
// Those that it does not get to before the context is done stay due.
func (s *server) publish(ctx context.Context) {
	for _, isAwaited := range []bool{true, false} {
		var due []*buffer
		for _, uri := range slices.Sorted(maps.Keys(s.buffers)) {
			if b := s.buffers[uri]; b.due && (b.published == nil) == isAwaited {
				due = append(due, b)
			}
		}
		checked := s.check(ctx, due)
		if ctx.Err() != nil {
			return
		}
		for _, b := range due {
			s.show(b, checked[b.path])
		}
	}
}

// show tells the editor of a buffer's findings if it awaits them, or if they differ now.
func (s *server) show(b *buffer, checked scan.Buffer) {
	b.findings, b.due = checked.Findings[:min(len(checked.Findings), maxDiagnostics)], false
	diagnostics := []diagnostic{}
	if checked.SettingsErr != nil && isSettings(b.path) {
		diagnostics = append(diagnostics, diagnostic{Severity: severityError, Source: name, Message: checked.SettingsErr.Error()})
	}
	ruler := newRuler(b.text, s.encoding)
	for _, f := range b.findings {
		diagnostics = append(diagnostics, diagnose(f, ruler))
	}
	if b.published == nil || !reflect.DeepEqual(diagnostics, b.published) {
		b.published = diagnostics
		notify(s, publishMethod, publishParams{b.uri, b.version, diagnostics})
	}
}

func isSettings(path string) bool { return filepath.Base(path) == config.FileName }

// check gives the checks of some buffers by their paths. It tells the editor of broken settings, unless those are open and so have a diagnostic.
func (s *server) check(ctx context.Context, buffers []*buffer) map[string]scan.Buffer {
	defer s.survive(buffers...)
	var paths []string
	for _, b := range buffers {
		paths = append(paths, b.path)
	}
	checked := s.checker.Check(ctx, paths)
	for _, path := range paths {
		err := checked[path].SettingsErr
		if err != nil && err.Error() != s.complaint && !slices.ContainsFunc(slices.Collect(maps.Keys(s.texts)), isSettings) {
			s.complaint = err.Error()
			notify(s, "window/showMessage", messageParams{severityError, name + " cannot check anything until this is fixed: " + s.complaint})
		}
	}
	return checked
}

// survive is deferred, so that a fault of this program on one half-typed text does not end the session. What it says may quote the text.
func (s *server) survive(buffers ...*buffer) {
	if recover() == nil {
		return
	}
	for _, b := range buffers {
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
func (s *server) safeFixes(b *buffer) *text.Edit {
	if !slices.ContainsFunc(b.findings, func(f engine.Diagnostic) bool { return rules.Safe.Makes(f.Fix, f.Severity) }) {
		return nil
	}
	defer s.survive(b)
	fixed, changed := s.checker.Fixed(b.path)
	if !changed {
		return nil
	}
	return new(text.Replace(0, len(b.text), fixed).Narrow(b.text))
}

package engine

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// ignoring makes the edit that silences a finding. The comment goes above the file's own field, since one in a string would change that.
func ignoring(source string, f rules.Finding) *text.Edit {
	host := f.Field.Host()
	if host.Doc == nil || host.Doc.Tree.Format == document.JSON || host.Doc.Tree.Format == document.Raw {
		return nil
	}
	edit := commentAbove(source, host.Doc.InOuter(cmp.Or(host.Key, host.Node).Span).Start, f.Rule.Name)
	// The line may open inside a string that began further up.
	for _, n := range host.Doc.Tree.Scalars {
		if span := host.Doc.InOuter(n.Span); span.Start < edit.Start && edit.Start < span.End {
			return nil
		}
	}
	return edit
}

func commentAbove(source string, at int, rule string) *text.Edit {
	start := len(source) - len(strings.TrimPrefix(source[text.LineStart(source, at):], text.BOM))
	lineBreak := "\n"
	if text.Is(source, text.LineEnd(source, at), "\r") {
		lineBreak = "\r\n"
	}
	indent := source[start:text.Skip(source, start, " ")]
	return new(text.Replace(start, start, indent+"# "+rules.IgnorePrefix+" ignore "+rule+lineBreak))
}

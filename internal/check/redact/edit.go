package redact

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// layout is what a fix adds around a secret, or takes out of it, without telling any of it.
const layout = text.Spaces + `"'|>-+=$(){}\`

// Edits gives an edit as others that print nothing hidden, or nil if there are none.
// value is the span of the value that the new text is made of.
func (m *Mask) Edits(source string, edit text.Edit, value text.Span) []text.Edit {
	if (!m.Touches(value) && !m.Touches(edit.Span)) || strings.Trim(strings.ReplaceAll(edit.Text, `\n`, ""), layout) == "" {
		return []text.Edit{edit}
	}
	// All else has to stay where it is.
	var edits []text.Edit
	old := source[:edit.End]
	for at, from := edit.Start, 0; ; at, from = at+1, from+1 {
		end, to := skipLayout(old, at), skipLayout(edit.Text, from)
		if old[at:end] != edit.Text[from:to] {
			edits = append(edits, text.Replace(at, end, edit.Text[from:to]).Narrow(source))
		}
		at, from = end, to
		switch {
		case at == len(old) && from == len(edit.Text):
			return edits
		case at == len(old) || from == len(edit.Text) || old[at] != edit.Text[from]:
			return nil
		}
	}
}

func skipLayout(s string, at int) int {
	for {
		end := text.Skip(s, at, layout)
		if end == at || s[end-1] != '\\' || !text.Is(s, end, "nr") {
			return end
		}
		at = end + 1
	}
}

package document

import (
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Splice carries an edit of a scalar's value to its source, and leaves the rest of the scalar as it is spelt.
// It is false where that might change the white space around the edit, which each style reads its own way.
func (d *Document) Splice(n *Node, alignment *Alignment, edit text.Edit) (text.Edit, bool) {
	old := edit.Of(n.Value)
	if n.binary || !isTrimmed(old) || !isTrimmed(edit.Text) || !utf8.ValidString(edit.Text) {
		return text.Edit{}, false
	}
	spliced := text.Edit{Span: alignment.Source(edit.Span), Text: edit.Text}
	oneLine := !strings.ContainsFunc(edit.Text, needsEscape) && !strings.Contains(old, "\n")
	switch n.Style {
	case DoubleQuoted:
		quoted := doubleQuoted(edit.Text)
		spliced.Text = quoted[1 : len(quoted)-1]
		return spliced, true
	case SingleQuoted:
		spliced.Text = strings.ReplaceAll(edit.Text, "'", "''")
		return spliced, oneLine
	case Folded:
		return spliced, oneLine && !strings.ContainsAny(spliced.Of(d.Source), text.Breaks)
	case Literal:
		spliced.Text = indented(edit.Text, d.lineEnding(n.Span.End), alignment.indent)
		return spliced, fitsBlock(edit.Text)
	case Verbatim:
		return spliced, d.Format == Raw || oneLine
	}
	return text.Edit{}, false
}

func isTrimmed(s string) bool { return s != "" && strings.TrimSpace(s) == s }

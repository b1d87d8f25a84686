package engine

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Suggestion is a fix as a report may print it. It is empty if that would print a secret.
type Suggestion struct {
	Edits []Replacement
	// Lines is the same in whole lines, which is what a review takes. First is 0 if there is no such form.
	Lines Lines
}

// Replacement is an edit with its place.
type Replacement struct {
	text.Edit
	From, To text.Position
}

// Lines is a text that takes the place of some lines, the last included, but not of its line break.
type Lines struct {
	First, Last int
	Text        string
}

// maxSuggestion is the most bytes of lines that a review is asked to show.
const maxSuggestion = 16 << 10

func (p *pass) suggest(edit text.Edit, value text.Span, mask *redact.Mask) Suggestion {
	var s Suggestion
	source, lines := p.file.Text, p.lines()
	for _, e := range mask.Edits(source, edit, value) {
		e.Text = strings.Clone(e.Text)
		s.Edits = append(s.Edits, Replacement{e, lines.Position(e.Start), lines.Position(e.End)})
	}
	first := lines.Position(edit.Start).Line
	last := lines.Position(edit.End).Line
	whole := p.linesOf(edit.Span)
	// GitHub does not apply a suggestion faithfully to a BOM, a CR or a file's last newline.
	isPlain := text.StartsLine(source, whole.Start) && text.Is(source, whole.End, "\n") && edit.Start >= whole.Start && edit.End <= whole.End
	if s.Edits != nil && isPlain && whole.Len() <= maxSuggestion && mask.Render(source, whole) == whole.Of(source) {
		s.Lines = Lines{first, last, source[whole.Start:edit.Start] + edit.Text + source[edit.End:whole.End]}
	}
	return s
}

package document

import "github.com/manifest-guard/manifest-guard/internal/syntax/text"

// Each error that is passed over costs a parse of the whole text.
const (
	mostLaterErrors = 32
	longestMended   = 256 << 10
)

// LaterErrors finds the errors that the first one of a text hides, by mending the usual slips: a comma too many
// or too few in JSON, and a quote left open in YAML. It gives none unless the text then parses, since only that
// shows that each is a fault of its own.
func LaterErrors(source string, format Format, first *SyntaxError) []*SyntaxError {
	mend := closeQuote
	if format == JSON {
		mend = mendComma
	}
	var later []*SyntaxError
	for err := first; len(source) <= longestMended && len(later) <= mostLaterErrors; later = append(later, err) {
		edit, found := mend(source, err.Offset)
		if !found {
			return nil
		}
		// A byte takes the place of a byte, so the offsets stay.
		source = text.Apply(source, []text.Edit{edit})
		_, next := Parse(source, format)
		if next == nil {
			return later
		}
		if next.Offset <= err.Offset {
			return nil
		}
		err = next
	}
	return nil
}

func mendComma(source string, at int) (text.Edit, bool) {
	end := text.SkipBack(source, at, text.Spaces)
	if text.Is(source, end-1, ",") {
		return text.Replace(end-1, end, " "), true
	}
	return text.Replace(end, end+1, ","), end < at
}

func closeQuote(source string, at int) (text.Edit, bool) {
	end := text.SkipBack(source, text.LineStart(source, at), text.Spaces)
	// The parser stops at the next quote, which is seldom far.
	for range linesToNextQuote {
		start := text.LineStart(source, end)
		if openQuote().MatchString(source[start:end]) {
			return text.Replace(end-1, end, `"`), true
		}
		end = text.SkipBack(source, start, text.Spaces)
	}
	return text.Edit{}, false
}

const linesToNextQuote = 8

var openQuote = text.Pattern(`^[ -]*[\w./-]+: +"[^"]+$`)

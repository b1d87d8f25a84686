package redact

import (
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Excerpt is the first line of a finding, cut around the faulty part.
type Excerpt struct {
	Before, Marked, After string
	// EndsLine says that nothing was cut from After.
	EndsLine bool
}

// The most bytes of a line that an excerpt shows before, in and after the faulty part.
const (
	excerptBefore = 64
	excerptMarked = 64
	excerptAfter  = 32
)

var (
	punctuation = text.Pattern(`^([[:punct:]‘’“”]|\\[nrt]|\s){1,8}$`)
	reference   = text.Pattern(`^\$(\{[\w.]{1,64}\}|\(\w{1,64}\))$`)
)

// ShowsFault reports whether the faulty bytes of a masked value may be printed:
// a little punctuation, or the reference to a variable in a value that is no secret.
func (j *Judge) ShowsFault(f *value.Field, faulty string) bool {
	return punctuation().MatchString(faulty) || (reference().MatchString(faulty) && !j.Secret(f))
}

// Excerpt cuts a line of source around a fault, whose own bytes stay masked unless showFault is set.
func (m *Mask) Excerpt(source string, line, fault text.Span, showFault bool) Excerpt {
	boundary := func(at int) int {
		at = min(max(at, line.Start), line.End)
		for steps := 0; at > line.Start && at < line.End && !utf8.RuneStart(source[at]) && steps < utf8.UTFMax; steps++ {
			at--
		}
		return at
	}
	start := boundary(fault.Start)
	from, end := boundary(start-excerptBefore), boundary(min(fault.End, start+excerptMarked))
	to := boundary(end + excerptAfter)
	e := Excerpt{Before: m.Render(source, text.Span{Start: from, End: start}), Marked: source[start:end]}
	if !showFault {
		e.Marked = m.Render(source, text.Span{Start: start, End: end})
	}
	if from > line.Start {
		e.Before = "…" + e.Before
	}
	if end >= min(fault.End, line.End) {
		e.After = m.Render(source, text.Span{Start: end, End: to})
		e.EndsLine = to == line.End
	}
	return e
}

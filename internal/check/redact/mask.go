package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Dot stands for one hidden character.
const Dot = "•"

// Mask is the parts of a text to hide. The zero value hides nothing.
type Mask struct {
	hidden  []text.Span // sorted and disjoint
	escaped []text.Span // double-quoted text, where \n is white space
	// strict hides quotes and PEM markers too.
	strict bool
}

// Hide is the mask that leaves nothing of the spans but white space.
func Hide(spans ...text.Span) *Mask { return &Mask{hidden: spans, strict: true} }

// Join is the mask that hides what any of the masks does.
func Join(masks []*Mask) *Mask {
	all := &Mask{}
	for _, m := range masks {
		all.hidden = append(all.hidden, m.hidden...)
		all.escaped = append(all.escaped, m.escaped...)
	}
	return &Mask{hidden: text.Merge(all.hidden), escaped: text.Merge(all.escaped)}
}

// Touches reports whether any part of a span is hidden.
func (m *Mask) Touches(span text.Span) bool {
	hidden := text.From(m.hidden, span.Start)
	return len(hidden) > 0 && hidden[0].Start < span.End
}

// Render copies a span of source with each hidden character as a dot. White space and quotes stay,
// since they are so often the fault, and so do PEM markers, which tell nothing and help a lot.
func (m *Mask) Render(source string, span text.Span) string {
	if !m.Touches(span) {
		return span.Of(source)
	}
	markers := m.markersAround(source, span)
	var out strings.Builder
	done := span.Start
	for _, hidden := range text.From(m.hidden, span.Start) {
		if hidden.Start >= span.End {
			break
		}
		at := max(done, hidden.Start)
		end := min(span.End, hidden.End)
		out.WriteString(source[done:at])
		for at < end {
			size, shown := m.next(source[:end], at)
			if shown || text.Covers(markers, at) {
				out.WriteString(source[at : at+size])
			} else {
				out.WriteString(strings.Repeat(Dot, utf8.RuneCountInString(source[at:at+size])))
			}
			at += size
		}
		done = at
	}
	out.WriteString(source[done:span.End])
	return out.String()
}

// maxMarker is how far a PEM marker may reach beyond a span that cuts it.
const maxMarker = 64

func (m *Mask) markersAround(source string, span text.Span) []text.Span {
	if m.strict {
		return nil
	}
	start := max(span.Start-maxMarker, 0)
	markers := pem.Markers(source[start:min(span.End+maxMarker, len(source))])
	for i := range markers {
		markers[i] = markers[i].Shift(start)
	}
	return markers
}

// next measures the character or escape at offset at, and says whether it may be shown.
func (m *Mask) next(source string, at int) (size int, shown bool) {
	if source[at] == '\\' && text.Is(source, at+1, `nrt\"`) && text.Covers(m.escaped, at) {
		return 2, source[at+1] != '\\'
	}
	r, size := utf8.DecodeRuneInString(source[at:])
	return size, unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || (!m.strict && (r == '"' || r == '\''))
}

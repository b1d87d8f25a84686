package pem

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const (
	dashes = "-----"
	// anyDash includes what word processors turn dashes into.
	anyDash  = "-–—"
	maxLabel = 48
)

// EncodedMarkers are how "-----BEGIN" reads in base64 at each of the three alignments, and encoded twice.
var EncodedMarkers = [...]string{"LS1CRUdJT", "LS0tQkVHSU", "0tLUJFR0lO", "TFMwdExTMUNSVWRKV"}

// ShowsEncodedMarker reports whether s looks like the base64 of something with PEM in it.
func ShowsEncodedMarker(s string) bool {
	for _, marker := range EncodedMarkers {
		if strings.Contains(s, marker) {
			return true
		}
	}
	return false
}

// HasMarker reports whether s has a BEGIN after dashes.
func HasMarker(s string) bool {
	for at := range text.Occurrences(s, "BEGIN") {
		if MarkerAt(s, at) {
			return true
		}
	}
	return false
}

// MarkerAt reports whether dashes precede the word at offset at.
func MarkerAt(s string, at int) bool {
	before := s[max(at-len("—"), 0):at]
	return len(before)-len(strings.TrimRight(before, anyDash)) >= len("--")
}

// marker is a BEGIN or END line.
type marker struct {
	text.Span
	begins bool
	label  string
	exact  bool // five dashes on either side
}

// Markers are the spans of the well-formed BEGIN and END lines in s.
func Markers(s string) []text.Span {
	var spans []text.Span
	for _, m := range findMarkers(s) {
		if m.exact {
			spans = append(spans, m.Span)
		}
	}
	return spans
}

func findMarkers(s string) []marker {
	var markers []marker
	for at := 0; ; {
		for at < len(s) && s[at] != '-' && s[at] != "—"[0] {
			at++
		}
		if at == len(s) {
			return markers
		}
		start := at
		at = max(len(s)-len(strings.TrimLeft(s[start:], anyDash)), start+1)
		if m, ok := readMarker(s, start, at); ok {
			markers = append(markers, m)
			at = m.End
		}
	}
}

func readMarker(s string, start, word int) (marker, bool) {
	rest, begins := strings.CutPrefix(s[word:], "BEGIN")
	if !begins {
		rest = strings.TrimPrefix(rest, "END")
	}
	labelEnd := text.Skip(rest[:min(len(rest), maxLabel)], 0, " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
	after := strings.TrimLeft(rest[labelEnd:], anyDash)
	closing := rest[labelEnd : len(rest)-len(after)]
	if len(rest) == len(s)-word || !MarkerAt(s, word) || !text.Is(rest, 0, " ") || labelEnd < 2 {
		return marker{}, false
	}
	// In a glued pair, the second half of the dashes opens the next marker.
	opensNext := strings.HasPrefix(after, "BEGIN") || strings.HasPrefix(after, "END")
	if opensNext && len(closing) > len(dashes) && strings.HasSuffix(closing, dashes) {
		closing = closing[:len(closing)-len(dashes)]
	}
	label := strings.TrimSpace(rest[:labelEnd])
	return marker{
		Span:   text.Span{Start: start, End: len(s) - len(rest) + labelEnd + len(closing)},
		begins: begins,
		label:  label,
		exact:  s[start:word] == dashes && closing == dashes && len(label) == labelEnd-1,
	}, true
}

// HasWholeMarker is HasMarker for a BEGIN that a label follows.
func HasWholeMarker(s string) bool { return HasMarker(s) && len(findMarkers(s)) > 0 }

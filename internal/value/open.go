package value

import (
	"fmt"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// The most layers that one value may have. YAML is counted apart from the encodings.
const (
	maxEncodings = 8
	maxYAML      = 32
)

// ErrTooDeep is why a Document is TooDeep.
var ErrTooDeep = fmt.Errorf("a value is nested beyond the limit of %d layers of base64 and JSON, or %d of YAML", maxEncodings, maxYAML)

func (v *Value) isTooDeep() bool {
	encodings, documents := 0, 0
	for ; v.Layer != ""; v = v.Outer {
		if v.Layer == YAML {
			documents++
		} else {
			encodings++
		}
	}
	return encodings > maxEncodings || documents > maxYAML
}

// open finds what a text holds. It tries any text as base64 when eager, and otherwise only one that shows an encoded PEM marker.
func (w *walker) open(v *Value, eager bool) {
	switch {
	case v.isTooDeep():
		w.doc.TooDeep = true
	case v.Decoder == schema.Kustomize:
		w.openLiteral(v)
	case v.Decoder.IsBase64():
		w.openBase64(v)
	case mustBeYAML(v) && w.openYAML(v):
	case w.openJSON(v, eager):
	case !mustBeYAML(v) && w.openYAML(v):
	case pem.HasMarker(v.Text):
		v.PEM = pem.Scan(v.Text, v.Holds.IsPEM())
	case eager || v.Holds.IsPEM() || pem.ShowsEncodedMarker(v.Text):
		w.guessBase64(v)
	}
}

// hold adds what decoding v gives. If the field's own decoder does that, the result is what the field holds.
func (w *walker) hold(v *Value, inner *Value, eager bool) {
	inner.Field, inner.Outer = v.Field, v
	if v.Decoder != schema.NoDecoder {
		inner.Holds, inner.Delivered = v.Holds, true
	}
	v.Inner = inner
	w.open(inner, eager)
}

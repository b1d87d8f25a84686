package value

import (
	"errors"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

func (w *walker) openBase64(v *Value) {
	v.Base64 = b64.Read(v.Text, v.Decoder == schema.Docker)
	if v.Base64.Certain() {
		w.holdDecoded(v)
	}
}

func (w *walker) guessBase64(v *Value) {
	v.Base64 = b64.Guess(v.Text)
	if v.Base64 != nil {
		w.holdDecoded(v)
	}
}

func (w *walker) holdDecoded(v *Value) {
	w.hold(v, &Value{Text: v.Base64.Decoded, Link: base64Link{v}, Layer: Base64}, true)
}

var errNotEncodable = errors.New("the repaired value cannot be written in the same base64 layout")

// base64Link leads out of the base64 that a value is.
type base64Link struct{ outer *Value }

func (base64Link) Locate(text.Span) (text.Span, bool) { return text.Span{}, false }

func (base64Link) Splice(text.Edit) (text.Edit, bool) { return text.Edit{}, false }

func (l base64Link) Rewrite(inner string) (text.Edit, error) {
	encoded := l.outer.Base64.EncodeAlike(inner)
	if again := b64.Read(encoded, false); !again.Certain() || again.Decoded != inner {
		return text.Edit{}, errNotEncodable
	}
	return text.Edit{Span: text.Whole(l.outer.Text), Text: encoded}, nil
}

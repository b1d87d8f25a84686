package engine

import (
	"crypto/sha256"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Receipt is what a consumer gets for one value.
type Receipt struct {
	Secret bool
	// Unknown says why that cannot be told.
	Unknown string
	// Typed says that it is a number or a boolean where text is needed.
	Typed bool
	// Decodes is false when the consumer gets nothing that is known, and then the fields below are empty.
	Decodes      bool
	Size         int
	Binary       bool
	FinalNewline bool
	// Preview is the masked start of a text value, or with ShowSecrets all of it.
	Preview string
	// Label is a number that equal secrets share within one run. IsRepeat says that an earlier value has it.
	Label    int
	IsRepeat bool

	// digest is never printed, since it could be tested against guesses.
	digest [sha256.Size]byte
}

// Encrypted is the reason why the value of a ciphertext is unknown.
const Encrypted = "it is encrypted"

// WhyUnknown is empty unless a text stands for another, which its consumer gets.
func WhyUnknown(content string) string {
	switch {
	case text.ContainsAny(content, "ENC[AES256_GCM,", "$ANSIBLE_VAULT;"):
		return Encrypted
	case strings.Contains(content, "<path:"):
		return "an Argo CD plugin fills it in"
	}
	return ""
}

// A preview is cut at previewLength, but a line with no mask, such as a URL, only at plainLength.
const (
	previewLength = 60
	plainLength   = 240
)

// Receive fills in the receipt of a text. A nil mask shows all of it, as ShowSecrets asks.
func (r *Receipt) Receive(content string, mask *redact.Mask) {
	r.Decodes, r.Size, r.digest = true, len(content), sha256.Sum256([]byte(content))
	r.Binary, r.FinalNewline = !text.IsText(content), strings.HasSuffix(content, "\n")
	switch {
	case r.Binary:
	case mask == nil:
		r.Preview = strings.Clone(content)
	case !pem.HasMarker(content):
		r.Preview = Abridge(content, mask)
	}
}

// Abridge is the masked start of a text.
func Abridge(content string, mask *redact.Mask) string {
	length := previewLength
	if !mask.Touches(text.Whole(content)) && !strings.Contains(content, "\n") {
		length = plainLength
	}
	shown := strings.ToValidUTF8(content[:min(len(content), length)], "")
	preview := strings.Clone(mask.Render(content, text.Whole(shown)))
	if len(shown) < len(content) {
		preview += "…"
	}
	return preview
}

// LabelSecrets numbers the secrets in order, and gives equal ones the same number.
func LabelSecrets(receipts []*Receipt) {
	labels := map[[sha256.Size]byte]int{}
	for _, r := range receipts {
		if !r.Secret || r.Size == 0 {
			continue
		}
		r.IsRepeat = labels[r.digest] != 0
		if !r.IsRepeat {
			labels[r.digest] = len(labels) + 1
		}
		r.Label = labels[r.digest]
	}
}

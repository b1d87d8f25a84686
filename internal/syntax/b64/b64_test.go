package b64

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/testkeys"
	"github.com/manifest-guard/manifest-guard/internal/testkit"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

type base64Case struct {
	name, text  string
	fault       Fault
	at, decoded string
}

func base64Cases() []base64Case {
	key := testkit.Noise("key")
	return []base64Case{
		{"empty", "", Canonical, "", ""},
		{"canonical", "a2lsbg==", Canonical, "a2lsbg==", "kiln"},
		{"trailing bits", "a2lsbh==", TrailingBits, "h", "kiln"},
		{"final line breaks", "a2lsbg==\r\n\n", LineBreaks, "\r\n\n", "kiln"},
		{"a line break between the = signs", "a2lsbg=\n=", LineBreaks, "\n", "kiln"},
		{"only a line break", "\n", LineBreaks, "\n", ""},
		{"a final space", "a2lsbg== \n", Spaces, " ", "kiln"},
		{"a no-break space", "\u00a0a2lsbg==", Spaces, "\u00a0", "kiln"},
		{"spaces at the wrap points", text.Wrap(Encode(key), 76, " "), Spaces, " ", key},
		{"excess padding", "a2lsbg===", ExcessPadding, "===", "kiln"},
		{"padding where none is due", "c3RvbmV3YXJl=", ExcessPadding, "=", "stoneware"},
		{"half the padding", "a2lsbg=", MissingPadding, "g=", "kiln"},
		{"no padding", "cG9yY2VsYWluMQ", MissingPadding, "Q", "porcelain1"},
		{"the URL alphabet", "Pz8_Pj4-", URLAlphabet, "_", "???>>>"},
		{"PEM", rootA, UnencodedPEM, rootA, rootA},
		{"two padded chunks", "a2lsbg==\na2lsbg==", PaddedChunks, "a2lsbg==\na2lsbg==", ""},
		{"a password", "open-sesame!", NotBase64, "open-sesame!", ""},
		{"a password that ends in =", "password=", NotBase64, "password=", ""},
		{"a password with dashes and BEGIN", "x--BEGINNER", NotBase64, "x--BEGINNER", ""},
		{"a sentence", "this must come from your vault now", NotBase64, "this must come from your vault now", ""},
		{"both alphabets", "Pz8/Pj4-", NotBase64, "Pz8/Pj4-", ""},
		{"a prompt's sign", "a2lsbg==%", StrayEnds, "%", "kiln"},
		{"curly quotes", "“c3RvbmV3YXJl”", StrayEnds, "“", "stoneware"},
		{"Python's bytes", "b'c3RvbmV3YXJl'", StrayEnds, "b'", "stoneware"},
		{"an escaped newline", `c3RvbmV3YXJl\n`, StrayEnds, `\n`, "stoneware"},
		{"a password that would decode without its sign", "password!", NotBase64, "password!", ""},
		{"a character too many", "c3RvbmV3YXJlx", Damaged, "c3RvbmV3YXJlx", ""},
		{"a character inside", "c3RvbmV3*YXJl", Damaged, "c3RvbmV3*YXJl", ""},
		{"a key that lost one", Encode(key)[1:], Damaged, Encode(key)[1:], ""},
		{"only padding", "====", NotBase64, "====", ""},
	}
}

func TestRead(t *testing.T) {
	for _, c := range base64Cases() {
		if b := Read(c.text, false); b.Fault != c.fault || b.At.Of(c.text) != c.at || b.Decoded != c.decoded {
			t.Errorf("%s: fault %d at %q decodes to %q, want %d at %q and %q", c.name, b.Fault, b.At.Of(c.text), b.Decoded, c.fault, c.at, c.decoded)
		}
	}
}

func TestDockerTakesAllThePaddingOrNone(t *testing.T) {
	for source, want := range map[string]Fault{"a2lsbg": Canonical, "a2lsbg==": Canonical, "a2lsbg=": MissingPadding, "a2lsbg===": ExcessPadding} {
		if got := Read(source, true).Fault; got != want {
			t.Errorf("%q: fault %d, want %d", source, got, want)
		}
	}
}

func TestEncodeAlike(t *testing.T) {
	for source, want := range map[string]string{
		"a2lsbg==":         "c3RvbmV3YXJl",
		"\na2lsbg==\n":     "\nc3RvbmV3YXJl\n",
		"a2lsb\r\ng==\r\n": "c3Rvb\r\nmV3YX\r\nJl\r\n",
		"a\n\n\n\n2lsbg==": "c3RvbmV3YXJl",
		"a2l\nsb\ng==\n":   "c3RvbmV3YXJl\n",
	} {
		if got := Read(source, false).EncodeAlike("stoneware"); got != want {
			t.Errorf("like %q: got %q, want %q", source, got, want)
		}
	}
}

// FuzzBase64 holds Read to the decoder that the API server uses.
func FuzzBase64(f *testing.F) {
	for _, c := range base64Cases() {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, source string) {
		b := Read(source, false)
		decoded, err := base64.StdEncoding.DecodeString(source)
		if accepted := err == nil; accepted != (b.Fault <= LineBreaks) || (accepted && string(decoded) != b.Decoded) {
			t.Fatalf("fault %d and %q, but Go gives %q and %v", b.Fault, b.Decoded, decoded, err)
		}
		if (b.Fault == Canonical) != (err == nil && Encode(b.Decoded) == source) {
			t.Fatalf("fault %d, and the server would store %q", b.Fault, Encode(b.Decoded))
		}
		if !testkit.InBounds(b.At, source) || !testkit.InBounds(Read(source, true).At, source) {
			t.Fatalf("the fault is at %v", b.At)
		}
		if again := Read(Encode(b.Decoded), false); again.Fault != Canonical || again.Decoded != b.Decoded {
			t.Fatalf("the repair has fault %d and decodes to %q", again.Fault, again.Decoded)
		}
		if alike := b.EncodeAlike(source); b.Certain() && strings.Join(strings.FieldsFunc(alike, text.IsSpace), "") != Encode(source) {
			t.Fatalf("encoded alike, it is %q", alike)
		}
	})
}

var (
	rootA = testkeys.Authority("a").Certificate
	der   = pem.Scan(rootA, true).Blocks[0].Bytes
)

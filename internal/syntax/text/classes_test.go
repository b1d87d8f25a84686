package text_test

import (
	"encoding/base64"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestReadsAsWords(t *testing.T) {
	testkit.Sorts(t, text.ReadsAsWords, []string{"password", "MyDatabasePassword2024", "REPLACE_ME"}, []string{"a1", "cG9yY2VsYWluMQ", base64.StdEncoding.EncodeToString([]byte(testkit.Noise("a")))})
}

func TestIsText(t *testing.T) {
	testkit.Sorts(t, text.IsText, []string{"", "a\tb\r\n", "größe"}, []string{"a\x00", "\x1b[0m", "\xff", "\u0085"})
}

func TestIsASCIIText(t *testing.T) {
	testkit.Sorts(t, text.IsASCIIText, []string{"kiln\n"}, []string{"größe", "\x7f", "\xff"})
}

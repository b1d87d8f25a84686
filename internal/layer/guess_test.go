package layer

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// sorts checks a heuristic on the texts that it has to accept and those that it has to refuse.
func sorts(t *testing.T, heuristic func(string) bool, yes, no []string) {
	t.Helper()
	for want, texts := range map[bool][]string{true: yes, false: no} {
		for _, s := range texts {
			if heuristic(s) != want {
				t.Errorf("%q: want %v", s, want)
			}
		}
	}
}

func TestIsWrapped(t *testing.T) {
	sorts(t, func(s string) bool {
		words := strings.Fields(s)
		decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(words, ""), "="))
		return isWrapped(words, string(decoded))
	},
		[]string{"c3Rv bmV3 YXJl", text.Wrap(Encode(noise("a")[:63]), 20, " "), "q8Zx3Kp0 u7Yw1g==", text.Wrap(Encode(derOf(rootA)), 4, " ")},
		[]string{"this must come from your vault now", "change this to your ownA==", "q8Zx3Kp0 u7Yw1g2X"})
}

func TestPlainlyBase64(t *testing.T) {
	sorts(t, func(s string) bool {
		body := strings.TrimRight(s, "=")
		standard := strings.NewReplacer("-", "+", "_", "/").Replace(body)
		decoded, _ := base64.RawStdEncoding.DecodeString(standard)
		return plainlyBase64(body, string(decoded), body != s, base64.RawStdEncoding.EncodeToString(decoded) == standard)
	},
		[]string{"cG9yY2VsYWluMQ", "a2lsbg=", "q8Zx3g=", base64.RawURLEncoding.EncodeToString([]byte(noise("a")))},
		[]string{"hunter2", "changeme=", "q8Zx3g", "my-secret-pw", "CorrectHorseBatteryStapleOne", "tok_q8Zx3Kp0u7Yw1g2Xq8Zx3Kp0", "0f3a9c1e7b2d4f6a8c0e1b3d5f7a"})
}

func TestReadsAsWords(t *testing.T) {
	sorts(t, readsAsWords, []string{"password", "MyDatabasePassword2024", "REPLACE_ME"}, []string{"a1", "cG9yY2VsYWluMQ", Encode(noise("a"))})
}

func TestIsText(t *testing.T) {
	sorts(t, IsText, []string{"", "a\tb\r\n", "größe"}, []string{"a\x00", "\x1b[0m", "\xff", "\u0085"})
}

func TestIsASCIIText(t *testing.T) {
	sorts(t, isASCIIText, []string{"kiln\n"}, []string{"größe", "\x7f", "\xff"})
}

func TestGuessBase64(t *testing.T) {
	sorts(t, func(s string) bool { return guessBase64(s) != nil },
		[]string{"c3RvbmV3YXJl", "c3RvbmV3\nYXJl\n"}, []string{"a2ls", "password", "c3RvbmV3 YXJl", "\n\n\n\n\n\n\n\n", Encode(noise("a"))})
}

func TestArePaddedChunks(t *testing.T) {
	sorts(t, arePaddedChunks, []string{"a2lsbg==a2lsbg==", "a2k=a2ls"}, []string{"a2lsbg==", "user=admin", "a2lsbg==,a2lsbg==", "a2ls!"})
}

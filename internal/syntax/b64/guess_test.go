package b64

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestIsWrapped(t *testing.T) {
	testkit.Sorts(t, func(s string) bool {
		words := strings.Fields(s)
		decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(words, ""), "="))
		return isWrapped(words, string(decoded))
	},
		[]string{"c3Rv bmV3 YXJl", text.Wrap(Encode(testkit.Noise("a")[:63]), 20, " "), "q8Zx3Kp0 u7Yw1g==", text.Wrap(Encode(der), 4, " ")},
		[]string{"this must come from your vault now", "change this to your ownA==", "q8Zx3Kp0 u7Yw1g2X"})
}

func TestPlainlyBase64(t *testing.T) {
	testkit.Sorts(t, func(s string) bool {
		body := strings.TrimRight(s, "=")
		standard := strings.NewReplacer("-", "+", "_", "/").Replace(body)
		decoded, _ := base64.RawStdEncoding.DecodeString(standard)
		return plainlyBase64(body, string(decoded), body != s, base64.RawStdEncoding.EncodeToString(decoded) == standard)
	},
		[]string{"cG9yY2VsYWluMQ", "a2lsbg=", "q8Zx3g=", base64.RawURLEncoding.EncodeToString([]byte(testkit.Noise("a")))},
		[]string{"hunter2", "changeme=", "q8Zx3g", "my-secret-pw", "CorrectHorseBatteryStapleOne", "tok_q8Zx3Kp0u7Yw1g2Xq8Zx3Kp0", "0f3a9c1e7b2d4f6a8c0e1b3d5f7a"})
}

func TestGuessBase64(t *testing.T) {
	testkit.Sorts(t, func(s string) bool { return Guess(s) != nil },
		[]string{"c3RvbmV3YXJl", "c3RvbmV3\nYXJl\n"}, []string{"a2ls", "password", "c3RvbmV3 YXJl", "\n\n\n\n\n\n\n\n", Encode(testkit.Noise("a"))})
}

func TestArePaddedChunks(t *testing.T) {
	testkit.Sorts(t, arePaddedChunks, []string{"a2lsbg==a2lsbg==", "a2k=a2ls"}, []string{"a2lsbg==", "user=admin", "a2lsbg==,a2lsbg==", "a2ls!"})
}

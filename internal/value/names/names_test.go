package names

import (
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMayNameSecret(t *testing.T) {
	testkit.Sorts(t, MayBeSecret, []string{"DB_PASSWORD_PROD", "STRIPE_KEY", "SECRET_KEY_BASE", "private_key_id"}, []string{"secretName", "TOKEN_URL"})
}

func TestIsCredential(t *testing.T) {
	testkit.Sorts(t, IsCredential, []string{"DB_PASSWORD", "apiToken", "client-key-data", "api_key"}, []string{"secretName", "key", "tokenPath", ""})
}

func TestIsPlainWord(t *testing.T) {
	testkit.Sorts(t, IsPlainWord,
		[]string{"debug", "IfNotPresent", "LOG_LEVEL", "my-app", "ca.crt", "--verbose", "-c", "8080", "1.10", "apps/v1", "v1beta1", "100Mi", "30s", "true"},
		[]string{"", "hunter2", "two words", "aBcDeFgH", "123456", "correct-horse-battery", "-phunter", "a:b", "p@ss", "0f3a9c"})
}

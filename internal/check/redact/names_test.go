package redact

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMayNameSecret(t *testing.T) {
	testkit.Sorts(t, mayNameSecret, []string{"DB_PASSWORD_PROD", "STRIPE_KEY", "SECRET_KEY_BASE", "private_key_id"}, []string{"secretName", "TOKEN_URL"})
}

func TestNamesCredential(t *testing.T) {
	testkit.Sorts(t, NamesCredential, []string{"DB_PASSWORD", "apiToken", "client-key-data", "api_key"}, []string{"secretName", "key", "tokenPath", ""})
}

func TestIsPlainWord(t *testing.T) {
	testkit.Sorts(t, IsPlainWord,
		[]string{"debug", "IfNotPresent", "LOG_LEVEL", "my-app", "ca.crt", "--verbose", "-c", "8080", "1.10", "apps/v1", "v1beta1", "100Mi", "30s", "true"},
		[]string{"", "hunter2", "two words", "aBcDeFgH", "123456", "correct-horse-battery", "-phunter", "a:b", "p@ss", "0f3a9c"})
}

func TestShowingCodeHidesWhatMayBeADefault(t *testing.T) {
	for source, want := range map[string]string{
		`password: {{ .Values.password | default "glaze" | b64enc }}`: `password: {{ .Values.password | default ••••••• | b64enc }}`,
		`- a: {{ include "kiln.name" . }}-glaze`:                      `- a: {{ include "kiln.name" . }}••••••`,
		"pin: {{ printf \"%s:%d\" `glaze` 4711 /* glaze */ }}":        `pin: {{ printf "%s:%d" ••••••• •••• •• ••••• •• }}`,
	} {
		whole := text.Whole(source)
		if got := Hide(whole).Showing(CodeOf(source), whole).Render(source, whole); strings.ReplaceAll(got, `"•••••"`, "•••••••") != want {
			t.Error(got)
		}
	}
}

package redact

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func TestShowingCodeHidesWhatMayBeADefault(t *testing.T) {
	for source, want := range map[string]string{
		`password: {{ .Values.password | default "glaze" | b64enc }}`: `password: {{ .Values.password | default ••••••• | b64enc }}`,
		`- name: {{ include "kiln.name" . }}-glaze`:                   `- name: {{ include "kiln.name" . }}••••••`,
		"pin: {{ printf \"%s:%d\" `glaze` 4711 /* glaze */ }}":        `pin: {{ printf "%s:%d" ••••••• •••• •• ••••• •• }}`,
	} {
		whole := text.Whole(source)
		if got := Hide(whole).Showing(CodeOf(source), whole).Render(source, whole); strings.ReplaceAll(got, `"•••••"`, "•••••••") != want {
			t.Error(got)
		}
	}
}

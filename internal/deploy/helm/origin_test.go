package helm

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func originChart(t *testing.T, template string) *Chart {
	return mustLoad(t, chartOf(template, Files{
		helpersFile: `{{ define "inner" }}k: "{{ .Values.p }}"` + "\n" + `Z: 1{{ .Values.unset }}{{ end }}` +
			`{{ define "outer" }}o:{{ include "inner" . | nindent 2 }}{{ end }}`,
		DefaultsFile: "p: MARK\nt: '{{ .Values.p }}'",
		"f.conf":     text.BOM + "x={{ .Values.p | trim }}",
	}))
}

// trail spells out an origin and its callers.
func trail(c *Chart, origin Origin) string {
	var places []string
	for _, o := range append([]Origin{origin}, origin.Callers...) {
		places = append(places, o.Span.Of(c.Source(o.File)))
	}
	return strings.Join(places, " < ")
}

func TestOrigin(t *testing.T) {
	// In want, % stands for the whole template.
	for _, test := range []struct{ template, at, want string }{
		{text.BOM + "a\r\n{{- .Values.unset }}Q", "Q", "Q"},
		{"a<no value>Q", "Q", "Q"},
		{`{{- print "}}" '"' "{{" .Values.p -}}`, "MARK", "%"},
		{`{{ template "inner" . }}`, "MARK", "{{ .Values.p }} < %"},
		{`{{ include "outer" . | indent 4 }}`, "MARK", `{{ .Values.p }} < {{ include "inner" . | nindent 2 }} < %`},
		{`{{ include "inner" . | indent 4 }}`, "Z", "Z < %"},
		{`{{ include "inner" . | indent 4 }}`, "\n", "\n < %"},
		{`{{ include "inner" . | indent 4 }}`, " Z", "%"},
		{`{{ include "inner" . | quote }}`, "MARK", "{{ .Values.p }} < %"},
		{`{{ include "inner" . | quote }}`, "nZ", "\n < %"},
		{`{{ include "inner" . | b64enc | quote }}`, "BUk", "{{ .Values.p }} < %"},
		{`{{ printf "%s/%s" .Release.Name (include "inner" .) }}`, "Z", "Z < %"},
		{`{{ printf "%s/%s" .Release.Name (include "inner" .) }}`, "release", "%"},
		{`{{ include "inner" . | lower }}`, "mark", "%"},
		{`{{ tpl .Values.t . }}`, "MARK", "%"},
		{`{{ tpl "{{ include \"inner\" . }}" . }}`, "MARK", "%"},
		{`{{ tpl (.Files.Get "f.conf") . | indent 2 }}`, "MARK", "{{ .Values.p | trim }} < %"},
	} {
		c := originChart(t, test.template)
		r := mustRender(t, c)
		at := strings.Index(r.Text, test.at)
		got := trail(c, r.Origin(at))
		if want := strings.Replace(test.want, "%", test.template, 1); at < 0 || got != want {
			t.Errorf("%q in %q comes from %q, want %q", test.at, r.Text, got, want)
		}
	}
}

func TestOriginOfNoText(t *testing.T) {
	if got := mustRender(t, originChart(t, "")).Origin(0); got.File != mainTemplate {
		t.Errorf("got %+v", got)
	}
}

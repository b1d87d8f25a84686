package helm

import (
	"errors"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const fuzzValues = "a: {b: 1, c: [x, {d: null}]}\ne: text\nf: {b: 2, g: {}, c: {}}\nt: '{{ .Values.e }}'"

// FuzzRender checks that origins and gaps are sound, that a render changes nothing,
// and that text/template with plain sprig writes the same.
func FuzzRender(f *testing.F) {
	for _, source := range testChart(f, "functions") {
		f.Add(source)
	}
	f.Add(`{{ range $k, $v := .Values.a }}{{ $k }}={{ $v | quote }}{{ if eq $k "b" }}{{ continue }}{{ end }} {{ .Values }}{{ end }}`)
	f.Add(`{{ define "a" }} {{ .e }}<no value>{{ .z }}{{ end }}{{ template "a" .Values }}{{ mergeOverwrite .Values.a .Values.f }}`)
	f.Add(`{{ merge .Values.f .Values.a | toJson }}{{ index .Values.a.c 1 | len | lt 0 }}{{ (dict "a" list).a }}{{ regexSplit "x*" "axb" -1 }}`)
	f.Add("{{ define `a` }}k: \"{{ randAlpha 2 }}\"\n é{{ end }}{{ include `a` . | b64enc | quote }}{{ include `a` . | nindent 2 }}")
	f.Fuzz(func(t *testing.T, source string) {
		c, err := Load(chartOf(source, Files{DefaultsFile: fuzzValues}))
		if err != nil {
			return
		}
		c.budget.steps = maxSteps - 200_000
		r := c.Render(mainTemplate)
		if _, isFailure := errors.AsType[*Failure](r.Err); r.Err != nil && !isFailure && !errors.Is(r.Err, ErrLimit) {
			t.Fatal(r.Err)
		}
		if r.Err != nil {
			return
		}
		checkOrigins(t, c, r)
		if len(r.Gaps()) > 0 || strings.Contains(source, "%") {
			return // printf can show an address
		}
		if again := c.Render(mainTemplate); again.Err == nil && again.Text != r.Text {
			t.Fatalf("%q, and then %q", r.Text, again.Text)
		}
		if want, ok := plainRender(t, source); ok && r.Text != want {
			t.Fatalf("got %q, want %q", r.Text, want)
		}
	})
}

func checkOrigins(t *testing.T, c *Chart, r *Rendered) {
	for offset := range min(len(r.Text), 2000) {
		origin := r.Origin(offset)
		place := origin.Span.Of(c.Source(origin.File))
		isAction := strings.HasPrefix(place, "{{") && strings.HasSuffix(place, "}}")
		if origin.IsAction != isAction || (!isAction && origin.Callers == nil && place != r.Text[offset:offset+1]) {
			t.Fatalf("byte %d of %q comes from %q", offset, r.Text, place)
		}
	}
	for _, gap := range r.Gaps() {
		if gap.Start < 0 || gap.Len() < 0 || gap.End > len(r.Text) {
			t.Fatalf("%q has the gap %v", r.Text, gap)
		}
	}
}

// plainRender is false for a template that needs Helm's own functions.
func plainRender(t *testing.T, source string) (string, bool) {
	parsed, err := template.New("kiln/" + mainTemplate).Option("missingkey=zero").Funcs(sprig.HermeticTxtFuncMap()).Parse(withoutBOM(source))
	if err != nil || text.ContainsAny(source, "fromJson", "AsConfig", "AsSecrets") {
		return "", false
	}
	c := mustLoad(t, chartOf("", Files{DefaultsFile: fuzzValues}))
	if c.prepare(nil, true) != nil {
		return "", false
	}
	scope := c.machine.scopes[c.machine.plan.top]
	scope["Template"] = table{"Name": "kiln/" + mainTemplate, "BasePath": "kiln/templates"}
	var out strings.Builder
	err = parsed.Execute(&out, scope)
	return strings.ReplaceAll(out.String(), noValue, ""), err == nil
}

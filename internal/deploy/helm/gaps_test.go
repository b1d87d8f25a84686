package helm

import (
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// marked puts « and » around each span.
func marked(r *Rendered, spans []text.Span) string {
	var edits []text.Edit
	for _, span := range spans {
		edits = append(edits, text.Replace(span.Start, span.End, "«"+span.Of(r.Text)+"»"))
	}
	return text.Apply(r.Text, edits)
}

func TestGaps(t *testing.T) {
	const lookup = `(lookup "v1" "Secret" "" "")`
	more := Files{
		MetadataFile: lackingChart,
		DefaultsFile: "p: given\nm: {a: 1, b: 2}\ndb: {enabled: true, user: potter}",
		helpersFile:  "{{ define \"pair\" }}a: {{ randAlpha 1 }}\nb: {{ .Values.p }}{{ end }}{{ define \"dot\" }}<{{ . }}>{{ end }}",
	}
	for template, want := range map[string]string{
		`{{ randAlpha 3 | b64enc }} {{ .Values.p }}`:                                      "«cVp4» given",
		`{{ .Values.p | default (randAlpha 1) }} {{ .Values.q | default (randAlpha 1) }}`: "given «q»",
		`{{ or .Values.p (randAlpha 1) }} {{ coalesce .Values.p (randAlpha 1) }}`:         "given given",
		`{{ ternary 1 (randAlpha 1) true }} {{ ternary 1 (randAlpha 1) false }}`:          "1 «q»",
		`{{ $a := randAlpha 1 }}{{ $a }} {{ $a = .Values.p }}{{ $a }}`:                    "«q» given",
		`{{ $a := randAlpha 1 }}{{ if true }}{{ $a := 1 }}{{ $a }}{{ end }} {{ $a }}`:     "1 «q»",
		`{{ with randAlpha 1 }}{{ . }}!{{ end }} {{ .Values.p }}`:                         "«q!» given",
		`a{{ if ` + lookup + ` }}b{{ end }}c`:                                             "a«»c",
		`{{ $a := 1 }}{{ if ` + lookup + ` }}{{ $a = 2 }}{{ end }} {{ $a }} {{ 3 }}`:      "«» «1» 3",
		`{{ range 2 }}a{{ if ` + lookup + ` }}{{ break }}{{ end }}{{ end }}b`:             "«aa»b",
		`{{ range 2 }}{{ if not ` + lookup + ` }}{{ continue }}{{ end }}a{{ end }}b`:      "«»b",

		`{{ include "pair" . | nindent 2 }}`:                "\n  a: «q»\n  b: given",
		`{{ include "pair" . | upper }}`:                    "«A: Q\nB: GIVEN»",
		`{{ include "dot" (randAlpha 1) }}`:                 "<«q»>",
		`{{ .Values.q }}{{ tpl "{{ randAlpha 1 }}!" . }}`:   "«q»!",
		`{{ tpl (randAlpha 1) . }}`:                         "«q»",
		`{{ keys .Values.m }} {{ keys (dict "a" 1) }}`:      "«[a b]» [a]",
		`{{ range keys .Values.m | sortAlpha }}a{{ end }}`:  "aa",
		`{{ $m := dict }}{{ $_ := set $m "a" now }}{{ 1 }}`: "1",

		`{{ $_ := set .Values.m "a" (randAlpha 1) }}{{ .Values.m.a }} {{ .Values.m.b }} {{ .Values.m }}`: "«q» 2 «map[a:q b:2]»",
		`{{ $_ := set .Values "k" (randAlpha 1) }}{{ index .Values "k" }} {{ get .Values "k" }}`:         "«q» «q»",
		`{{ if ` + lookup + ` }}{{ $_ := set .Values "p" 1 }}{{ end }} {{ .Values.p }}`:                  "«» «given»",
		`{{ $_ := merge .Values.m ` + lookup + ` }}{{ .Values.m.a }} {{ .Values.p }}`:                    "«1» given",

		`a{{ include "db.name" . }} {{ template "db.name" }}b`:                     "a«» «»b",
		`{{ .Values.db.user }} {{ .Values.db.auth.port | b64enc }}.`:               "potter «».",
		`{{ index .Values "db" "user" }} {{ index .Values "db" "a" "b" }}.`:        "potter «».",
		`{{ range .Values.db.hosts }}a{{ end }}.`:                                  "«».",
		`{{ semverCompare "^1" (include "db.version" .) }} {{ .Values.p }}`:        "«false» given",
		`{{ if not (include "db.name" .) }}{{ fail "" }}{{ end }} {{ .Values.p }}`: "«» given",
		`{{ toJson .Subcharts }} {{ (deepCopy .).Values.p }}`:                      "«{}» given",
	} {
		r := mustLoad(t, chartOf(template, more)).Render(mainTemplate)
		if got := marked(r, r.Gaps()); got != want {
			t.Errorf("%s gives %q, %v; want %q", template, got, r.Err, want)
		}
	}
}

func TestGapsFrom(t *testing.T) {
	const template = `{{ randAlpha 1 }} {{ lookup "" "" "" "" }} {{ include "db.name" . }} {{ keys (dict "a" 1 "b" 1) }}`
	c := mustLoad(t, chartOf(template, Files{MetadataFile: lackingChart}))
	r := mustRender(t, c)
	for cause, want := range map[Cause]string{
		Stubbed: "«q» map[]  [a b]", Cluster: "q «map[]»  [a b]", Absent: "q map[] «» [a b]", Unordered: "q map[]  «[a b]»",
	} {
		if got := marked(r, r.GapsFrom(cause)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIsAllGap(t *testing.T) {
	for template, want := range map[string]bool{
		"{{ if not (lookup `` `` `` ``) }}\na: 1\n{{ end }}\n": true,
		"{{ if lookup `` `` `` `` }}\na: 1\n{{ end }}\n":       true,
		"a: {{ randAlpha 1 }}":                                 false,
		"":                                                     false,
	} {
		if got := mustRender(t, mustLoad(t, chartOf(template, nil))).IsAllGap(); got != want {
			t.Errorf("%q gives %t", template, got)
		}
	}
}

func TestGapPassesToLaterFilesOnlyThroughSharedMaps(t *testing.T) {
	c := mustLoad(t, chartOf(`{{ .Values.a }} {{ .Values.m.b }}`, Files{
		DefaultsFile:       "m: {b: 1}",
		"templates/z.yaml": `{{ $_ := set .Values "a" (randAlpha 1) }}{{ $_ = set (dict) "b" (randAlpha 1) }}`,
	}))
	r := c.RenderAll()[0]
	if got := marked(r, r.Gaps()); got != "«q» 1" {
		t.Errorf("got %q", got)
	}
}

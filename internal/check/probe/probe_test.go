package probe

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

func TestCauseAppearsOnce(t *testing.T) {
	pod := container("env:\n{{- include \"env\" . | nindent 4 }}")
	found := only(t, filesOf(pod, "templates/b.yaml", pod, helpers, "{{ define \"env\" }}\n- name: A\n  value: «{{ .Values.password }}\n{{ end }}"))
	if !slices.Equal(found.Files, []string{theTemplate, "templates/b.yaml"}) {
		t.Error(found.Files)
	}
}

func TestEditsWorkTogether(t *testing.T) {
	files := filesOf(stringData("a: \"{{ .Values.password }}:{{ .Values.token }}\"\n  b: {{ .Values.password }}\n  c: '{{ .Values.password }}'"))
	findings := check(t, files).Findings
	if len(findings) != 4 {
		t.Fatalf("%+v", findings)
	}
	expectQuiet(t, fixed(t, files, findings...))
	if again := check(t, files).Findings; !reflect.DeepEqual(findings, again) {
		t.Errorf("a second run gives %+v", again)
	}
}

func TestWords(t *testing.T) {
	source := "{{ if .Values.enabled }}\n" + stringData("user: {{ .Values.user }}\n  password: «{{ index .Values \"it's.$(a)\" \"password\" }}") + "{{ end }}"
	found := only(t, filesOf(source, values, "user: potter\nit's.$(a): {password: stoneware}", "templates/b.yaml", `# {{ required "" .Values.host }}`))
	const want = "is printed into YAML without quote: the value `#glaze` does not arrive; pipe the whole value through quote " +
		`--show-only templates/a.yaml --set-json 'it'\''s\.$(a).password="#glaze"' --set-json enabled=true --set-json 'host="probe"'`
	if got := message(found) + " " + found.Flags; got != want {
		t.Error(got)
	}
}

func TestTheCommandShowsNoLiteralOfACredential(t *testing.T) {
	source := `{{ if eq .Values.token "stoneware" }}` + stringData("password: «{{ .Values.password }}") + "{{ end }}"
	flags := only(t, filesOf(source, helm.SchemaFile, `{"required": ["host"]}`)).Flags
	if strings.Contains(flags, "stoneware") || !strings.Contains(flags, "--skip-schema-validation") {
		t.Error(flags)
	}
}

func TestUnreached(t *testing.T) {
	sound := stringData("password: {{ .Values.password | quote }}")
	for reason, files := range map[string]helm.Files{
		doesNotRender:   filesOf(sound + `{{ fail "no" }}`),
		doesNotParse:    filesOf(sound + "]"),
		notPrinted:      filesOf(`{{ if regexMatch "^a" .Release.Name }}` + sound + "{{ end }}"),
		notDelivered:    filesOf(object("Kiln", "password: {{ .Values.password }}")),
		needsDependency: filesOf(stringData(`password: {{ print .Values.password (include "common.a" .) }}`), "Chart.yaml", lacksCommon),
	} {
		if result := expectQuiet(t, files); result.Probed != 0 || !slices.Equal(result.Unreached, []Unreached{{"password", theTemplate, reason}}) {
			t.Errorf("not %q: %+v", reason, result)
		}
	}
}

func TestSamples(t *testing.T) {
	first, second := rules.SampleCertificates[0], rules.SampleCertificates[1]
	for want, files := range map[string]helm.Files{
		strings.ReplaceAll(strings.TrimSpace(first), "\n", " "): filesOf(stringData("ca.crt: >\n{{ .Values.caCert | indent 4 }}"), values, "caCert: ''"),
		strings.TrimSpace(first) + second:                       filesOf(data("ca.crt: {{ print (trim .Values.cert) .Values.ca | b64enc }}"), values, "cert: ''\nca: ''"),
		first + second:                                          filesOf(data(`ca.crt: {{ $all := "" }}{{ range .Values.certs }}{{ $all = print $all . }}{{ end }}{{ b64enc $all }}`)),
	} {
		samples := expectQuiet(t, files).Samples
		p := &prober{schema: &schema.Schema{}}
		if len(samples) != 1 || !strings.Contains(p.received(samples[0].Rendered.Text), want) || !strings.HasPrefix(samples[0].Flags, "--show-only ") {
			t.Errorf("%s gives %+v", files[theTemplate], samples)
		}
	}
	if samples := check(t, filesOf(env("{{ .Values.cert | quote }}"))).Samples; samples != nil {
		t.Errorf("a key that may be a path gives %+v", samples)
	}
}

func TestSpentBudgetIsAnError(t *testing.T) {
	c := load(t, filesOf("{{ if .Values.password }}"+data(`a: {{ .Values.password }}{{ repeat 9999999999 "a" }}`)+"{{ end }}"))
	if _, err := Check(t.Context(), Request{Chart: c, Schema: &schema.Schema{}}); !errors.Is(err, helm.ErrLimit) {
		t.Error(err)
	}
}

func manyInputs(count int, padding string) helm.Files {
	var entries []string
	for i := range count {
		entries = append(entries, fmt.Sprintf("a%d: {{ .Values.a%[1]dPassword | quote }}", i))
	}
	return filesOf(stringData(strings.Join(entries, "\n  ")) + "---\n# " + padding)
}

func TestWorkIsBounded(t *testing.T) {
	const inputs = 50
	result := check(t, manyInputs(inputs, strings.Repeat("a", 1<<20)))
	if len(result.Unreached) == 0 || result.Unreached[0].Reason != pastLimit || result.Probed+len(result.Unreached) != inputs {
		t.Errorf("%d probed, and %+v", result.Probed, result.Unreached)
	}
}

func BenchmarkCheck(b *testing.B) {
	files := manyInputs(10, "")
	files["templates/b.yaml"] = env("{{ .Values.password }}")
	for b.Loop() {
		check(b, files)
	}
}

package cli

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func inUTF16(s string) string {
	encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+s)))
	return string(encoded)
}

func TestNothingPassesInSilence(t *testing.T) {
	const ignore = "# manifest-guard: ignore-file"
	typed := configMap("a", "PORT: {{ .Values.port }}")
	var passwords strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&passwords, "{{ if .Values.on }}{{ .Values.n%d.password }}{{ end }}", i)
	}
	env := func(content string) testkit.Files {
		return testkit.Files{"kustomization.yaml": "configMapGenerator: [{name: a, envs: [a.env]}]\n", "a.env": content}
	}
	for _, c := range []struct {
		name  string
		files testkit.Files
		want  string
	}{
		{"a template that does not parse", chart("{{ if }}", ""), "templates/a.yaml:1:1: error[parse-error]"},
		{"a function that Helm does not have", chart("a: {{ Values.a }}", ""), "error[parse-error]: Helm cannot read the file: it calls a function"},
		{"a subchart's template", with(with(chart("", ""), "charts/b/Chart.yaml", testkit.ChartMetadata), "charts/b/templates/b.yaml", "{{ end }}"), "b.yaml:1:1: error[parse-error]"},
		{"values that do not parse", chart(typed, "port: [\n"), "values.yaml:1:"},
		{"a template in UTF-16", chart(inUTF16(typed), "port: 80\n"), "templates/a.yaml:6:9: error[value-type]"},
		{"a template with CR CR LF", chart(strings.ReplaceAll(typed, "\n", "\r\r\n"), "port: 80\n"), "templates/a.yaml:6:9: error[value-type]"},
		{"ignore-file in another template", with(chart(typed, "port: 80\n"), "templates/b.yaml", ignore), "error[value-type]"},
		{"ignore-file from a helper", with(chart(`{{ include "h" . }}`+"\n"+typed, "port: 80\n"), "templates/_h.tpl", `{{ define "h" }}`+ignore+"\n{{ end }}"), "error[value-type]"},
		{"more inputs than are followed", chart(passwords.String(), ""), "not probed: *: the chart exceeds the probing limit"},
		{"a release of no chart", testkit.Files{".manifest-guard.yaml": "charts: {releases: [{chart: gone}]}\n"}, "gone is not a chart"},
		{"a merge conflict", testkit.Files{"a.yaml": configMap("a", "a: b\n<<<<<<< HEAD\n  b: c\n=======\n  b: d\n>>>>>>> other")}, "error[parse-error]"},
		{"an env file with only CR", env("A=b\rB=c\r"), "error[env-file-syntax]"},
		{"an env file in Latin-1", env("A=caf\xe9\n"), "is not UTF-8"},
		{"a document of too many nodes", testkit.Files{"a.yaml": configMap("a", "a: ["+strings.Repeat("a,", 600_000)+"]")}, "skipped: a document exceeds the limit"},
		{"a rendering of too many nodes", chart(`a: [{{ repeat 900000 "a," }}]`, ""), "more than 200 thousand YAML nodes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if output, _ := run(t, c.files, "--verbose"); !strings.Contains(output, c.want) {
				t.Errorf("%.2000s", output)
			}
		})
	}
}

func TestNoFalseAlarm(t *testing.T) {
	recorded := "# Source: kiln/templates/a.yaml\n" + configMap("settings", "soak: a") + "---\n" + testkit.Reader("a", "heat")
	for name, files := range map[string]testkit.Files{
		"a marker that Helm splits at":  chart(configMap("a", "a: b")+"---"+configMap("b", "a: {{ quote 1 }}"), ""),
		"an input that names a key":     chart(configMap("a", "a.yaml: |{{ range .Values.agents }}\n    - secretKey: {{ .secretKey }}{{ end }}"), "agents: []\n# - secretKey: PATH\n#   secretName: a\n"),
		"a function of werf":            chart(`a: {{ werf_secret_file "a" }}`, ""),
		"recorded test output":          {"test/baseline/a.yaml": recorded, "functional_tests/a.yaml": recorded},
		"placeholders in capitals":      {"a.yaml": testkit.Object("Secret", "a", "data: {a: '[REDACTED]', b: YOUR.CERT.HERE, tls.crt: REPLACED}")},
		"the delimiters of other tools": {"a.yaml": configMap("a", "a.yaml: |\n    a: {= x =}:\n  b.yaml: |\n    a: %(x)s\n  c.yaml: |\n    a: @{x}")},
	} {
		t.Run(name, func(t *testing.T) {
			if output, status := run(t, files); status != exitClean {
				t.Error(output)
			}
		})
	}
}

func TestFindingsShowWhatIsPublic(t *testing.T) {
	output, _ := run(t, testkit.Files{"a.yaml": configMap("settings", "id_rsa: a") + "---\n" + testkit.Reader("a", "id_ed25519")})
	if !strings.Contains(output, "{name: settings, key: id_ed25519}") {
		t.Error(output)
	}
}

package sourcemap

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkeys"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const (
	template = "templates/a.yaml"
	metadata = "apiVersion: v2\nname: kiln\nversion: 0.1.0\n"
	// mark stands where a finding starts.
	mark = "«"
)

func object(kind, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: kiln\n" + rest + "\n"
}

func env(value string) string {
	return object("Pod", "spec:\n  containers:\n  - name: app\n    image: kiln\n    env:\n    - name: A\n      value: "+value)
}

func request(files helm.Files) *Request {
	texts := map[string]string{helm.MetadataFile: metadata}
	for name, source := range files {
		texts[name] = strings.ReplaceAll(source, mark, "")
	}
	return &Request{Repository: deploy.Open(repo.Texts(texts), &deploy.Cache{}), Chart: ".", Schema: &schema.Schema{}, Name: func(path string) string { return path }}
}

func check(t *testing.T, files helm.Files) []engine.Diagnostic {
	t.Helper()
	return Check(context.Background(), request(files)).Diagnostics
}

func TestFindingsPointAtTheirCause(t *testing.T) {
	certificate := rules.SampleCertificates[0]
	reader := object("Pod", "spec:\n  containers:\n  - name: app\n    image: kiln\n    env:\n    - {name: A, valueFrom: {secretKeyRef: {name: kiln, key: b}}}")
	lacksCommon := metadata + "dependencies: [{name: common, version: 1.0.0}]\n"
	cutKey := fmt.Sprintf("%q", strings.TrimSpace(testkeys.Authority("root").Key))
	for name, c := range map[string]struct {
		rule  string
		files helm.Files
	}{
		"a number that an action prints": {"value-type", helm.Files{template: env("«{{ .Values.port }}"), helm.DefaultsFile: "port: 8080"}},
		"a number in a structure": {"value-type", helm.Files{
			template:          object("ConfigMap", "data: {{ toYaml .Values.data | nindent 2 }}"),
			helm.DefaultsFile: "port: 8080\ndata: {port: «8080}",
		}},
		"a value among its equals": {"value-newline", helm.Files{
			template:          object("Secret", "data:\n  password: {{ .Values.b | b64enc }}"),
			helm.DefaultsFile: "a: \"glaze\\n\"\nb: «\"glaze\\n\"\nc: \"glaze\\n\"",
		}},
		"a helper that two templates include": {"value-type", helm.Files{
			template: env(`{{ include "port" . }}`), "templates/b.yaml": strings.Replace(env(`{{ include "port" . | trim }}`), "kiln", "oven", 1),
			"templates/_helpers.tpl": `{{ define "port" }}«{{ add 1 2 }}{{ end }}`,
		}},
		"the call of a library": {"value-type", helm.Files{
			template:                             env(`«{{ include "port" . }}`),
			"charts/common/" + helm.MetadataFile: "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library\n",
			"charts/common/templates/_port.tpl":  `{{ define "port" }}{{ add 1 2 }}{{ end }}`,
		}},
		"a folded certificate":  {"pem-folded", helm.Files{template: object("Secret", "stringData:\n  ca.crt: «>\n{{ .Values.caCert | indent 4 }}")}},
		"a trimmed certificate": {"pem-final-newline", helm.Files{template: object("Secret", "data:\n  ca.crt: «{{ .Values.caCert | trim | b64enc }}")}},
		"a default beside a probed certificate": {"pem-final-newline", helm.Files{
			template:          object("Secret", "data:\n  ca.crt: {{ .Values.caCert | b64enc }}\n  tls.key: {{ .Values.signer | b64enc }}"),
			helm.DefaultsFile: "caCert: ''\nsigner: «" + cutKey,
		}},
		"a sound certificate": {"", helm.Files{
			template:          object("Secret", "data:\n  ca.crt: {{ .Values.caCert | b64enc }}"),
			helm.DefaultsFile: fmt.Sprintf("caCert: %q", certificate),
		}},
		"a tag that is left unset":          {"", helm.Files{template: env("{{ .Release.Name }}:{{ .Values.tag }}")}},
		"the same in a helper":              {"", helm.Files{template: env(`{{ printf "kiln:%s" "" }}`)}},
		"a template's own syntax":           {"parse-error", helm.Files{template: env("{{ .Release.Name }}\n      «a: b: c")}},
		"a token that is left unset":        {"", helm.Files{template: object("Secret", `stringData: {token: {{ printf "Bearer %s" .Values.token | quote }}}`), helm.DefaultsFile: "token: ''"}},
		"a port that is left unset":         {"", helm.Files{template: object("ConfigMap", "data:\n  a.json: |\n    {\"port\": {{ .Values.port }} }")}},
		"JSON that is broken with any port": {"json-invalid", helm.Files{template: object("ConfigMap", "data:\n  a.json: |\n    {\"a\" «1, \"port\": {{ .Values.port }} }")}},
		"a key that a value turns on": {"", helm.Files{
			template:           object("Secret", "data:\n  a: YQ==\n  {{- with .Values.b }}\n  b: {{ b64enc . }}\n  {{- end }}"),
			"templates/b.yaml": reader,
		}},
		"a newline that the probe explains": {"template-escaping", helm.Files{template: object("Secret", "stringData:\n  password: |\n    «{{ .Values.password }}"), helm.DefaultsFile: "password: glaze"}},
		"a random value":                    {"", helm.Files{template: env("{{ randNumeric 8 }}")}},
		"what the cluster gives":            {"", helm.Files{template: env(`{{ len (lookup "v1" "Pod" "" "") }}`)}},
		"keys that a missing dependency may add": {"", helm.Files{
			helm.MetadataFile:  lacksCommon,
			template:           object("Secret", "data:\n  a: YQ==\n  {{ include \"common.keys\" . }}"),
			"templates/b.yaml": reader,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var got, want []string
			for file, source := range c.files {
				if at := strings.Index(source, mark); at >= 0 {
					want = append(want, fmt.Sprint(c.rule, " ", file, " ", at))
				}
			}
			for _, f := range check(t, c.files) {
				got = append(got, fmt.Sprint(f.Key.Rule, " ", f.File, " ", f.Span.Start))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q, want %q", got, want)
			}
		})
	}
}

func TestAnIncompleteNameIsLeftOut(t *testing.T) {
	source := strings.Replace(env("{{ add 1 2 }}"), "kiln", `{{ include "common.name" . }}-web`, 1)
	findings := check(t, helm.Files{template: source, helm.MetadataFile: metadata + "dependencies: [{name: common, version: 1.0.0}]\n"})
	if len(findings) != 1 || !strings.HasPrefix(findings[0].Headline, "Pod spec.") {
		t.Errorf("%+v", findings)
	}
}

func TestRuleExamples(t *testing.T) {
	for _, rule := range rules.All() {
		if !strings.HasPrefix(rule.Example.File, helm.TemplatesFolder) {
			continue
		}
		example := rule.Example
		if findings := check(t, helm.Files{example.File: example.Good}); len(findings) > 0 {
			t.Errorf("%s: the repaired example has %+v", rule.Name, findings)
		}
		findings := check(t, helm.Files{example.File: example.Bad})
		if len(findings) != 1 || findings[0].Key.Rule != rule.Name {
			t.Fatalf("%s: the bad example has %+v", rule.Name, findings)
		}
		if edit := findings[0].Edit; edit != nil && text.Apply(example.Bad, []text.Edit{*edit}) != example.Good {
			t.Errorf("%s: the fix is %+v", rule.Name, edit)
		}
	}
}

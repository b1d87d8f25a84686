//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const probedTemplate = "templates/secret.yaml"

// probedChart is a chart of one Secret, written to a folder, with its one finding.
type probedChart struct {
	shell
	files helm.Files
	found probe.Finding
}

// probeChart puts entries in a Secret that renders only under some settings, beside a template that needs one more.
func probeChart(t *testing.T, entries, values string) probedChart {
	t.Helper()
	files := helm.Files{
		"Chart.yaml":             "apiVersion: v2\nname: kiln\nversion: 0.1.0\n",
		"values.yaml":            values,
		"templates/_helpers.tpl": `{{ define "password" }}{{ .Values.password }}{{ end }}`,
		"templates/other.yaml":   `{{ if .Values.enabled }}{{ $_ := required "a host" (index .Values "host.name") }}{{ end }}`,
		probedTemplate:           "{{ if .Values.enabled }}\napiVersion: v1\nkind: Secret\nmetadata:\n  name: kiln\n" + entries + "\n{{ end }}\n",
	}
	c, err := helm.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	result, err := probe.Check(t.Context(), probe.Request{Chart: c, Schema: &schema.Schema{}, Renderings: []*probe.Rendering{{Rendered: c.RenderAll()}}})
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("%+v %v", result, err)
	}
	sh := newShell(t)
	for name, content := range files {
		sh.write(name, content)
	}
	return probedChart{sh, files, result.Findings[0]}
}

func (c probedChart) reproduce() outcome {
	return c.run("sh", "-c", "helm template . "+c.found.Flags)
}

func (c probedChart) fix() {
	c.t.Helper()
	if c.found.Edit == nil {
		c.t.Fatal("the finding has no edit")
	}
	c.write(c.found.File, text.Apply(c.files[c.found.File], []text.Edit{*c.found.Edit}))
}

// probedEntry is what the Secret's consumer gets for the key "a". It is not ok if Kubernetes would refuse the Secret.
func probedEntry(rendered string) (entry string, ok bool) {
	var secret struct {
		Data       map[string][]byte
		StringData map[string]*string
	}
	asJSON, err := yaml.YAMLToJSON([]byte(rendered))
	if err != nil || json.Unmarshal(asJSON, &secret) != nil {
		return "", false
	}
	if plain := secret.StringData["a"]; plain != nil {
		return *plain, true
	}
	return string(secret.Data["a"]), true
}

func passwordAsItIs(entry string) string { return entry }

func passwordOfURL(entry string) string {
	parsed, err := url.Parse(entry)
	if err != nil {
		return ""
	}
	password, _ := parsed.User.Password()
	return password
}

func passwordOfFile(entry string) string {
	var file struct{ Mail struct{ Password string } }
	asJSON, _ := yaml.YAMLToJSON([]byte(entry))
	_ = json.Unmarshal(asJSON, &file) // a broken file gives no password
	return file.Mail.Password
}

func passwordOfFlag(entry string) string { return strings.TrimPrefix(entry, "--password=") }

func TestChartFindingsWithHelm(t *testing.T) {
	const stringData, data = "stringData:\n  a: ", "data:\n  a: "
	awkward := []string{"#glaze", "*glaze", "123456", `gla"ze`, "gla'ze", `gla\nze`, "gla/z%e 6", `a: b #c@d"`}
	for name, c := range map[string]struct {
		entry    string
		password func(entry string) string
	}{
		"no quote":         {stringData + `{{ .Values.password }}`, passwordAsItIs},
		"double quotes":    {stringData + `"{{ .Values.password }}"`, passwordAsItIs},
		"single quotes":    {stringData + `'{{- .Values.password }}'`, passwordAsItIs},
		"helper":           {stringData + `{{ template "password" . }}`, passwordAsItIs},
		"newline":          {stringData + "|\n    {{ .Values.password }}", passwordAsItIs},
		"flag":             {stringData + `"--password={{ .Values.password }}"`, passwordOfFlag},
		"URL":              {stringData + `"pg://potter:{{ .Values.password }}@db.test/kiln"`, passwordOfURL},
		"urlquery":         {data + `{{ printf "pg://potter:%s@db.test" (.Values.password | urlquery) | b64enc }}`, passwordOfURL},
		"embedded YAML":    {stringData + "|\n    mail:\n      password: {{ .Values.password }}", passwordOfFile},
		"embedded JSON":    {data + "{{ printf `{\"mail\": {\"password\": \"%s\"}}` .Values.password | b64enc }}", passwordOfFile},
		"encoded twice":    {data + `{{ .Values.password | b64enc | b64enc }}`, passwordAsItIs},
		"encoded quotes":   {data + `{{ .Values.password | quote | b64enc }}`, passwordAsItIs},
		"encoded YAML":     {data + `{{ .Values.password | toYaml | b64enc }}`, passwordAsItIs},
		"encoded needless": {stringData + `{{ .Values.password | b64enc }}`, passwordAsItIs},
		"not encoded":      {data + `{{ .Values.password | quote }}`, passwordAsItIs},
	} {
		t.Run(name, func(t *testing.T) {
			probed := probeChart(t, c.entry, "enabled: false\npassword: changeme\n")
			sent := strings.Split(probed.found.Words["sent"], "`")[1]
			arrives := func(o outcome, password string) bool {
				entry, ok := probedEntry(o.stdout)
				return o.status == 0 && ok && c.password(entry) == password
			}
			// Helm may fail only on the YAML: any other error would show nothing.
			if o := probed.reproduce(); arrives(o, sent) || (o.status != 0 && !strings.Contains(o.stderr, "YAML parse error")) {
				t.Errorf("%s shows no fault:\n%s%s", probed.found.Flags, o.stdout, o.stderr)
			}
			probed.fix()
			if o := probed.reproduce(); !arrives(o, sent) {
				t.Errorf("after the fix, %s gives\n%s%s", probed.found.Flags, o.stdout, o.stderr)
			}
			for _, password := range awkward {
				values, _ := json.Marshal(helm.Values{"enabled": true, "host.name": "a", "password": password})
				if o := probed.reading(string(values)).run("helm", "template", ".", "--values", "-"); !arrives(o, password) {
					t.Errorf("after the fix, %q gives\n%s%s", password, o.stdout, o.stderr)
				}
			}
		})
	}
}

func TestChartCommandsForOtherInputsWithHelm(t *testing.T) {
	certificate := rules.SampleCertificates[0]
	for name, c := range map[string]struct{ entries, values, before, after string }{
		"list":        {"stringData:\n{{- range .Values.users }}\n  {{ .name }}: {{ .password }}\n{{- end }}", "", "PROBE: #glaze", `PROBE: "#glaze"`},
		"map":         {"stringData:\n{{- range $k, $v := .Values.env }}\n  {{ $k }}: {{ $v }}\n{{- end }}", "", "PROBE: #glaze", `PROBE: "#glaze"`},
		"odd key":     {"stringData:\n  a: {{ index .Values `it's, $(a)=[\\.` `token` }}", "'it''s, $(a)=[\\.': {token: a}", "a: #glaze", `a: "#glaze"`},
		"certificate": {"data:\n  ca.crt: {{ .Values.ca | quote }}", "# In PEM.\nca: ''", "BEGIN CERTIFICATE", base64.StdEncoding.EncodeToString([]byte(certificate))},
		"exponent":    {"stringData:\n  a: {{ .Values.size | quote }}", "size: 2097152", `"2.097152e+06"`, `"2097152"`},
		"wrong verb":  {"stringData:\n  a: {{ printf `:%s` .Values.port | quote }}", "port: 5432", "%!s(float64=5432)", ""},
	} {
		t.Run(name, func(t *testing.T) {
			probed := probeChart(t, c.entries, "enabled: true\nhost.name: a\n"+c.values)
			if o := probed.reproduce(); !strings.Contains(o.stdout, c.before) {
				t.Errorf("%s gives\n%s%s", probed.found.Flags, o.stdout, o.stderr)
			}
			if c.after == "" {
				return
			}
			probed.fix()
			if o := probed.reproduce(); !strings.Contains(o.stdout, c.after) {
				t.Errorf("after the fix, %s gives\n%s%s", probed.found.Flags, o.stdout, o.stderr)
			}
		})
	}
}

package probe

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// faulty is a chart with one finding. fix is a part of the edited file, and empty where no edit can be proved.
type faulty struct {
	files    helm.Files
	reason   *rules.Case
	key, fix string
}

func (c faulty) run(t *testing.T) {
	found := only(t, c.files)
	if found.Case != c.reason || found.Key != c.key {
		t.Fatalf("%s %s", found.Key, message(found))
	}
	if left := message(found); strings.Contains(left, "{") {
		t.Errorf("a word is not filled in: %s", left)
	}
	if c.fix == "" {
		if found.Edit != nil {
			t.Errorf("an edit to %q", found.Edit.Text)
		}
		return
	}
	after := fixed(t, c.files, found)
	if !strings.Contains(after[found.File], c.fix) {
		t.Errorf("the edit gives\n%s", after[found.File])
	}
	expectQuiet(t, after)
}

const escapedForURL = `urlquery | replace "+" "%20"`

var escapingFaults = map[string]faulty{
	"no quote":       {filesOf(stringData("password: «{{ .Values.password }}")), rules.Unquoted, "password", "password: {{ .Values.password | quote }}\n"},
	"double quotes":  {filesOf(env(`"«{{ .Values.password }}"`)), rules.QuotedByHand, "password", "value: {{ .Values.password | quote }}\n"},
	"single quotes":  {filesOf(env(`'«{{.Values.password}}'`)), rules.QuotedByHand, "password", "value: {{.Values.password | quote}}\n"},
	"squote":         {filesOf(env(`«{{ squote .Values.password }}`)), rules.QuotedByHand, "password", "{{ quote .Values.password }}"},
	"trim marks":     {filesOf(env(`"«{{- .Values.password -}}"`)), rules.QuotedByHand, "password", `"{{- .Values.password | ` + forDoubleQuotes + ` -}}"`},
	"in an argument": {filesOf(container("args:\n" + `- "--at=1%,«{{ .Values.password }}"`)), rules.QuotedByHand, "password", `- {{ printf "--at=1%%,%v" (.Values.password | default "") | quote }}`},
	"beside another": {filesOf(env(`'{{ .Release.Name }}:«{{ .Values.password }}'`)), rules.QuotedByHand, "password", forSingleQuotes},
	"unset by default": {
		filesOf(env(`"pw=«{{ .Values.password }}"`), values, ""), rules.QuotedByHand, "password", `{{ printf "pw=%v" (.Values.password | default "") | quote }}`,
	},
	"in a URL":      {filesOf(env(`"pg://potter:«{{ .Values.password }}@db.test/kiln"`)), rules.UnescapedInURL, "password", escapedForURL + " }}@"},
	"in a query":    {filesOf(env(`"pg://db.test/kiln?a=b&password=«{{ .Values.password }}"`)), rules.UnescapedInURL, "password", escapedForURL},
	"space as plus": {filesOf(data(`url: «{{ printf "redis://:%s@db" (urlquery .Values.password) | b64enc }}`)), rules.UnescapedInURL, "password", `(urlquery .Values.password | replace "+" "%20")`},
	"URL by printf": {
		filesOf(data(`url: «{{ printf "redis://:%s@db" .Values.db.password | b64enc }}`), values, "db: {password: 'a,b'}"),
		rules.UnescapedInURL, "db.password", "(.Values.db.password | " + escapedForURL + ")",
	},
	"reference by default": {filesOf(env(`"pg://a:«{{ .Values.password }}@db"`), values, "password: $(PASSWORD)"), rules.UnescapedInURL, "password", ""},
	"reference in its place": {
		filesOf(`{{ $p := .Values.password }}{{ if .Values.external }}{{ $p = "$(PASSWORD)" }}{{ end }}` + env(`"pg://a:«{{ $p }}@db"`)), rules.UnescapedInURL, "password", "",
	},
	"word in its place":       {filesOf(env(`"pg://a:«{{ .Values.password | default "kiln" }}@db"`)), rules.UnescapedInURL, "password", escapedForURL},
	"default escaped by hand": {filesOf(env(`"pg://a:«{{ .Values.password }}@db"`), values, "password: a%2Fb"), rules.UnescapedInURL, "password", ""},
	"embedded YAML":           {filesOf(stringData("app.yaml: |\n    mail:\n      password: «{{ .Values.password }}")), rules.Unquoted, "password", "| quote }}"},
	"embedded JSON":           {filesOf(configMap("app.json: |\n    " + `{"password": "«{{ .Values.password }}"}`)), rules.QuotedByHand, "password", `: {{ .Values.password | default "" | quote }}}`},
	"JSON by printf": {
		filesOf(data(".dockerconfigjson: «{{ printf `{\"auths\":{\"r\":{\"password\":\"%s\"}}}` .Values.password | b64enc }}")),
		rules.QuotedByHand, "password", "(.Values.password | " + forDoubleQuotes + ")",
	},
	"newline": {filesOf(stringData("password: |\n    «{{ .Values.password }}")), rules.AddedSpace, "password", "password: |-\n"},
	"in a helper": {
		filesOf(container("env:\n{{- include \"env\" . | nindent 4 }}"), helpers, "{{ define \"env\" }}\n- name: A\n  value: «{{ .Values.password }}\n{{ end }}"),
		rules.Unquoted, "password", "| quote }}",
	},
	"from a helper": {
		filesOf(env(`«{{ template "pw" . }}`), helpers, `{{ define "pw" }}{{ .Values.password }}{{ end }}`),
		rules.Unquoted, "password", `{{ include "pw" . | quote }}`,
	},
	"in an encoded file": {
		filesOf(data(`app.yaml: {{ tpl (.Files.Get "app.yaml") . | b64enc }}`), "app.yaml", "password: «{{ .Values.password }}\n"),
		rules.Unquoted, "password", "| quote }}",
	},
	"helper that another syntax shares": {
		filesOf(configMap("a.yaml: |\n    {{ include \"line\" . }}\n  a.properties: |\n    {{ include \"line\" . }}"), helpers, `{{ define "line" }}password: «{{ .Values.password }}{{ end }}`),
		rules.Unquoted, "password", "",
	},
	"env map": {
		filesOf(container("env:\n{{- range $k, $v := .Values.settings }}\n- name: {{ $k }}\n  value: «{{ $v }}\n{{- end }}"), values, "settings: {PORT: 80}"),
		rules.Unquoted, "settings.*", "{{ $v | quote }}",
	},
	"env list": {
		filesOf(container("env:\n{{- range .Values.extraEnv }}\n- name: {{ .name }}\n  value: \"«{{ .value }}\"\n{{- end }}")),
		rules.QuotedByHand, "extraEnv[].value", "value: {{ .value | quote }}",
	},
	"default quoted by hand": {
		filesOf(container("env:\n{{- range $k, $v := .Values.env }}\n- name: {{ $k }}\n  value: «{{ $v }}\n{{- end }}"), values, `env: {DEBUG: "'1'"}`),
		rules.Unquoted, "env.*", "",
	},
	"behind conditions": {
		filesOf(`{{ if and .Values.enabled (eq .Values.mode "basic") }}`+"\n"+
			stringData("user: {{ required \"user\" .Values.user }}\n  password: «{{ .Values.auth.password.value }}")+"{{ end }}", values, "enabled: false\nmode: none"),
		rules.Unquoted, "auth.password.value", "| quote }}",
	},
	"beside a sound use": {
		filesOf(stringData("a: {{ .Values.password | quote }}\n  b: '«{{ .Values.password }}'")), rules.QuotedByHand, "password", "b: {{ .Values.password | quote }}",
	},
	"beside a missing dependency": {
		filesOf(stringData("a: {{ include \"common.a\" . | quote }}\n  b: «{{ .Values.password }}"), "Chart.yaml", lacksCommon), rules.Unquoted, "password", "| quote }}",
	},
	"certificate on one line": {
		filesOf(stringData("tls.crt: {{ .Values.ca | quote }}\n  other: x\n  ca.crt: |\n    «{{ .Values.ca }}")), rules.UnindentedPEM, "ca", `{{ .Values.ca | default "" | indent 4 | trim }}`,
	},
}

const lacksCommon = "apiVersion: v2\nname: kiln\nversion: 0.1.0\ndependencies: [{name: common, version: 1.0.0}]\n"

var encodingFaults = map[string]faulty{
	"twice": {filesOf(data("password: «{{ .Values.password | b64enc | b64enc }}")), rules.EncodedAgain, "password", "{{ .Values.password | b64enc }}"},
	"again after a helper": {
		filesOf(data(`password: «{{ include "pw" . | b64enc | quote }}`), helpers, `{{ define "pw" }}{{ b64enc .Values.password }}{{ end }}`, values, "password: stoneware"),
		rules.EncodedAgain, "password", `{{ include "pw" . | quote }}`,
	},
	"again beside another source": {
		filesOf(`{{ $p := uuidv4 }}{{ with .Values.password }}«{{ $p = . | b64enc }}{{ end }}` + data("password: {{ $p | b64enc }}")), rules.EncodedAgain, "password", "{{ $p = . }}",
	},
	"plain beside what the cluster has": {
		filesOf(`{{ $p := .Values.password }}{{ with lookup "v1" "Secret" "a" "b" }}{{ $p = .data.p }}{{ end }}`+data("password: «{{ $p }}"), values, "password: my-glaze!"),
		rules.NotEncoded, "password", "",
	},
	"under stringData": {filesOf(stringData("password: «{{ .Values.password | b64enc }}")), rules.EncodedInStringData, "password", "{{ .Values.password | quote }}"},
	"after quote":      {filesOf(data("password: «{{ .Values.password | quote | b64enc }}")), rules.EncodedWithQuotes, "password", `{{ .Values.password | default "" | b64enc }}`},
	"after toYaml":     {filesOf(data("password: «{{ toYaml .Values.password | b64enc }}")), rules.EncodedWithQuotes, "password", `{{ default "" .Values.password | b64enc }}`},
	"plain default": {
		filesOf(data("password: «{{ .Values.password | quote }}"), values, "password: changeme"), rules.NotEncoded, "password", `{{ .Values.password | default "" | b64enc | quote }}`,
	},
	"plain example": {
		filesOf(data("password: «{{ .Values.db.password }}"), values, "db:\n  user: a\n  # password: my-glaze!\n"), rules.NotEncoded, "db.password", `| default "" | b64enc }}`,
	},
	"PEM by its comment": {filesOf(data("ca.crt: «{{ .Values.ca }}"), values, "# A PEM encoded bundle.\nca: ''"), rules.NotEncoded, "ca", "| b64enc }}"},
}

func TestFaults(t *testing.T) {
	for _, cases := range []map[string]faulty{escapingFaults, encodingFaults} {
		for name, c := range cases {
			t.Run(name, c.run)
		}
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	for name, c := range escapingFaults {
		saved := helm.Files{}
		for file, source := range c.files {
			saved[file] = "\ufeff" + strings.ReplaceAll(strings.TrimSuffix(source, "\n"), "\n", "\r\n")
		}
		t.Run(name, faulty{saved, c.reason, c.key, strings.ReplaceAll(strings.TrimSuffix(c.fix, "\n"), "\n", "\r\n")}.run)
	}
}

func TestSoundInputsAreProbed(t *testing.T) {
	for name, files := range map[string]helm.Files{
		"b64enc":               filesOf(data("password: {{ .Values.password | b64enc | quote }}\n  salt: {{ randAlphaNum 9 | b64enc }}")),
		"quote":                filesOf(env("{{ .Values.password | quote }}")),
		"toYaml":               filesOf(env("{{ toYaml .Values.password }}")),
		"tpl":                  filesOf(data("password: {{ tpl .Values.password . | b64enc }}")),
		"block":                filesOf(stringData("password: |-\n    {{ .Values.password }}")),
		"file":                 filesOf(stringData("password.conf: |\n    {{ .Values.password }}")),
		"colon and space":      filesOf(container("args:\n- --password={{ .Values.password }}")),
		"unknown syntax":       filesOf(configMap("a.ini: |\n    a = {{ .Values.password | quote }}\n  b: |\n    b: {{ .Values.password }}")),
		"changed on purpose":   filesOf(env(`{{ .Values.password | replace "'" "''" | quote }}`)),
		"escaped for a DSN":    filesOf(env(`"potter:{{ urlquery .Values.password }}@tcp(db)/kiln"`)),
		"base64 unsaid":        filesOf(data("password: {{ .Values.password | quote }}")),
		"base64 said":          filesOf(data("password: {{ .Values.password }}"), values, "# In base64.\npassword: changeme"),
		"base64 default":       filesOf(data("password: {{ .Values.password }}"), values, "password: c3RvbmV3YXJl"),
		"PEM in base64":        filesOf(data("ca.crt: {{ .Values.ca }}"), values, "# PEM, base64-encoded\nca: ''"),
		"key encoded twice":    filesOf(data("key: {{ .Values.secretKey | b64enc | b64enc }}"), values, "secretKey: ''"),
		"twice by name":        filesOf(data("PASSWORD_B64: {{ .Values.password | b64enc | b64enc }}")),
		"beside an empty user": filesOf(stringData(`auth: {{ printf "%s %s" .Values.user .Values.password | quote }}`), values, "user: ''\npassword: ''"),
		"schema by reference":  filesOf(env("{{ .Values.password }}"), helm.SchemaFile, `{"properties": {"password": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"pattern": "^a"}}}`),
		"issued key":           filesOf(env("{{ .Values.accessKey }}")),
		"schema":               filesOf(env("{{ .Values.password }}"), "values.schema.json", `{"properties": {"password": {"pattern": "^[a-z-]*$"}}}`),
	} {
		t.Run(name, func(t *testing.T) {
			if result := expectQuiet(t, files); result.Probed != 1 {
				t.Errorf("%+v", result)
			}
		})
	}
}

func TestOtherKeysAreNoInputs(t *testing.T) {
	for name, files := range map[string]helm.Files{
		"host":              filesOf(env(`"{{ .Values.host }}"`)),
		"boolean":           filesOf(env(`"{{ .Values.token }}"`), values, "token: false"),
		"commented boolean": filesOf(env(`"{{ .Values.a.token }}"`), values, "a:\n  b: 1\n  # token: true"),
		"boolean as text":   filesOf(env(`"{{ .Values.showPassword }}"`), values, "showPassword: 'no'"),
		"switch":            filesOf(env(`"{{ .Values.usePassword }}"`)),
		"existing Secret":   filesOf(env(`{{ .Values.existingSecret }}`)),
		"name by its use":   filesOf(container("env:\n- name: A\n  value: {{ .Values.dbSecret }}\nenvFrom:\n- secretRef:\n    name: {{ .Values.dbSecret }}")),
		"name by comment":   filesOf(env(`{{ .Values.dbSecret }}`), values, "# The name of a Secret.\ndbSecret: ''"),
		"path":              filesOf(configMap("ca.crt: {{ .Values.ca }}"), values, "ca: /etc/ca.crt"),
		"structure":         filesOf(configMap("a.yaml: |\n    {{- toYaml .Values.secret | nindent 4 }}")),
		"list of hosts":     filesOf(env(`{{ range .Values.hosts }}{{ . }}{{ end }}`)),
		"headers":           filesOf(container("livenessProbe:\n  httpGet:\n    httpHeaders:\n{{- range .Values.headers }}\n    - name: {{ .name }}\n      value: {{ .value }}\n{{- end }}")),
		"vendored": filesOf("", "charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n",
			"charts/db/templates/a.yaml", env(`{{ .Values.password }}{{ printf "%s" 1 }}`)),
	} {
		t.Run(name, func(t *testing.T) {
			if result := expectQuiet(t, files); result.Probed+len(result.Unreached) != 0 {
				t.Errorf("%+v", result)
			}
		})
	}
}

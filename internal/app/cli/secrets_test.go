package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// hiding has each kind of place, with @ for the secret. Each has a fault on the secret's line, or a fix beside it.
var hiding = map[string]testkit.Files{
	"an entry of a Secret":             {"m.yaml": testkit.Object("Secret", "a", `stringData: {password: "@\n"}`)},
	"beside a fix":                     {"m.yaml": configMap("a", "LOGIN: '@'\n  PORT: 80\n  WORD: @")},
	"on the line of a fix":             {"m.yaml": configMap("a", "{DB_PASS_PROD: @, PORT: 80}")},
	"a public word after a secret one": {"m.yaml": configMap("a", "{DOCKER_PASS_REGISTRY: @, DB_PWD_OPERATOR: @, PIN_GROUP: @, PORT: 80}")},
	"an unknown tag":                   {"m.yaml": testkit.Object("Secret", "a", "stringData:\n  password: !!@ a\n  b: 1")},
	"a line after a backslash":         {"kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]\n", "a.env": "A=b\\\n@=c\nB=\"c\"\n"},
	"what a template compares with":    chartOf(`{{ if eq .Values.licence "@" }}password: {{ .Values.password }}{{ end }}`, ""),
	"a comment":                        {"m.yaml": configMap("a", "PORT: 80 # @")},
	"an anchor":                        {"m.yaml": configMap("a", "WORD: &@\n  PORT: 80")},
	"a key of a list of keys":          {"values.yaml": "apiKeys:\n  @: a\n  @: b\n"},
	"a key inside a Secret":            {"m.yaml": testkit.Object("Secret", "a", "stringData:\n  a.yaml: |\n    @:\n      a: b\n      a: c\n    @: c")},
	"an argument":                      {"m.yaml": testkit.Object("Pod", "a", `spec: {containers: [{command: [a], args: ['--login="@"', 80, -u, @]}]}`)},
	"an env value":                     {"m.yaml": testkit.Object("Pod", "a", `spec: {containers: [{env: [{name: A, value: @}, {name: B, value: 1}]}]}`)},
	"a literal":                        {"kustomization.yaml": "configMapGenerator: [{name: a, literals: [\"A=@\\u200b\"]}]\n"},
	"a literal among files":            {"kustomization.yaml": "secretGenerator: [{name: a, files: [a=@]}]\nnamespace: 1\n"},
	"a wrapped env value":              {"kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]\n", "a.env": "A=\"first\n@=b\"\nB=\"c\"\n"},
	"a generator's YAML":               {"a/kustomization.yaml": "secretGenerator: [{name: a, files: [../b/a.yaml]}]\n", "b/a.yaml": "@: a\n@: b\n"},
	"a value that Helm reads":          {"values.yaml": "account: 0.10 \nword: @\n"},
	"values that do not parse":         {"values.yaml": "a: b\n  word: @\n"},
	"a template's default":             chartOf(`password: {{ .Values.password | default "a}}@" }}`, ""),
	"a string left open":               chartOf(`password: {{ .Values.password | default "@ }}`, ""),
	"a word in an action":              chartOf(`password: {{ .Values.password | default @ }}{{ end }}`, ""),
	"a key in a template":              chartOf("a.yaml: |\n    @: {{ .Values.password }}", ""),
	"an unread key":                    with(chartOf("a: {{ .Values.apiKeys.main | quote }}", ""), "ci/a-values.yaml", "apiKeys:\n  @: a\npassword: @\n"),
	"what a chart refuses": with(with(chartOf("a: {{ fail .Values.word }}", ""), "values.schema.json", `{"properties": {"apiKeys": {"additionalProperties": false}}}`),
		"helmfile.yaml", "releases:\n- {name: a, chart: ./, values: [{word: '@'}]}\n- {name: b, chart: ./, values: [{apiKeys: {@: a}}]}\n"),
	"a chart's value": chartOf("token: {{ .Values.name | quote }}", "name: |\n  @\n"),
}

func chartOf(entry, values string) testkit.Files {
	return chart(testkit.Object("Secret", "a", "stringData:\n  "+entry), values)
}

func TestNoOutputHasAPlantedSecret(t *testing.T) {
	t.Setenv("GITHUB_EVENT_PATH", "")
	secrets := rapid.OneOf(rapid.StringMatching(`zq[a-z]{4,10}`), rapid.StringMatching(`73[0-9]{3,8}19`), rapid.StringMatching(`Zq[A-Za-z0-9]{12,30}`))
	for name, files := range hiding {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Chdir(dir)
			summary := filepath.Join(t.TempDir(), "summary")
			t.Setenv("GITHUB_STEP_SUMMARY", summary)
			for seed := range 6 {
				secret := secrets.Example(seed)
				for path, content := range files {
					testkit.Write(t, dir, testkit.Files{path: strings.ReplaceAll(content, "@", secret)})
				}
				outputs := everyOutput()
				written, _ := os.ReadFile(summary)
				if strings.Contains(outputs+string(written), secret) || !strings.Contains(outputs, `"rule":`) {
					t.Fatalf("with %s:\n%s", secret, outputs)
				}
			}
		})
	}
}

func everyOutput() string {
	var out strings.Builder
	for _, command := range []string{
		"--verbose", "--format json", "--format sarif", "--format gitlab", "--format rdjson --verbose", "--format github",
		"--diff --unsafe-fixes", "inspect", "inspect --format json", "github-action",
	} {
		Main(strings.Fields(command), nil, &out, &out)
	}
	return out.String()
}

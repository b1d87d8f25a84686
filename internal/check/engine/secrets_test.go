package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// TestNoSecretIsShown puts a secret within the context lines of a fix, and on the line of a finding.
func TestNoSecretIsShown(t *testing.T) {
	keyLine := strings.Split(leaf.Key, "\n")[1]
	const canary = "hunter2"
	neighbours := map[string]string{
		"Secret of another group":     "apiVersion: x.test/v1\nkind: Secret\nspec: {a: hunter2}",
		"comment in a Secret":         "kind: Secret\ndata:\n  a: YQ== # hunter2",
		"commented-out Secret":        "# kind: Secret\n# data:\n#   a: hunter2\nb: c",
		"stray comma":                 "{kind: Secret, data: {a: YQ==,hunter2}}",
		"copy in an annotation":       "kind: Secret\nmetadata:\n  annotations:\n    " + lastApplied + `: '{"data":{"a":"hunter2"}}'`,
		"alias into a Secret":         "kind: Secret\napiVersion: v1\nmetadata: {labels: {x: &p hunter2}}\nstringData: {a: *p}",
		"kubeconfig":                  "kind: Config\nusers:\n- user: {auth-provider: {config: {a: hunter2}}}",
		"chart value":                 "db: {adminPassword: hunter2}",
		"env value":                   "env:\n- {name: API_TOKEN, value: hunter2}",
		"nested file":                 "app.ini: |\n  [db]\n  password = hunter2",
		"nested file, next line":      "app.yaml: |\n  token: >\n    hunter2",
		"nested file in quotes":       `app.json: "{\"client_secret\": \"hunter2\"}"`,
		"nested Secret":               "patch: |\n  kind: Secret\n  data: {a: hunter2}",
		"URL":                         "url: postgres://app:hunter2@db.test/a",
		"flag":                        "run: |\n  login --token hunter2",
		"flag in a list":              "args: [--password=hunter2]",
		"generator literal":           "secretGenerator:\n- literals: [a=hunter2]",
		"literal in the wrong list":   "secretGenerator:\n- files: [a=hunter2]",
		"alias out of a Secret":       "kind: List\napiVersion: v1\nitems:\n- {apiVersion: v1, kind: Secret, stringData: {a: &p hunter2}}\n- {apiVersion: v1, kind: ConfigMap, data: {a: *p}}",
		"JSON patch":                  "- {op: add, path: /stringData/a, value: hunter2}",
		"nested JSON patch":           "patch: |\n  - path: \"/data/a\"\n    value: hunter2",
		"read as a tag":               "kind: Secret\nstringData:\n  a: !hunter2",
		"read as an anchor":           "kind: Secret\nstringData: {a: &hunter2, b: c}",
		"read as a key":               "apiVersion: v1\nkind: Secret\nstringData:\n  a: {hunter2: b}\n  c:hunter2: d",
		"nested name and value":       `a: '{"env":[{"name":"DB_PASSWORD","value":"hunter2"}]}'`,
		"nested env list":             "a: |\n  - name: AWS_SECRET_ACCESS_KEY\n    value: hunter2",
		"chart values for a Secret":   "secretEnv: {DATABASE: hunter2}",
		"data under metadata":         "kind: Secret\nmetadata:\n  data: {a: hunter2}",
		"misspelt kind":               "Kind: secret\ndata: {a: hunter2}",
		"cut off by a separator":      "data: {a: hunter2}",
		"generator plugin":            "kind: SecretGenerator\nliterals: [a=hunter2]",
		"generated word":              pod("env: [{name: A, value: Xq7hunter2abcdefg}]"),
		"user and password":           "run: |\n  curl -u admin:hunter2",
		"glued to its flag":           "run: |\n  mysql -pXhunter2",
		"next in a list":              "args: [--password, hunter2]",
		"after a space":               "a.conf: |\n  requirepass hunter2",
		"data source name":            "dsn: app:hunter2@tcp(db)/a",
		"private key without markers": "a: |\n  " + keyLine,
		"in an ignore comment":        "kind: Secret\ndata: {a: YQ==} # manifest-guard: ignore hunter2",
		"document that is broken":     "a: [\nb: hunter2",
		"key of a nested file":        configMap("a.yaml: 'login hunter2: x'"),
		"URL as a key":                "https://a:hunter2@a.test/: b",
		"tag of a mapping":            "password: !hunter2\n  a: b",
		"in a schema":                 "apiVersion: a/v1\nkind: CustomResourceDefinition\nspec:\n  openAPIV3Schema:\n    default: hunter2",
		"private key":                 "a: " + block("|", leaf.Key, 2),
		"private key in quotes":       "a: " + strconv.Quote(leaf.Key),
		"private key in comments":     strings.ReplaceAll(block("a: b", leaf.Key, 0), "\n", "\n# "),
		"private key in base64":       "a: " + encode("x"+leaf.Key),
		"private key, base64 only":    "tls.key: " + keyLine,
	}
	secrets := []string{canary, keyLine[20:40], encode("x" + leaf.Key)[80:100], strings.Split(leaf.Key, "\n")[len(strings.Split(leaf.Key, "\n"))-3][4:14]}
	for name, neighbour := range neighbours {
		t.Run(name, func(t *testing.T) {
			file := value.File{Name: "m.yaml", Text: neighbour + "\n---\nca: " + block("|-", ca, 2) + "\n"}
			shown := func(options Options) string {
				options.Fix, options.Inspect = rules.Safe, true
				result := checker.Check(file, options)
				return printed(result)
			}
			leaks := func(s string) bool {
				return strings.Contains(s, secrets[0]) || strings.Contains(s, secrets[1]) || strings.Contains(s, secrets[2]) || strings.Contains(s, secrets[3])
			}
			if all := shown(Options{}) + masked(file); leaks(all) || !strings.Contains(all, strings.Split(ca, "\n")[1]) {
				t.Errorf("shows %s", all)
			}
			if !leaks(shown(Options{ShowSecrets: true})) {
				t.Error("--show-secrets shows nothing")
			}
		})
	}
}

func TestOnlyWhatIsKnownPublicIsShown(t *testing.T) {
	testkit.Sorts(t, func(entry string) bool {
		return !strings.Contains(masked(value.File{Name: "m.yaml", Text: configMap(entry)}), redact.Dot)
	}, []string{
		"level: debug\n  debug: 'true'\n  size: 100Mi\n  appName: my-app\n  version: v1.2.3",
		"DB_PORT: '5432'\n  image: registry.test/kiln:3f2b8c1e\n  mountPath: /etc/tls/ca.crt",
		"a.yaml: |\n    secretKeyRef: {name: db, key: password}",
		"bundle: " + encode(ca),
		"other: " + block("|", ca+otherCA, 4),
		"a.yaml: |\n    oven:\n      ports: [1200, http]",
	}, []string{
		"a: quince", "DB_PASS_PROD: '48213'", "USER_NAME: potter", "path: /hook/Xq7aB2cD9eF1", "k3y9Zq81LmXw0: true", "level: debug # why",
		"password: debug", "a: hunter2", "a: two words", "a: a-name-that-is-too-long", "a: b # two words", "a: '12345678'", "a: XqPzRtLm",
		"a.yaml: |\n    token: {a: word}", "a.yaml: |\n    args: [-p, word]", "a: " + block("|", "# why\n"+ca, 4), "a: " + encode(leaf.Key),
	})
}

func TestASecretOnOneSideOfADiffIsMaskedOnBoth(t *testing.T) {
	for _, file := range []value.File{
		{Name: "m.yaml", Text: configMap("a.json: |\n    {\"a\": \"db --password\n    hunter2\"}")},
		{Name: "m.yaml", Text: configMap("a.json: |\n    {\"a\": \"curl -u\n    admin:hunter2\"}")},
		{Name: "m.yaml", Text: "a: hunter2\nca: " + block("|-", ca, 2), Uses: []value.Use{{Object: value.Object{Kind: "Secret"}, Key: "m.yaml"}}},
	} {
		result := checker.Check(file, Options{Fix: rules.Unsafe})
		if diff := fmt.Sprint(result.Diff); result.Fixed != 1 || strings.Contains(diff, "hunter2") {
			t.Errorf("the diff is %s", diff)
		}
		checkInvariants(t, file)
	}
}

func TestMasksKeepWhiteSpace(t *testing.T) {
	for source, want := range map[string]redact.Excerpt{
		secret(`a: "YWJj\n"`):               {Before: `  a: "••••`, Marked: `\n`, After: `"`, EndsLine: true},
		secret(`{a: 'YWJj ', b: YQ==} # c`): {Before: `  {a: '••••`, Marked: " ", After: `', b: ••••} # •`, EndsLine: true},
		secret(`a: 'x\n y'`):                {Before: `  a: `, Marked: `'••• •'`, EndsLine: true},
		secret("a: YQ==="):                  {Before: "  a: ••", Marked: "===", EndsLine: true},
		secret("a: '!@#$'"):                 {Before: "  a: ", Marked: "'••••'", EndsLine: true},
		secret("a: YQ==\nb c\nd: e"):        {Marked: "• •", EndsLine: true},
	} {
		if findings := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{}).Findings; len(findings) != 1 || findings[0].Excerpt != want {
			t.Errorf("%q: %+v", source, findings)
		}
	}
}

const planted = "glaze-cone-6-firing"

// plantings has the file once for each scalar, embedded ones too, with a secret added to it.
// It leaves out the names that every report prints, and the settings that inspect does.
func plantings(file value.File) []value.File {
	var files []value.File
	for _, top := range documentsOf(file) {
		for d := range top.All() {
			for _, f := range d.Fields {
				if f.Value == nil || (f.Key == nil && f.Parent != nil && f.Parent.Node.Kind == document.Mapping) || isPrinted(f) || len(files) > 40 {
					continue
				}
				change := &value.Change{Value: f.Value, Text: f.Value.Text + planted}
				if f.Value.Documents != nil || (f.Value.Decoder == schema.Kustomize && f.Value.Inner == nil) {
					continue // it would be a key
				}
				top.Rewrite([]*value.Change{change})
				if change.Edit != nil {
					files = append(files, value.File{Name: file.Name, Text: text.Apply(file.Text, []text.Edit{*change.Edit}), Uses: file.Uses})
				}
			}
		}
	}
	return files
}

func isPrinted(f *value.Field) bool {
	return slices.ContainsFunc(f.Doc.Uses(f.Node), func(use *value.Field) bool {
		name := cmp.Or(use.Name, use.Up().Name)
		return use.Type.Privacy == schema.Public || use.Type.Refers != schema.NoReference || use.Type.Scalar == schema.FileMode ||
			use.Key.Text() == "kind" || names.IsPublic(name, planted) || names.IsPlainSetting(name, planted)
	})
}

// masked is all of a file as a diff would show it.
func masked(file value.File) string {
	whole := text.Whole(file.Text)
	return maskAt(&file, checker.schema, []text.Span{whole}).Render(file.Text, whole)
}

func showsNoSecret(t *testing.T, file value.File) {
	t.Helper()
	checked, grade := checker.Check(file, Options{Inspect: true}), rules.Unsafe
	// Under its right name, a key may be one that every report prints.
	if slices.ContainsFunc(checked.Findings, renamesKey) {
		grade = rules.Safe
	}
	shown := masked(file) + printed(checked) + printed(checker.Check(file, Options{Fix: grade}))
	if strings.Contains(shown, planted) {
		t.Fatalf("%q shows %s", file.Text, shown)
	}
}

func TestASecretInAnyScalarIsNotShown(t *testing.T) {
	tried := 0
	for _, f := range fixtures() {
		for _, file := range plantings(f.faulty()) {
			showsNoSecret(t, file)
			tried++
		}
	}
	if tried < 200 {
		t.Errorf("only %d secrets were planted", tried)
	}
}

func TestPathsNameOrdinaryKeysUnderASecretName(t *testing.T) {
	entry := "ca: " + strconv.Quote(strings.TrimSpace(ca))
	for source, want := range map[string]string{
		"auth: {oauth2-proxy: {" + entry + "}}":                  "auth.oauth2-proxy.ca",
		secret("a.yaml: " + encode("s3: {"+entry+"}")):           `data["a.yaml"]["…"]["…"]`,
		secret("a.yaml: " + encode("Xk9fQ2vLm8Zr: {"+entry+"}")): `data["a.yaml"]["…"]["…"]`,
		"apiKeys: {velvet: {" + entry + "}}":                     `apiKeys["…"].ca`,
	} {
		if got := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{}).Findings[0].Path; got != want {
			t.Errorf("the path is %s, not %s", got, want)
		}
	}
}

package cli

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// podWith has its container's fields from line 8 on.
func podWith(container string) string {
	return testkit.Object("Pod", "kiln", "spec:\n  containers:\n  - name: app\n    "+strings.ReplaceAll(container, "\n", "\n    "))
}

func secretWith(name, entries string) string {
	return testkit.Object("Secret", name, "stringData:\n  "+entries)
}

func joined(all ...testkit.Files) testkit.Files {
	files := testkit.Files{}
	for _, some := range all {
		maps.Copy(files, some)
	}
	return files
}

var padding = regexp.MustCompile(` +`)

// followed runs inspect on some files, and squeezes its spaces.
func followed(t *testing.T, files testkit.Files, args string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Write(t, dir, files)
	testkit.Git(t, dir, "init", "--quiet")
	return padding.ReplaceAllString(inspected(t, "", strings.Fields(args)...), " ")
}

const (
	readsLogin   = "envFrom: [{secretRef: {name: login}}]"
	fromSettings = "envFrom: [{configMapRef: {name: settings}}]"
)

func TestInspectFollowsAValue(t *testing.T) {
	fromLogin := testkit.Sync("app", "path: ./app\n  postBuild: {substituteFrom: [{kind: Secret, name: login}]}")
	envChart := chart(podWith("env:\n- {name: URL, value: \"{{ .Values.host }}:{{ .Values.port }}\"}\n- {name: ON, value: \"{{ .Values.b }}\"}\n"+
		"{{- if eq .Values.mode \"hot\" }}\n- {name: MODE, value: {{ .Values.mode }}}\n{{- end }}\n- {name: ID, value: {{ randAlpha 4 | quote }}}"),
		"other: db\nhost: db\nport: 80\nmode: hot\na: true\nb: true\n")
	for name, c := range map[string]struct {
		files       testkit.Files
		args        string
		want, never []string
	}{
		"the kubelet's order": {
			files: testkit.Files{
				"a.yaml": configMap("a", "X: first\n  Y: why"), "b.yaml": configMap("b", "X: second"),
				"p.yaml": podWith("envFrom: [{configMapRef: {name: a}}, {configMapRef: {name: b}}, {prefix: P_, configMapRef: {name: a}}]\nenv:\n" +
					"- {name: Y, value: $(Y)-$(X)-$$(X)-$(LATER)}\n- {name: LATER, value: late}\n" +
					"- {name: X, valueFrom: {configMapKeyRef: {name: a, key: gone, optional: true}}}\n- {name: Z, valueFrom: {configMapKeyRef: {name: a, key: gone}}}"),
			},
			args: "--show-secrets --object kiln",
			want: []string{`X = "second"`, `a.yaml:6 manifest "first" (replaced)`, `P_X = "first"`, `Y = "why-second-$(X)-$(LATER)"`, "p.yaml:8 expands $(X)", "Z: not known: ConfigMap/a has no such key"},
		},
		"mounts": {
			files: testkit.Files{"m.yaml": configMap("a", "x: one\n  z: two") + "---\n" + secretWith("login", "k: three") + "---\n" +
				podWith("volumeMounts: [{name: v, mountPath: /etc/all/x, subPath: z}, {name: v, mountPath: /etc/all}, {name: p, mountPath: /run}]") +
				"  volumes:\n  - {name: v, configMap: {name: a}}\n  - {name: p, projected: {sources: [{secret: {name: login, items: [{key: k, path: in/key}]}}]}}\n"},
			args: "--show-secrets --object kiln",
			want: []string{`/etc/all/x = "two"`, `/etc/all/z = "two"`, `/run/in/key = "three"`},
		},
		"each unit": {
			files: testkit.Files{
				"base/p.yaml": podWith("env: [{name: A, value: '${V}'}]"),
				"east.yaml":   testkit.Sync("east", "path: ./base\n  postBuild: {substitute: {V: dawn}}"),
				"west.yaml":   testkit.Sync("west", "path: ./base\n  postBuild: {substitute: {V: dusk}}"),
			},
			args: "--show-secrets base",
			want: []string{"east, at east.yaml:4\n env A = \"dawn\"", "west, at west.yaml:4\n env A = \"dusk\"", `west.yaml:8 variable ${V} "dusk"`},
		},
		"a variable from a Secret": {
			files: testkit.Files{"app/m.yaml": configMap("settings", "URL: db://${WORD}@a"), "flux.yaml": fromLogin + "---\n" + secretWith("login", "WORD: stoneware")},
			args:  "app", want: []string{"receives 16 bytes", "secret #1", "variable ${WORD}"},
		},
		"an encrypted variable": {
			files: testkit.Files{"app/m.yaml": configMap("settings", "URL: db://${WORD}@a"), "flux.yaml": fromLogin + "---\n" + secretWith("login", "WORD: "+ciphertext)},
			args:  "app", want: []string{"not known: ${WORD} is encrypted"}, never: []string{"bytes"},
		},
		"a variable from elsewhere": {
			files: testkit.Files{"app/m.yaml": configMap("settings", "URL: db://${WORD}@a"), "flux.yaml": fromLogin},
			args:  "app", want: []string{"Flux may take ${WORD} from an object that is not in the repository"}, never: []string{"bytes"},
		},
		"a variable that is not defined": {
			files: testkit.Files{"app/m.yaml": configMap("settings", "URL: db://${GONE}"), "flux.yaml": testkit.Sync("app", "path: ./app\n  postBuild: {substitute: {A: b}}")},
			args:  "app", want: []string{"receives 5 bytes", "${GONE} is not defined, and becomes nothing"},
		},
		"a parent's variables in a patch": {
			files: testkit.Files{
				"app/p.yaml": podWith("env: []"),
				"top.yaml":   testkit.Sync("top", "path: ./syncs\n  postBuild:\n    substituteFrom: [{kind: ConfigMap, name: by-hand}]\n    substitute: {A: one, B: two}"),
				"syncs/app.yaml": testkit.Sync("app", "path: ./app\n  patches:\n  - target: {kind: Pod}\n    patch: |\n      - op: add\n        path: /spec/containers/0/env\n"+
					"        value:\n        - name: A\n          value: ${A}\n        - name: B\n          value: ${B}\n        - name: C\n          value: ${C}"),
			},
			args: "--show-secrets app",
			want: []string{"patch \"one\"\n top.yaml:10 variable ${A} \"one\"\n env B", "C: not known: Flux may take ${C}"},
		},
		"a release's variable from elsewhere": {
			files: testkit.Files{"flux.yaml": fromLogin, "app/r.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: kiln}\nspec:\n" +
				"  chart: {spec: {chart: kiln, sourceRef: {kind: HelmRepository, name: a}}}\n  values: {env: {A: '${WORD}'}}\n"},
			args: "--key A", want: []string{"A: not known: Flux may take ${WORD}"},
		},
		"a controller": {
			files: testkit.Files{"p.yaml": podWith(readsLogin), "s.yaml": "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: login}\nspec:\n  data:\n  - secretKey: WORD\n"},
			args:  "p.yaml", want: []string{"WORD: not known: a controller creates it", "s.yaml:6 controller ExternalSecret/login"},
		},
		"another overlay's Secret": {
			files: testkit.Files{
				"prod/p.yaml": podWith(readsLogin), "prod/kustomization.yaml": "resources: [p.yaml]\n",
				"test/s.yaml": secretWith("login", "WORD: stoneware"), "test/kustomization.yaml": "resources: [s.yaml]\n",
			},
			args: "prod", want: []string{"*: not known", "test/s.yaml:4 candidate"}, never: []string{"bytes"},
		},
		"a generated name": {
			files: testkit.Files{"p.yaml": podWith(readsLogin), "kustomization.yaml": "resources: [p.yaml]\nsecretGenerator: [{name: login, literals: [PIN=1234]}]\n"},
			want:  []string{"reads Secret/login PIN"}, never: []string{"login-"},
		},
		"a chart": {
			files: joined(envChart, testkit.Files{"prod.yaml": "host: far\n"}),
			args:  "--show-secrets --values prod.yaml",
			want: []string{
				`URL = "far:80"`, `prod.yaml:1 values host "far"`, `values.yaml:2 values host "db" (replaced)`, `values.yaml:3 values port "80"`,
				`values.yaml:6 values b "true"`, `MODE = "hot"`, `values.yaml:4 values mode "hot"`, "ID: not known: the chart generates it randomly",
			},
			never: []string{"values other", "values a "},
		},
		"a key, a file and the release's name": {
			files: joined(chart(podWith("env:\n{{- range $host, $db := .Values.databases }}\n- {name: DB_HOST, value: {{ $host }}}\n{{- end }}\n"+
				"- {name: CACHE_URL, value: {{ printf \"redis://%s-cache\" .Release.Name | quote }}}\n- {name: RUN, value: {{ .Files.Get \"run.sh\" | quote }}}"),
				"databases:\n  glazes: {size: 1}\n"), testkit.Files{"run.sh": "fire\ncool\n", "helmfile.yaml": "releases:\n- {name: east, chart: ./}\n"}),
			args: "--object Pod/kiln",
			want: []string{`DB_HOST = "glazes"`, "values.yaml:2 key databases \"glazes\"", `CACHE_URL = "redis://east-cache"`, "helmfile.yaml:2 release", "run.sh:1 file"},
		},
		"values that a chart above prints into a string": {
			files: appOfApps("path: apps/oven\n    helm:\n      values: |\n        heat: {{ $app.level }}", "apps:\n  a: {level: high}\n"),
			args:  "--show-secrets --key heat", want: []string{"root/templates/apps.yaml:12 template", `root/values.yaml:2 values apps.a.level "high"`},
		},
		"a chart that is not at hand": {
			files: testkit.Files{"r.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: kiln}\nspec:\n" +
				"  chart: {spec: {chart: kiln, sourceRef: {kind: HelmRepository, name: a}}}\n  values:\n    extraEnv:\n    - {name: HEAT, value: low}\n    size: 3\n"},
			args: "--show-secrets --object kiln", want: []string{"is not available locally", `HEAT = "low"`, "r.yaml:8 values extraEnv[0].value"}, never: []string{"size"},
		},
		"a chart in a kustomization": {
			files: testkit.Files{
				"charts/kiln/Chart.yaml": testkit.ChartMetadata, "charts/kiln/values.yaml": "heat: low\n",
				"charts/kiln/templates/m.yaml": podWith("env:\n- {name: A, value: {{ .Values.heat }}}\n- {name: B, value: b}"),
				"patch.yaml":                   podWith("env: [{name: B, value: patched}]"),
				"kustomization.yaml":           "helmCharts:\n- name: kiln\n  valuesInline: {heat: high}\npatches: [{path: patch.yaml}]\n",
			},
			args: "--show-secrets patch.yaml",
			want: []string{`kustomization.yaml:3 values heat "high"`, `patch.yaml:8 patch "patched"`, `m.yaml:10 template "b" (replaced)`, "Inspected 2 values"},
		},
		"plain settings need no flag": {
			files: testkit.Files{
				"app/p.yaml":             podWith(fromSettings + "\nenv: [{name: DB_URL, value: 'postgres://$(DB_HOST):5432/${REGION}'}, {name: WORD, value: stoneware}]"),
				"app/kustomization.yaml": "resources: [p.yaml]\nconfigMapGenerator: [{name: settings, literals: [DB_HOST=db.internal]}]\n",
				"flux.yaml":              testkit.Sync("app", "path: ./app\n  postBuild: {substitute: {REGION: east}}"),
			},
			args:  "app",
			want:  []string{`DB_HOST = "db.internal"`, `value "db.internal"`, `DB_URL = "postgres://db.internal:5432/east"`, `variable ${REGION} "east"`},
			never: []string{"stoneware"},
		},
		"CRLF and a BOM": {
			files: testkit.Files{"p.yaml": "\ufeff" + strings.ReplaceAll(podWith(fromSettings)+"---\n"+configMap("settings", "LOG_LEVEL: debug"), "\n", "\r\n")},
			want:  []string{`LOG_LEVEL = "debug"`, `p.yaml:15 manifest "debug"`},
		},
		"equal secrets": {
			files: testkit.Files{
				"a.yaml": secretWith("a", "password: stoneware"), "b.yaml": secretWith("b", "password: porcelain"),
				"c.yaml": testkit.Object("Secret", "c", "data: {password: "+b64.Encode("porcelain")+"}"),
			},
			want: []string{"secret #1\n\nb.yaml", "secret #2\n\nc.yaml", "secret same as #2\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := followed(t, c.files, c.args)
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("%q is not in:\n%s", want, got)
				}
			}
			for _, never := range c.never {
				if strings.Contains(got, never) {
					t.Errorf("%q is in:\n%s", never, got)
				}
			}
		})
	}
}

func TestInspectStopsVariablesThatMultiply(t *testing.T) {
	env := "env:\n- {name: A, value: ab}" + strings.Repeat("\n- {name: A, value: $(A)$(A)$(A)}", 200)
	if got := followed(t, testkit.Files{"p.yaml": podWith(env)}, ""); !strings.Contains(got, "A: not known") {
		t.Error(got)
	}
}

func TestInspectHasTheChainInJSON(t *testing.T) {
	files := testkit.Files{"p.yaml": podWith(fromSettings), "m.yaml": configMap("settings", "LOG_LEVEL: debug")}
	var got struct{ Containers []jsonContainerView }
	if err := json.Unmarshal([]byte(followed(t, files, "--format json")), &got); err != nil {
		t.Fatal(err)
	}
	variable := got.Containers[0].Env[0]
	if source := variable.Chain[1]; variable.Name != "LOG_LEVEL" || variable.Preview != "debug" || source.File != "m.yaml" || source.Line != 6 {
		t.Errorf("%+v", got)
	}
}

type jsonContainerView struct {
	Env []struct {
		Name, Preview string
		Chain         []struct {
			File string
			Line int
		}
	}
}

// routes each lead a secret, @, to LOG_LEVEL, under which any plain word would be shown. Some lead a plain value to a secret place.
func routes() map[string]testkit.Files {
	const readsWord = "env: [{name: LOG_LEVEL, valueFrom: {secretKeyRef: {name: login, key: level}}}]"
	generating := func(sources string) testkit.Files {
		return testkit.Files{"p.yaml": podWith(readsWord), "kustomization.yaml": "resources: [p.yaml]\nsecretGenerator: [{name: login, " + sources + "}]\n"}
	}
	replacing := func(options string) testkit.Files {
		return testkit.Files{
			"m.yaml": podWith(fromSettings) + "---\n" + configMap("settings", "LOG_LEVEL: a/b") + "---\n" + secretWith("login", "level: @"),
			"kustomization.yaml": "resources: [m.yaml]\nreplacements:\n- source: {kind: Secret, fieldPath: stringData.level}\n" +
				"  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.LOG_LEVEL], options: {" + options + "}}]\n",
		}
	}
	substituting := func(manifest, variables string) testkit.Files {
		return testkit.Files{"app/m.yaml": manifest, "flux.yaml": testkit.Sync("app", "path: ./app\n  postBuild: {"+variables+"}") + "---\n" + secretWith("login", "LEVEL: @")}
	}
	printing := func(action, values string) testkit.Files {
		return chart(podWith("env: [{name: LOG_LEVEL, value: \"{{ "+action+" }}\"}]"), values)
	}
	const fromLogin = "substituteFrom: [{kind: Secret, name: login}]"
	return map[string]testkit.Files{
		"a generator's file": joined(generating("files: [level]"), testkit.Files{"level": "@"}),
		"an env file":        joined(generating("envs: [a.env]"), testkit.Files{"a.env": "level=@\n"}),
		"a literal":          generating("literals: [level=@]"),
		"a wrapped line of an env file": {
			"p.yaml": podWith(readsLogin), "a.env": "A=b\\\n@=c\n", "kustomization.yaml": "resources: [p.yaml]\nsecretGenerator: [{name: login, envs: [a.env]}]\n",
		},
		"a patch": {
			"m.yaml": podWith(readsWord) + "---\n" + secretWith("login", "level: @"), "patch.yaml": secretWith("login", "level: x@"),
			"kustomization.yaml": "resources: [m.yaml]\npatches:\n- path: patch.yaml\n- target: {kind: Secret}\n  patch: '[{op: replace, path: /stringData/level, value: y@}]'\n",
		},
		"a replacement":                      replacing(""),
		"a replacement of a piece":           replacing("delimiter: /, index: 1"),
		"a variable of Flux":                 substituting(podWith("env: [{name: LOG_LEVEL, value: '${LEVEL}'}]"), fromLogin),
		"a variable in a ConfigMap":          substituting(podWith(fromSettings)+"---\n"+configMap("settings", "LOG_LEVEL: ${LEVEL}"), fromLogin),
		"a variable with a bad name":         substituting(podWith("env: [{name: LOG_LEVEL, value: '${WORD}'}]"), "substitute: {WORD: @}"),
		"a plain variable, as secret":        substituting(podWith("env: [{name: PASSWORD, value: '${LEVEL}'}]"), "substitute: {LEVEL: @}"),
		"a secret like a variable":           substituting(podWith("env: [{name: PASSWORD, value: 'a${@}'}]"), "substitute: {LEVEL: b}"),
		"a chart's value":                    printing(".Values.password", "password: @\n"),
		"a part of a chart's value":          printing(".Values.password | trimSuffix `!`", "password: '@!'\n"),
		"a chart's value and another":        printing("print .Values.level (.Values.password | trimSuffix `!`)", "level: a\npassword: '@!'\n"),
		"a part of a chart's value in a URL": chart(podWith("env: [{name: DB_URL, value: \"db://db/{{ .Values.password | trunc 7 }}\"}]"), "password: '@!'\n"),
		"a default in a host":                chart(podWith("env: [{name: DB_HOST, value: \"{{ .Values.password | default `@` }}.test\"}]"), ""),
		"a key as a password":                chart(podWith("env:\n{{- range $k, $v := .Values.clients }}\n- {name: PASSWORD, value: {{ $k }}}\n{{- end }}"), "clients: {@: 1}\n"),
		"a default in a URL":                 chart(podWith("env: [{name: API_URL, value: \"https://a.test/{{ .Values.token | default `@` }}\"}]"), ""),
		"a variable's default":               substituting(podWith("env: [{name: API_URL, value: 'https://a.test/${API_TOKEN:=@}'}]"), "substitute: {A: b}"),
		"a template's default":               printing(".Values.level | default `@`", ""),
		"a chart's Secret":                   chart(podWith(readsWord)+"---\n"+testkit.Object("Secret", "login", "data: {level: {{ .Values.level | b64enc }}}"), "level: @\n"),
		"a plain entry, as a secret": {
			"m.yaml": configMap("settings", "LOG_LEVEL: @"),
			"p.yaml": podWith(fromSettings + "\nenv: [{name: PASSWORD, valueFrom: {configMapKeyRef: {name: settings, key: LOG_LEVEL}}}]"),
		},
		"a password in a URL":       {"p.yaml": podWith("env: [{name: DB_URL, value: \"db://a:@\\x40db\"}]")},
		"a plain variable in a URL": substituting(podWith("env: [{name: DB_URL, value: \"db://a:${LEVEL}\\x40db\"}]"), "substitute: {LEVEL: @}"),
		"a secret in a host":        substituting(podWith("env: [{name: DB_HOST, value: '${LEVEL}.example.test'}]"), fromLogin),
		"an expansion":              {"p.yaml": podWith("env: [{name: PASSWORD, value: @}, {name: LOG_LEVEL, value: $(PASSWORD)}]")},
		"an expansion from envFrom": {"p.yaml": podWith(readsLogin + "\nenv: [{name: LOG_LEVEL, value: $(level)}]"), "s.yaml": secretWith("login", "level: @")},
		"what a variable replaces":  {"p.yaml": podWith(readsLogin + "\nenv: [{name: LOG_LEVEL, value: debug}]"), "s.yaml": secretWith("login", "LOG_LEVEL: @")},
	}
}

func TestNoRouteShowsAPlantedSecret(t *testing.T) {
	const secret = "celadon"
	for name, files := range routes() {
		t.Run(name, func(t *testing.T) {
			for path, content := range files {
				files[path] = strings.ReplaceAll(content, "@", secret)
			}
			masked := followed(t, files, "") + inspected(t, "", "--format=json") + inspected(t, "", "--key=*")
			if strings.Contains(masked, secret) || strings.Contains(masked, b64.Encode(secret)[:8]) {
				t.Errorf("it is shown:\n%s", masked)
			}
			if shown := inspected(t, "", "--show-secrets", "--object=Pod/kiln"); !strings.Contains(shown, secret) {
				t.Errorf("it does not reach the container:\n%s", shown)
			}
		})
	}
}

func TestOnlyInspectShowsAHost(t *testing.T) {
	const host = "celadon.example.test"
	shown := followed(t, testkit.Files{"m.yaml": configMap("settings", "{DB_HOST: "+host+", PORT: 80}")}, "")
	var report strings.Builder
	Main([]string{"--diff"}, nil, &report, &report)
	if !strings.Contains(shown, host) || strings.Contains(report.String(), host) {
		t.Errorf("%s\n%s", shown, &report)
	}
}

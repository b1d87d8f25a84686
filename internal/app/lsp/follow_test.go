package lsp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

var shop = testkit.Files{
	"base/kustomization.yaml": "resources: [pod.yaml, settings.yaml]\n",
	"base/settings.yaml":      testkit.Object("ConfigMap", "settings", "data:\n  SIZE: big\n  LOG_LEVEL: debug"),
	"base/pod.yaml": testkit.Object("Pod", "kiln", `spec:
  containers:
  - name: app
    args: [--word=$(WORD)]
    envFrom: [{configMapRef: {name: settings}}]
    env:
    - name: WORD
      valueFrom: {secretKeyRef: {name: login, key: password}}
    - name: LOG_FORMAT
      value: $(WORD)
    - name: CUP
      value: $(SIZE)`),
	"prod/kustomization.yaml": "resources: [../base]\npatches:\n- path: level.yaml\n- target: {kind: Pod}\n  patch: |\n    - {op: add, path: /spec/hostname, value: a}\n" +
		"secretGenerator: [{name: login, envs: [login.env]}]\n",
	"prod/level.yaml": testkit.Object("ConfigMap", "settings", "data:\n  LOG_LEVEL: ${LEVEL}"),
	"prod/login.env":  "user=a\npassword=celadon\n",
	"flux/app.yaml":   testkit.Sync("app", "path: ./prod\n  postBuild:\n    substitute:\n      LEVEL: warn"),
	"flux/git.yaml":   "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata:\n  name: flux-system\n",
	"argo.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source:\n    repoURL: https://git.example.test/a\n    path: chart\n" +
		"    helm: {valueFiles: [far.yaml]}\n",
	"chart/Chart.yaml":         testkit.ChartMetadata,
	"chart/far.yaml":           "password: celadon\n",
	"chart/templates/pod.yaml": testkit.Object("Pod", "far", "spec:\n  containers:\n  - env:\n    - name: LOG_LEVEL\n      value: {{ .Values.password | quote }}"),
}

// at opens a file of the shop, and gives the parameters for the start of a word in it.
func (e *editor) at(file, word string) string {
	e.open(file, shop[file])
	p := newRuler(shop[file], e.encoding).position(strings.Index(shop[file], word))
	return fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": {"line": %d, "character": %d}}`, e.uri(file), p.Line, p.Character)
}

func TestDefinitions(t *testing.T) {
	e := start(t, `{}`)
	testkit.Write(t, e.dir, shop)
	for _, c := range []struct{ file, word, want string }{
		{"base/pod.yaml", "settings", "base/settings.yaml:4"},
		{"base/pod.yaml", "login", "prod/kustomization.yaml:7"},
		{"base/pod.yaml", "password", "prod/login.env:2"},
		{"base/pod.yaml", "WORD)]", "base/pod.yaml:11"},
		{"base/pod.yaml", "WORD)\n", "base/pod.yaml:11"},
		{"base/pod.yaml", "SIZE", "base/settings.yaml:6"},
		{"base/pod.yaml", "containers", ""},
		{"prod/level.yaml", "{LEVEL", "flux/app.yaml:10"},
		{"prod/level.yaml", "LOG_LEVEL", "base/settings.yaml:7"},
		{"prod/level.yaml", "settings", "base/settings.yaml:4"},
		{"prod/kustomization.yaml", "../base", "base/kustomization.yaml:1"},
		{"prod/kustomization.yaml", "level.yaml", "prod/level.yaml:1"},
		{"prod/kustomization.yaml", "login.env", "prod/login.env:1"},
		{"prod/kustomization.yaml", "hostname", "base/pod.yaml:4"},
		{"prod/kustomization.yaml", "Pod", "base/pod.yaml:4"},
		{"flux/app.yaml", "./prod", "prod/kustomization.yaml:1"},
		{"flux/app.yaml", "flux-system", "flux/git.yaml:4"},
		{"argo.yaml", "chart", "chart/Chart.yaml:1"},
		{"argo.yaml", "far.yaml", "chart/far.yaml:1"},
		{"chart/templates/pod.yaml", ".Values", "chart/far.yaml:1"},
	} {
		var got []string
		for _, l := range call[[]location](e, "textDocument/definition", e.at(c.file, c.word)) {
			got = append(got, fmt.Sprint(strings.TrimPrefix(l.URI, e.uri("")+"/"), ":", l.Range.Start.Line+1))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q in %s leads to %s, and not to %s", c.word, c.file, got, c.want)
		}
	}
}

func TestHoverShowsTheChain(t *testing.T) {
	e := start(t, `{}`)
	testkit.Write(t, e.dir, shop)
	for _, c := range []struct{ file, word, want string }{
		{"prod/level.yaml", "LOG_LEVEL", `variable ${LEVEL} "warn"`},
		{"base/settings.yaml", "debug", "prod/level.yaml:6"},
		{"flux/app.yaml", "warn", `LOG_LEVEL = "warn"`},
		{"base/pod.yaml", "LOG_FORMAT", "prod/login.env:2"},
		{"base/pod.yaml", "configMapRef", "SIZE"},
		{"prod/login.env", "celadon", "expands $(WORD)"},
		{"chart/far.yaml", "password", "LOG_LEVEL"},
		{"chart/templates/pod.yaml", ".Values", "chart/far.yaml:1"},
	} {
		h := call[*hover](e, "textDocument/hover", e.at(c.file, c.word))
		if h == nil || !strings.Contains(h.Contents.Value, c.want) || strings.Contains(h.Contents.Value, "celadon") {
			t.Errorf("%q in %s shows %v", c.word, c.file, h)
		}
	}
}

func TestHoverShowsSecretsOnRequest(t *testing.T) {
	e := connectShowing(t, true)
	call[initializeResult](e, "initialize", `{}`)
	testkit.Write(t, e.dir, shop)
	if h := call[*hover](e, "textDocument/hover", e.at("base/pod.yaml", "LOG_FORMAT")); h == nil || !strings.Contains(h.Contents.Value, `LOG_FORMAT = "celadon"`) {
		t.Error(h)
	}
}

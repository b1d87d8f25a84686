package cli

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

var (
	// unended lacks its last newline, which the safe fix adds. indented has its later lines as a | block needs them.
	unended  = strings.TrimSpace(rules.SampleCertificates[0])
	indented = strings.ReplaceAll(unended, "\n", "\n    ")
)

func block(header, content string, depth int) string {
	margin := "\n" + strings.Repeat(" ", depth)
	return header + margin + strings.ReplaceAll(content, "\n", margin) + "\n"
}

func chart(template, values string) testkit.Files {
	return testkit.Files{"Chart.yaml": testkit.ChartMetadata, "values.yaml": values, "templates/a.yaml": template}
}

func with(files testkit.Files, name, content string) testkit.Files {
	files = maps.Clone(files)
	files[name] = content
	return files
}

func run(t *testing.T, files testkit.Files, args ...string) (output string, status int) {
	t.Chdir(t.TempDir())
	testkit.Write(t, ".", files)
	var out strings.Builder
	status = Main(args, nil, &out, &out)
	return out.String(), status
}

func TestFixesInABuildThatFails(t *testing.T) {
	const (
		listed = "resources: [a.yaml, b.yaml]\n"
		fails  = "- {op: remove, path: /gone}\n- {op: add, path: /immutable, value: true}"
		copies = "replacements: [{source: {name: gone}, targets: [{select: {name: %s}, fieldPaths: [immutable]}]}]\n"
	)
	bundle := configMap("bundle", block("ca.crt: |-", unended, 4))
	freezing := func(name string) string { return testkit.Object("ConfigMap", name, "immutable: true") }
	for name, c := range map[string]struct {
		kustomization string
		isFixed       bool
	}{
		"a JSON patch that fails on the object": {listed + patches("name: bundle", fails), false},
		"a JSON patch with no target":           {listed + patches("", fails), false},
		"a patch that misspells its name":       {listed + patches("", freezing("bundel")), false},
		"the same after another fault":          {"resources: [a.yaml, gone.yaml]\n" + patches("", freezing("bundel")), false},
		"a patch that does not merge":           {listed + patches("", testkit.Object("ConfigMap", "bundle", "data: [a]")), false},
		"a patch that does not parse":           {listed + patches("name: bundle", "a: ["), false},
		"a missing patch":                       {listed + "patches: [{path: gone.yaml}]\n", false},
		"a patch in the wrong list":             {listed + "patchesStrategicMerge: [{path: b.yaml}]\n", false},
		"a misspelt list of patches":            {listed + "patchs: [{path: b.yaml}]\n", false},
		"a missing component":                   {listed + "components: [gone]\n", false},
		"a replacement with no source":          {listed + fmt.Sprintf(copies, "bundle"), false},
		"a second object of its name":           {"resources: [twin.yaml, a.yaml]\n", false},

		"a missing resource":                    {"resources: [a.yaml, gone.yaml]\n", true},
		"a JSON patch that fails on another":    {listed + patches("name: other", fails), true},
		"a patch for an object of another name": {listed + patches("", freezing("settings")), true},
		"a missing patch for another":           {listed + "patches: [{path: gone.yaml, target: {name: other}}]\n", true},
		"a missing patch in another base":       {"resources: [a.yaml, ../broken]\n", true},
		"a replacement for another":             {listed + fmt.Sprintf(copies, "other"), true},
		"a patch in the older form":             {listed + "patches: [b.yaml]\n", true},
		"a remote component":                    {listed + "components: ['https://git.test/a.git']\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			output, _ := run(t, testkit.Files{
				"app/kustomization.yaml": c.kustomization, "app/a.yaml": bundle, "app/b.yaml": configMap("other", "a: b"),
				"app/twin.yaml": configMap("bundle", "a: b"), "broken/kustomization.yaml": "patches: [{path: gone.yaml}]\n",
			}, "--fix")
			now, _ := os.ReadFile("app/a.yaml")
			if (string(now) != bundle) != c.isFixed || strings.Contains(output, "cannot be verified") == c.isFixed {
				t.Error(output)
			}
		})
	}
	for name, files := range map[string]testkit.Files{
		"a patch that is not applied": {"a.yaml": configMap("bundel", "a: b"), "b.yaml": bundle, "kustomization.yaml": "resources: [a.yaml]\npatches: [{path: b.yaml}]\n"},
		"a generator's file":          {"ca.crt": unended, "kustomization.yaml": "configMapGenerator: [{name: a, files: [ca.crt]}]\n" + patches("name: a", fails)},
		"an overlay's patch for an object that its base has not finished": {
			"base/a.yaml": configMap("bundle", "a: b"), "base/kustomization.yaml": "resources: [a.yaml]\n" + patches("name: bundle", fails),
			"b.yaml": bundle, "kustomization.yaml": "resources: [base]\npatches: [{path: b.yaml}]\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if output, _ := run(t, files, "--fix"); strings.Contains(output, ": fixed") || !strings.Contains(output, "cannot be verified") {
				t.Error(output)
			}
		})
	}
	t.Run("a fix that mends the build is made", func(t *testing.T) {
		files := testkit.Files{
			"a.yaml":             pod("resorces: {requests: {cpu: 1}}"),
			"kustomization.yaml": "resources: [a.yaml]\n" + patches("kind: Pod", "- {op: add, path: /spec/containers/0/resources/limits, value: {cpu: 2}}"),
		}
		if output, status := run(t, files, "--fix", "--unsafe-fixes"); status != exitClean {
			t.Error(output)
		}
	})
}

func TestNoFixHarmsAnyUse(t *testing.T) {
	const (
		release  = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  values:\n    "
		probed   = "spec:\n  containers:\n  - name: a\n    env: [{name: PIN, value: a}]\n    livenessProbe: {exec: {command: [/bin/ping, '${PIN}']}}"
		fixedCA  = "configMapGenerator: [{name: ca, files: [ca.crt], options: {immutable: true, disableNameSuffixHash: true}}]\n"
		helper   = `{{- define "user" }}{{ .Values.password | b64enc }}{{ end }}`
		inBlock  = "ca.crt: |\n    {{ .Values.ca }}"
		quotedCA = "ca.crt: {{ .Values.ca | quote }}"
	)
	bundle, values := configMap("ca", block("ca.crt: |-", unended, 4)), block("ca: |-", unended, 2)
	secret := func(entry string) string { return testkit.Object("Secret", "a", "stringData:\n  "+entry) }
	for name, files := range map[string]testkit.Files{
		"PEM that a remote chart may want indented": {"a.yaml": release + block("ca: |", indented, 6)},
		"the same in a file of any name":            {"prod.yaml": block("ca: |", indented, 2)},
		"a template that does not render":           chart(configMap("a", quotedCA+"\n  b: {{ fail `` }}"), values),
		"an object that values make immutable":      chart(configMap("a", quotedCA+"\nimmutable: {{ .Values.fixed }}"), values+"fixed: false\n"),
		"a release of a chart with one":             with(chart(configMap("a", quotedCA+"\nimmutable: true"), ""), "hr.yaml", release+block("ca: |-", unended, 6)+"  chart: {spec: {chart: ./, sourceRef: {kind: GitRepository, name: flux-system}}}\n"),
		"one among a release's values": {
			"a.yaml": release + "extra:\n      apiVersion: v1\n      kind: ConfigMap\n      metadata: {name: a}\n      immutable: true\n      data:\n        " +
				block("ca.crt: |-", unended, 10) + "  chart: {spec: {chart: remote}}\n",
		},
		"an immutable generator": {"kustomization.yaml": fixedCA, "ca.crt": unended},
		"a patch that makes it immutable": {
			"a.yaml":             bundle,
			"kustomization.yaml": "resources: [a.yaml]\npatches:\n- target: {kind: ConfigMap}\n  patch: '- {op: add, path: /immutable, value: true}'\n",
		},
		"the pods of a Job": {
			"a.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n      containers:\n      - env:\n        - name: CA\n          " + block("value: |-", unended, 12),
		},
		"an immutable template":         chart(secret("password: {{ .Values.password | b64enc }}\nimmutable: true"), "password: abc\n"),
		"text before an action":         chart(secret("token: {{ if .Values.bearer }}Bearer {{ end }}{{ .Values.token }}"), "token: a\n"),
		"an action after an action":     chart(secret("password: {{ .Values.password }}{{ .Values.suffix }}"), "password: a\nsuffix: ''\n"),
		"a helper's other caller":       with(chart(secret(`a: {{ include "user" . }}`)+"data:\n  b: {{ include \"user\" . }}\n", "password: a\n"), "templates/_h.tpl", helper),
		"a helper that values call":     with(chart(secret(`a: {{ include "user" . }}`), "password: a\nextra: '{{ include \"user\" . }}'\n"), "templates/_h.tpl", helper),
		"a slip in a variable of Flux":  {"sync.yaml": testkit.Sync("a", "path: ./app\n  postBuild: {substitute: {ENV: a}}"), "app/a.yaml": configMap("a", "b: x-${EVN}")},
		"a longer name of its variable": {"sync.yaml": testkit.Sync("a", "path: ./app\n  postBuild: {substitute: {DOMAIN: a}}"), "app/a.yaml": configMap("a", "b: ${DOMAIN_NAME}")},
		"a probe's variable that a patch changes": {
			"a.yaml": testkit.Object("Pod", "a", probed), "kustomization.yaml": "resources: [a.yaml]\npatches: [{path: b.yaml}]\n",
			"b.yaml": testkit.Object("Pod", "a", "spec: {containers: [{name: a, env: [{name: PIN, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			output, status := run(t, files, "--fix", "--unsafe-fixes")
			for path, content := range files {
				if now, _ := os.ReadFile(path); string(now) != content || status != exitFindings {
					t.Fatalf("status %d, and %s is\n%s\n%s", status, path, now, output)
				}
			}
		})
	}
	t.Run("PEM that a template needs indented is no fault", func(t *testing.T) {
		output, _ := run(t, chart(configMap("a", inBlock), block("ca: |", indented, 2)), "--fix")
		if strings.Contains(output, "values.yaml") {
			t.Error(output)
		}
	})
	t.Run("a generator's PEM file stays PEM under a name of YAML", func(t *testing.T) {
		output, _ := run(t, testkit.Files{"kustomization.yaml": "configMapGenerator: [{name: a, files: [ca.crt=ca.yaml]}]\n", "ca.yaml": unended}, "--fix")
		if now, _ := os.ReadFile("ca.yaml"); string(now) != unended+"\n" {
			t.Errorf("it is\n%s\n%s", now, output)
		}
	})
	t.Run("a fix that a render proves is made", func(t *testing.T) {
		template := configMap("a", quotedCA+"\n  b: {{ required `` .Values.b | quote }}")
		if output, status := run(t, chart(template, values), "--fix"); status != exitClean || !strings.Contains(output, "values.yaml: fixed") {
			t.Error(output)
		}
	})
}

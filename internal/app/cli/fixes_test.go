package cli

import (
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
	t.Run("a fix that a render proves is made", func(t *testing.T) {
		template := configMap("a", quotedCA+"\n  b: {{ required `` .Values.b | quote }}")
		if output, status := run(t, chart(template, values), "--fix"); status != exitClean || !strings.Contains(output, "values.yaml: fixed") {
			t.Error(output)
		}
	})
}

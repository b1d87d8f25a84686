package cli

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestAChangeToOneChartFindsWhatItCausesInSharedValues(t *testing.T) {
	files := map[string][]string{
		"shared.yaml": {
			"heat: high\nsoak: 1.10\ncone: 6\n", "heat: high\n# manifest-guard: ignore value-unread\nsoak: long\n", "heat: \"high\\n\"\nsoak: long\n",
		},
		"a/values.yaml": {"other: a\n", "other: b\n", "soak: '1.0'\n"},
		"a/prod.yaml":   {"other: c\n", "port: 4\n", "soak: short\n", absent},
		"a/templates/a.yaml": {
			configMap("a", "a: {{ .Values.other }}"), configMap("a", "a: {{ .Values.soak | quote }}"), configMap("a", "{{ toYaml (pick .Values `cone`) }}"),
			testkit.Object("Secret", "a", "data: {password: {{ .Values.heat | b64enc }} }"), "{{ if }}",
		},
		"b/templates/a.yaml": {configMap("b", "b: {{ .Values.heat | quote }}"), configMap("b", "b: {{ .Values.soak | quote }}")},
		"c/templates/a.yaml": {configMap("c", "c: d")},
	}
	releases := "releases:\n- {name: a, chart: ./a, values: [shared.yaml, a/prod.yaml]}\n"
	files["helmfile.yaml"] = []string{releases + "- {name: b, chart: ./b, values: [shared.yaml]}\n- {name: c, chart: ./c, values: [shared.yaml]}\n"}
	for _, chart := range []string{"a", "b", "c"} {
		files[chart+"/Chart.yaml"] = []string{testkit.ChartMetadata}
	}
	dir, paths, caused := t.TempDir(), slices.Sorted(maps.Keys(files)), 0
	t.Chdir(dir)
	testkit.Git(t, dir, "init", "-q")
	rapid.Check(t, func(r *rapid.T) {
		for _, path := range paths {
			save(t, dir, testkit.Files{path: rapid.SampledFrom(files[path]).Draw(r, path)})
		}
		testkit.Git(t, dir, "add", "-A")
		testkit.Git(t, dir, "commit", "-q", "--allow-empty", "-m", "files")
		old := findingsOf(r)
		changed := rapid.SampledFrom([]string{"a/templates/a.yaml", "a/values.yaml", "a/prod.yaml"}).Draw(r, "changed")
		for _, content := range files[changed] {
			save(t, dir, testkit.Files{changed: content})
			got, want := failing(findingsOf(r, "--since", "HEAD", "--only-new"), nil), failing(findingsOf(r), old)
			if !slices.Equal(got, want) {
				r.Fatalf("with %q it finds %q, and not %q", content, got, want)
			}
			if slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, "shared.yaml") }) {
				caused++
			}
		}
	})
	if caused == 0 {
		t.Error("no change caused a finding in the shared file")
	}
}

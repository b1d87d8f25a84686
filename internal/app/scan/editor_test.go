package scan

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 8) }

// chartVersions has the texts that each file of a chart may have. They bear on each other in each way that templates can.
func chartVersions() map[string][]string {
	secret := func(entry string) string { return testkit.Object("Secret", "settings", "stringData:\n  "+entry) }
	entries := func(name, entry string) string { return testkit.Object("ConfigMap", name, "data:\n  "+entry) }
	return map[string][]string{
		"Chart.yaml":         {"apiVersion: v2\nname: kiln\nversion: 0.1.0\n"},
		"values.yaml":        {"port: high\nglaze: {}\n", "port: 8080\nglaze: {}\n"},
		"ci/hot-values.yaml": {"port: low\n", "port: 1280\nprot: 1\n"},
		"templates/_helpers.tpl": {
			`{{ define "password" }}{{ .Values.password | quote }}{{ end }}`, `{{ define "password" }}{{ .Values.password }}{{ end }}`,
			`{{ define "password" }}12{{ end }}`, `{{ define "other" }}{{ end }}`, `{{ define "password" }}`,
		},
		"templates/a.yaml": {
			entries("a", "port: {{ .Values.port }}"), entries("a", "cone: {{ .Values.glaze.cone | default `six` }}"), entries("b", "c: d"),
			entries("a", `password: {{ include "password" . }}`), entries("a", `c: {{ include (print .Template.BasePath "/c.txt") . }}`),
		},
		"templates/b.yaml":      {entries("b", "c: d"), entries("settings", "heat: high"), entries("settings", "soak: long"), "{{ if }}"},
		"templates/c.txt":       {"# c", "{{ 7 }}", `{{ printf "%d" .Values.port | quote }}`},
		"templates/reader.yaml": {testkit.Reader("app", "heat"), testkit.Reader("app", "soak")},
		"templates/secret.yaml": {
			secret(`password: {{ include "password" . }}`), secret("password: {{ .Values.password }}"), secret("password: {{ .Values.password | quote }}"),
		},
		// Helm runs this one first.
		"templates/z.yaml": {"", `{{ $_ := set .Values.glaze "cone" 6 }}`, `{{ $_ := set .Values "port" true }}`, `{{ $_ := set (dict) "cone" 6 }}`},
	}
}

func spell(findings []engine.Diagnostic) (all []string) {
	for _, d := range findings {
		all = append(all, fmt.Sprint(d.Key.Rule, d.Span, d.Severity, d.Headline, d.Command, d.Unit, d.Fix))
	}
	return all
}

func TestAnEditedChartGivesWhatItsSavedFilesDo(t *testing.T) {
	versions := chartVersions()
	names, found := slices.Sorted(maps.Keys(versions)), map[string]bool{}
	outdated, cancel := context.WithCancel(t.Context())
	cancel()
	rapid.Check(t, func(r *rapid.T) {
		dir, buffers := repo.RealPath(t.TempDir()), map[string]string{}
		write := func(name, content string) {
			testkit.Write(t, dir, testkit.Files{name: content})
			buffers[filepath.Join(dir, name)] = content
		}
		for _, name := range names {
			write(name, versions[name][0])
		}
		w := OpenWorkspace(dir, buffers)
		for range 20 {
			name := rapid.SampledFrom(names).Draw(r, "edited")
			write(name, rapid.SampledFrom(versions[name]).Draw(r, "text"))
			saved, err := Run(t.Context(), &Request{Dir: dir, Paths: []string{"."}})
			if err != nil {
				r.Fatal(err)
			}
			for _, name := range []string{name, rapid.SampledFrom(names).Draw(r, "asked")} {
				file := filepath.Join(dir, name)
				w.Check(outdated, []string{file})
				got := w.Check(t.Context(), []string{file})[file].Findings
				want := slices.DeleteFunc(slices.Clone(saved.Findings), func(d engine.Diagnostic) bool { return d.File != name })
				if !slices.Equal(spell(got), spell(want)) {
					r.Fatalf("%s has %q, want %q", name, spell(got), spell(want))
				}
				for _, d := range got {
					found[d.Key.Rule] = true
				}
			}
		}
	})
	for _, rule := range []string{"build-error", "key-missing", "parse-error", "template-escaping", "value-type", "value-unread"} {
		if !found[rule] {
			t.Errorf("no edit gave %s", rule)
		}
	}
}

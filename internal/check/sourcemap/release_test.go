package sourcemap

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// releaseFile holds inline values. Its first byte stands for the place that names the release.
const releaseFile = "release.yaml"

// checkRelease installs a chart with the values of releaseFile.
func checkRelease(files helm.Files, change func(*deploy.Release)) []engine.Diagnostic {
	r := request(files)
	release := &deploy.Release{Chart: ".", Name: "shop", Namespace: "web", Installed: true, At: deploy.Place{Path: releaseFile}.Opening()}
	for _, root := range r.Repository.Stream(releaseFile).Roots {
		release.Values = append(release.Values, deploy.Values{Inline: root})
	}
	if change != nil {
		change(release)
	}
	r.Builds = []*deploy.Build{{Name: "the release shop", Release: release}}
	return findingsOf(Check(context.Background(), r))
}

func findingsOf(result *Result) []engine.Diagnostic {
	for _, unread := range result.Unread {
		result.Diagnostics = append(result.Diagnostics, unread.Diagnostic)
	}
	return result.Diagnostics
}

func entries(data string) string { return object("ConfigMap", "data:\n  "+data) }

func TestFindingsOfARelease(t *testing.T) {
	const encrypted = "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"
	required := entries(`a: {{ required "set it" .Values.a | quote }}`)
	typed := `{"properties": {"a": {"$ref": "#/$defs/word"}}, "$defs": {"word": {"type": "string", "pattern": "^[a-z]+$"}}}`
	isOpen := func(r *deploy.Release) { r.Open = true }
	for name, c := range map[string]struct {
		grade  string
		files  helm.Files
		change func(*deploy.Release)
	}{
		"an inline value":     {"value-newline warning", helm.Files{template: object("Secret", "data:\n  password: {{ .Values.a | b64enc }}"), releaseFile: `a: «"glaze\n"`}, nil},
		"one that is encoded": {"value-newline warning", helm.Files{template: object("Secret", "data: {{ toYaml .Values.a | nindent 2 }}"), releaseFile: "a: {password: «Z2xhemUK}"}, nil},
		"a key twice around another program's template": {
			"key-shadowed warning", helm.Files{template: entries("a: |\n    {{ `{{ if .b }}c{{ end }}` }}\n  «a: d"), releaseFile: "{}"}, nil,
		},
		"a parameter": {
			"value-newline warning", helm.Files{template: object("Secret", "data:\n  password: {{ .Values.a.b | b64enc }}"), releaseFile: `«"glaze\n"`},
			func(r *deploy.Release) { r.Values[0].Set = "a.b" },
		},
		"a key that is printed twice": {"key-shadowed warning", helm.Files{template: entries("a: b\n  {{- toYaml .Values.more | nindent 2 }}"), releaseFile: "more: {«a: c}"}, nil},
		"the release's name":          {"value-type error", helm.Files{template: env(`{{ if eq .Release.Name "shop" }}«{{ 1 }}{{ else }}a{{ end }}`), releaseFile: "{}"}, nil},

		"a required value":           {"build-error error", helm.Files{template: required, releaseFile: "«{}"}, nil},
		"the same, with more values": {"", helm.Files{template: required, releaseFile: "{}"}, isOpen},
		"a null in the way":          {"build-error error", helm.Files{template: entries("a: {{ .Values.a.b | quote }}"), helm.DefaultsFile: "a: {b: c}", releaseFile: "\n«a: null"}, nil},
		"a slip in the template":     {"build-error error", helm.Files{template: entries("a: «{{ .Values.a.b | quote }}"), releaseFile: "{}"}, nil},
		"what the cluster may have":  {"", helm.Files{template: `{{ if not (.Capabilities.APIVersions.Has "kiln.test/v1") }}{{ fail "no" }}{{ end }}`, releaseFile: "{}"}, nil},
		"what a lookup may find":     {"", helm.Files{template: entries(`a: {{ (lookup "v1" "Secret" "a" "b").data.c }}`), releaseFile: "{}"}, nil},
		"an encrypted value":         {"", helm.Files{template: `{{ if ne .Values.a "b" }}{{ fail "no" }}{{ end }}`, helm.SchemaFile: typed, releaseFile: "a: " + encrypted}, nil},
		"the schema":                 {"build-error error", helm.Files{template: required, helm.SchemaFile: typed, releaseFile: "\n«a: Glaze"}, nil},
		"a schema that is skipped":   {"", helm.Files{template: required, helm.SchemaFile: typed, releaseFile: "a: Glaze"}, func(r *deploy.Release) { r.SkipsSchema = true }},
		"an object twice": {"build-error error", helm.Files{
			template: entries("a: b"), "templates/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  namespace: web\n  name: «{{ .Values.a }}\n", releaseFile: "a: kiln",
		}, nil},
		"a hook of the same name": {"", helm.Files{template: entries("a: b"), "templates/b.yaml": object("ConfigMap", "  annotations: {helm.sh/hook: test}"), releaseFile: "{}"}, nil},

		"false through default":  {"template-default warning", helm.Files{template: entries("a: {{ .Values.a | default true | quote }}"), releaseFile: "a: «false"}, nil},
		"0 through default":      {"template-default warning", helm.Files{template: entries("a: {{ default 1 .Values.a | quote }}"), releaseFile: "a: «0"}, nil},
		"an emptied default":     {"template-default warning", helm.Files{template: entries(`a: {{ default "b" .Values.a }}`), helm.DefaultsFile: "a: b", releaseFile: `a: «""`}, nil},
		"the chart's own empty":  {"", helm.Files{template: entries(`a: {{ default "b" .Values.a }}`), helm.DefaultsFile: "a: ''", releaseFile: `a: ""`}, nil},
		"a default that is idle": {"", helm.Files{template: entries(`a: {{ ternary .Values.a (default true .Values.a) (kindIs "bool" .Values.a) | quote }}`), releaseFile: "a: false"}, nil},
		"one that is not run":    {"", helm.Files{template: "{{ if .Values.b }}{{ default true .Values.a }}{{ end }}", releaseFile: "a: false"}, nil},
		"0 through with":         {"template-default note", helm.Files{template: entries("b: c\n  {{- with .Values.a }}\n  a: {{ quote . }}\n  {{- end }}"), releaseFile: "a: «0"}, nil},
		"a switch":               {"", helm.Files{template: entries("b: c\n  {{- if .Values.a }}\n  a: b\n  {{- end }}"), releaseFile: "a: false"}, nil},
		"a dead default":         {"value-unread note", helm.Files{template: entries("b: c"), helm.DefaultsFile: "a: b", releaseFile: "«a: c"}, nil},
		"an encrypted key":       {"value-unread warning", helm.Files{template: entries("b: c"), releaseFile: "«a: " + encrypted}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got, want []string
			for file, source := range c.files {
				if at := strings.Index(source, mark); at >= 0 {
					want = append(want, fmt.Sprint(c.grade, " ", file, " ", at))
				}
			}
			for _, f := range checkRelease(c.files, c.change) {
				got = append(got, fmt.Sprint(f.Key.Rule, " ", f.Severity, " ", f.File, " ", f.Span.Start))
				if strings.Contains(strings.ToLower(f.Message()), "glaze") {
					t.Errorf("%q quotes a value", f.Message())
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q, want %q", got, want)
			}
		})
	}
}

func checkTestReleases(files helm.Files) []engine.Diagnostic {
	r := request(files)
	for _, release := range helm.TestReleases(r.Repository, ".") {
		r.Builds = append(r.Builds, &deploy.Build{Release: &release})
	}
	return findingsOf(Check(context.Background(), r))
}

func TestUnreadValues(t *testing.T) {
	for name, files := range testkit.UnreadCharts(t, "../../..") {
		want := map[string]string{}
		for file, source := range files {
			for i, line := range strings.Split(source, "\n") {
				if _, hint, isUnread := strings.Cut(line, testkit.UnreadMark); isUnread {
					want[fmt.Sprint(file, ":", i+1)] = hint
				}
			}
		}
		for _, f := range checkTestReleases(files) {
			at := fmt.Sprint(f.File, ":", 1+strings.Count(files[f.File][:f.Span.Start], "\n"))
			if hint, isWanted := want[at]; !isWanted || f.Case != rules.UnreadKey || !strings.Contains(f.Remedy, hint) {
				t.Errorf("%s/%s: %s", name, at, f.Message())
			}
			delete(want, at)
		}
		if len(want) > 0 {
			t.Errorf("%s: nothing at %q", name, slices.Sorted(maps.Keys(want)))
		}
	}
}

func TestExamplesOfValues(t *testing.T) {
	for _, rule := range rules.All() {
		example := rule.Example
		if example.Template == "" {
			continue
		}
		if findings := checkTestReleases(helm.Files{template: example.Template, example.File: example.Good}); len(findings) > 0 {
			t.Errorf("%s: the repaired example has %+v", rule.Name, findings)
		}
		if findings := checkTestReleases(helm.Files{template: example.Template, example.File: example.Bad}); len(findings) != 1 || findings[0].Key.Rule != rule.Name {
			t.Errorf("%s: the bad example has %+v", rule.Name, findings)
		}
	}
}

func BenchmarkManyReleases(b *testing.B) {
	for _, count := range []int{50, 500} {
		files := helm.Files{template: env("{{ .Values.password | quote }}"), "templates/b.yaml": entries("a: {{ .Values.a | quote }}")}
		var builds []*deploy.Build
		for i := range count {
			file := fmt.Sprintf("envs/%d.yaml", i)
			files[file] = fmt.Sprintf("a: b%d", i)
			builds = append(builds, &deploy.Build{Release: &deploy.Release{Chart: ".", Name: file, Values: deploy.ValuesFiles(file), Installed: true}})
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				r := request(files)
				r.Builds = builds
				Check(context.Background(), r)
			}
		})
	}
}

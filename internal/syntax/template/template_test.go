package template

import (
	"slices"
	"testing"
)

func TestIsTemplate(t *testing.T) {
	for source, want := range map[string]bool{
		"a: {{ .a }}\n":                     true,
		"a:\n  {{- toYaml . }}\n":           true,
		"a: \"{{ include \"b\" . }}\"\n":    true,
		"a: '{{ $labels.pod }} is down'\n":  false,
		"a: |\n  {{ define \"b\" }}\n":      false,
		"a: b # {{ .a }}\n# c: {{ .c }}\n":  false,
		"a: '{{ $labels.pod }}'\nb: [\n":    false,
		`{"a": {"b": {"c": "{{ d }}"}}}`:    false,
		"a: pod {{ $labels.pod }} is down ": false,
	} {
		if IsTemplate(source) != want {
			t.Errorf("%q is a template: %v", source, !want)
		}
	}
}

func TestActionsOfATemplate(t *testing.T) {
	for source, want := range map[string][]string{
		"a: {{ \"}} x\" }}\n{{- if .b }}\n{{- /* }} */ -}}\n{{- else }}c{{ end }}": {`{{ "}} x" }}`, "{{- if .b }}", "{{- /* }} */ -}}", "{{- else }}", "{{ end }}"},
		"{{ define \"a\" }}b{{ end }}c{{ $d := 1 }}":                               {`{{ define "a" }}`, "{{ end }}", "{{ $d := 1 }}"},
		"a: {{{ B }}} {{ c | default('de') }}":                                     {"{{{ B }}}", "{{ c | default('de') }}"},
	} {
		var got []string
		for _, action := range Blank(source).Actions {
			got = append(got, action.Of(source))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has %q", source, got)
		}
	}
}

func FuzzBlank(f *testing.F) {
	f.Add("a: {{ .b | default \"}}\" }}\n{{- if .c }}\nd: e\n{{- end }}\n")
	f.Fuzz(func(t *testing.T, source string) {
		if blanked := Blank(source).Blanked; len(blanked) != len(source) {
			t.Fatalf("%q became %q", source, blanked)
		}
	})
}

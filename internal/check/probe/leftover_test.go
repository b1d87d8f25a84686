package probe

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const numbers = "size: 2097152\nport: 5432\nlimits: {body: 3000000}\nhost:\n# zone: a\nquoted: 'map[a:b] <nil> %!s(int=1) 1e+06'\n"

func withNumbers(source string, more ...string) helm.Files {
	return filesOf(source, append(more, values, numbers)...)
}

// digits prints a number in full, and any other value as it is.
const digits = `ternary (toJson .Values.size) .Values.size (kindIs "float64" .Values.size)`

func TestLeftovers(t *testing.T) {
	for name, c := range map[string]faulty{
		"exponent": {withNumbers(configMap("a.conf: |\n    size = «{{ .Values.size }}")), rules.PrintedExponent, "size", "{{ " + digits + " }}"},
		"quoted":   {withNumbers(env("«{{ .Values.size | quote }}")), rules.PrintedExponent, "size", "{{ (" + digits + ") | quote }}"},
		"encoded":  {withNumbers(data("a: «{{ toString .Values.size | b64enc }}")), rules.PrintedExponent, "size", "toString (" + digits + ")"},
		"in a helper": {
			withNumbers(env(`{{ include "size" . | quote }}`), helpers, `{{ define "size" }}«{{ .Values.size }}{{ end }}`), rules.PrintedExponent, "size", digits + " }}",
		},
		"within a word": {withNumbers(env(`-Xmx«{{ .Values.size }}b`)), rules.PrintedExponent, "size", digits + " }}b"},
		"by its schema": {
			filesOf(env(`"«{{ .Values.size }}"`), values, "size: 2097152", helm.SchemaFile, `{"properties": {"size": {"type": "integer"}}}`),
			rules.PrintedExponent, "size", "{{ .Values.size | int64 }}",
		},
		"in a range": {withNumbers(env(`"{{ range .Values.limits }}«{{ . }}{{ end }}"`)), rules.PrintedExponent, "limits.*", ""},
		"wrong verb": {withNumbers(env(`«{{ printf "db:%s" .Values.port | quote }}`)), rules.WrongVerb, "port", ""},
		"no operand": {withNumbers(env(`«{{ printf "%s:%s" "db" | quote }}`)), rules.WrongVerb, "printf", ""},
		"misspelt":   {withNumbers(env(`«{{ printf "%s:80" .Values.hots | quote }}`)), rules.PrintedNothing, "hots", ""},
		"no value": {
			withNumbers(data(`a: {{ include "a" . | b64enc }}`), helpers, `{{ define "a" }}a=«{{ .Values.hots }}{{ end }}`), rules.PrintedNothing, "hots", "",
		},
		"mapping": {withNumbers(env("«{{ .Values.limits | quote }}")), rules.PrintedMapping, "limits", ""},
		"file":    {withNumbers(configMap(`a: «{{ .Files.Get "a.conf" | quote }}`)), rules.FileMissing, ".Files.Get", ""},
	} {
		t.Run(name, c.run)
	}
}

func TestNoLeftovers(t *testing.T) {
	for name, files := range map[string]helm.Files{
		"literal":         withNumbers(configMap("a: 'map[a] <nil> 1e+06'")),
		"in a value":      withNumbers(env("{{ .Values.quoted | quote }}")),
		"in a file":       withNumbers(configMap(`a: {{ .Files.Get "a" | quote }}`), "a", "map[a] <nil> %!s(int=1) 1e+06"),
		"number":          withNumbers(object("Kiln", "size: {{ .Values.size }}")),
		"embedded number": withNumbers(configMap("a: |\n    size: {{ .Values.size }}\n  b: '{\"size\": {{ .Values.size }}}'")),
		"comment":         withNumbers(configMap("a: |\n    # {{ .Values.size }}\n# {{ .Values.limits }}")),
		"left to be set":  withNumbers(env(`{{ printf "%s/%s" .Values.host .Values.zone | quote }}`)),
		"optional file":   withNumbers(configMap(`a: {{ .Files.Get "a" | default "b" }}`)),
		"user's file":     withNumbers(configMap(`a: {{ .Files.Get .Values.quoted | quote }}`)),
		"dependency":      withNumbers(env(`{{ printf "%d" .Values.common.port | quote }}`), "Chart.yaml", lacksCommon),
	} {
		t.Run(name, func(t *testing.T) { expectQuiet(t, files) })
	}
}

func TestLeftoverOfATeamShowsNoValue(t *testing.T) {
	c := load(t, filesOf(env(`{{ printf "%s" .Values.pin | quote }}`), values, "pin: ''"))
	team := helm.Values{"pin": 4711.0}
	result, err := Check(t.Context(), Request{Chart: c, Schema: &schema.Schema{}, Renderings: []*Rendering{
		{Rendered: c.RenderAll()},
		{Given: team, Rendered: c.RenderAll(team)},
	}})
	if err != nil || len(result.Findings) != 1 {
		t.Fatal(result, err)
	}
	if got := message(result.Findings[0]) + result.Findings[0].Flags; strings.Contains(got, "4711") || result.Findings[0].Uses[0].Key.String() != "pin" {
		t.Error(got)
	}
}

func TestExamples(t *testing.T) {
	for _, rule := range []*rules.Rule{rules.TemplateEscaping, rules.TemplateEncoding, rules.TemplateLeftover} {
		bad := filesOf(rule.Example.Bad, values, "")
		findings := check(t, bad).Findings
		if len(findings) != 1 || findings[0].Rule != rule {
			t.Fatalf("%s: %+v", rule.Name, findings)
		}
		if findings[0].Case.Fix != rules.NoFix && fixed(t, bad, findings...)[theTemplate] != rule.Example.Good {
			t.Errorf("%s: the fix does not give the good example", rule.Name)
		}
		expectQuiet(t, filesOf(rule.Example.Good, values, ""))
	}
}

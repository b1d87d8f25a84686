package helm

import (
	"crypto/tls"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func TestRender(t *testing.T) {
	more := Files{
		DefaultsFile: "n: 2097152\nhost: kiln.test\nnothing: null\nm: {b: 1, a: [x]}\ngreeting: 'at {{ .Values.host }}'",
		helpersFile:  `{{ define "unset" }}[{{ .Values.unset }}]{{ end }}`,
		"a/b.txt":    text.BOM + "one\ntwo\n",
	}
	for template, want := range map[string]string{
		`{{ .Release.Name }} {{ .Chart.Name }} {{ .Template.Name }}`:       "release-name kiln kiln/templates/main.yaml",
		`{{ .Capabilities.KubeVersion }}`:                                  "v1.36.0",
		`{{ toString . | contains "0x" }}`:                                 "false",
		`{{ .Capabilities.APIVersions.Has "apps/v1" }}`:                    "true",
		`{{ hasKey .Values "nothing" }} {{ index .Values "false" }}`:       "false 2.097152e+06",
		`{{ include "unset" . }} {{ include "unset" . | len }}`:            "[] 12",
		`{{ tpl .Values.greeting . }}`:                                     "at kiln.test",
		`{{ tpl "{{define \"unset\"}}x{{end}}" . }}{{ template "unset" }}`: "[]",
		`{{ toYaml .Values.m }}`:                                           "a:\n- x\nb: 1",
		`{{ toToml (dict "t" .Values.m "s" "a\n") }}`:                      "s = \"a\\n\"\n\n[t]\n  a = [\"x\"]\n  b = 1.0\n",
		`{{ hasKey (fromYaml "[") "Error" }}`:                              "true",
		`{{ .Files.Lines "a/b.txt" }} {{ (.Files.Glob "**").AsSecrets }}`:  "[one two] b.txt: b25lCnR3bwo=",
		`{{ .Files.Get "values.yaml" }}{{ .Files.Get "/etc/hostname" }}`:   "",
		`{{ keys .Values.m }} {{ values .Values.m }}`:                      "[a b] [[x] 1]",
		`{{ lookup "v1" "Secret" "" "" }}{{ getHostByName "kiln.test" }}`:  "map[]",
		`{{ randNumeric 12 }} {{ randBytes 3 | b64dec | len }}`:            "729461835072 3",
		`{{ now | date "15:04 MST" }}`:                                     "15:09 UTC",
		text.BOM + "a\r\n{{- if true }}\r\nb{{ end }}":                     "a\r\nb",
	} {
		if got := mustRender(t, mustLoad(t, chartOf(template, more))).Text; got != want {
			t.Errorf("%s gives %q, want %q", template, got, want)
		}
	}
}

func TestStubbedCertificateMatchesItsKey(t *testing.T) {
	pair := mustRender(t, mustLoad(t, chartOf(`{{ with genCA "a" 1 }}{{ .Cert }}{{ .Key }}{{ end }}`, nil))).Text
	if _, err := tls.X509KeyPair([]byte(pair), []byte(pair)); err != nil {
		t.Error(err)
	}
}

func TestFailures(t *testing.T) {
	const secret = "gl4ze"
	for _, test := range []struct {
		action, reason string
	}{
		{`{{ required .Values.p .Values.unset }}`, "a required value is not set"},
		{`{{ fail .Values.p }}`, "the chart calls fail"},
		{`{{ tpl "{{ fail .Values.p }}" . }}`, "the chart calls fail"},
		{`{{ tpl (print "{{ " .Values.p) . }}`, "the text given to tpl does not parse"},
		{`{{ tpl (print "{{ $.Values.a." .Values.p " }}") . }}`, "the text given to tpl cannot be evaluated"},
		{`{{ include .Values.p . }}`, "an included template is not defined"},
		{`{{ .Values.a.b }}`, "nil pointer evaluating interface {}.b"},
		{`{{ b64enc .Values }}`, "wrong type for value; expected string; got helm.table"},
		{`{{ mustFromJson .Values.p }}`, "error calling mustFromJson"},
		{`{{ regexFind (print "(" .Values.p) "" }}`, "error calling regexFind"},
		{`{{ eq .Values .Values }}`, "error calling eq"},
		{`{{ div 1 0 }}`, "error calling div"},
		{`{{ env "HOME" }}`, "it calls a function that Helm does not have"},
		{`{{ expandenv "$HOME" }}`, "it calls a function that Helm does not have"},
		{`{{ _print 1 }}`, "it calls a function that Helm does not have"},
	} {
		helpers := "{{ define \"inner\" }}\n" + test.action + "{{ end }}"
		c := mustLoad(t, chartOf(`a{{ include "inner" . }}`, Files{helpersFile: helpers}))
		r := c.Render(mainTemplate, Values{"p": secret})
		failure, ok := errors.AsType[*Failure](r.Err)
		if !ok || r.Text != "" {
			t.Fatalf("%s gives %q, %v", test.action, r.Text, r.Err)
		}
		if want := helpersFile + ":2: " + test.reason; r.Err.Error() != want {
			t.Errorf("%s gives %q, want %q", test.action, r.Err, want)
		}
		if failure.Span.Of(helpers) != test.action || len(failure.Callers) != 1 {
			t.Errorf("%s fails at %+v", test.action, failure.Origin)
		}
	}
}

func TestOneBrokenTemplateLeavesTheOthers(t *testing.T) {
	all := mustLoad(t, chartOf("a\n{{ if }}", Files{"templates/z.yaml": "z"})).RenderAll()
	if all[0].Err == nil || all[0].Err.Error() != mainTemplate+":2: the template does not parse: missing value for if" || all[1].Text != "z" {
		t.Errorf("got %v and %q", all[0].Err, all[1].Text)
	}
}

func TestChangesDoNotOutliveARender(t *testing.T) {
	const show = `{{ toJson .Values }} {{ toJson .Chart.Annotations }} {{ len .Files }}`
	more := Files{
		MetadataFile: plainChart + "annotations: {a: b}",
		DefaultsFile: "a: {k: {x: 1}}\nb: {k: {z: 2}}\nl: [{i: 1}]",
	}
	for _, change := range []string{
		`{{ set .Values.a.k "x" 2 }}{{ set (first .Values.l) "i" 2 }}{{ set .Values.given "g" 2 }}`,
		`{{ unset .Values.a "k" }}{{ fail "" }}`,
		`{{ merge (dict) .Values.a .Values.b }}`,
		`{{ $m := dict }}{{ mergeOverwrite (dict "a" $m "b" $m) .Values }}`,
		`{{ merge .Chart (dict "Annotations" (split "," "c")) }}`,
	} {
		more["templates/change.yaml"] = change
		c := mustLoad(t, chartOf(show, more))
		given := Values{"given": Values{"g": 1.0}}
		before := mustRender(t, c, given).Text
		c.Render("templates/change.yaml", given)
		c.RenderAll(given)
		if after := mustRender(t, c, given).Text; after != before {
			t.Errorf("%s turns %s into %s", change, before, after)
		}
	}
}

func TestRenderAllPassesChangesOn(t *testing.T) {
	c := mustLoad(t, chartOf(`{{ .Values.a }}`, Files{"templates/z.yaml": `{{ $_ := set .Values "a" 1 }}`}))
	if got := c.RenderAll()[0].Text; got != "1" {
		t.Errorf("got %q", got)
	}
}

func TestWith(t *testing.T) {
	c := mustLoad(t, chartOf(`{{ include "a" . }} {{ .Files.Get "f" }}`, Files{helpersFile: `{{ define "a" }}old{{ end }}`, "f": "old"}))
	mustRender(t, c)
	for file, test := range map[string]struct{ source, want string }{
		helpersFile:  {`{{ define "a" }}new{{ end }}`, "new old"},
		"f":          {"new", "old new"},
		mainTemplate: {"new", "new"},
	} {
		edited, err := c.With(file, test.source)
		if err != nil {
			t.Fatal(err)
		}
		if got := mustRender(t, edited).Text; got != test.want || edited.Source(file) != test.source {
			t.Errorf("an edit of %s gives %q", file, got)
		}
	}
	if got := mustRender(t, c).Text; got != "old old" {
		t.Errorf("the original gives %q", got)
	}
	for file, source := range map[string]string{mainTemplate: "{{", "unknown": ""} {
		if _, err := c.With(file, source); err == nil {
			t.Errorf("no error for %s", file)
		}
	}
}

func TestTreeIsUntouched(t *testing.T) {
	const body = `{{if .Values}}{{.Files.Get "a" | quote}}{{end}}`
	c := mustLoad(t, chartOf(`{{template "a" .}}`, Files{helpersFile: `{{define "a"}}` + body + `{{end}}`, DefaultsFile: "a: 1"}))
	mustRender(t, c)
	if tree, file := c.Tree("a"); tree.Root.String() != body || file != helpersFile {
		t.Errorf("got %s in %s", tree.Root, file)
	}
	if tree, _ := c.Tree(mainTemplate); tree.Root.String() != `{{template "a" .}}` {
		t.Errorf("got %s", tree.Root)
	}
	if tree, _ := c.Tree("unknown"); tree != nil {
		t.Errorf("got %s", tree.Root)
	}
}

func TestMissingFiles(t *testing.T) {
	const template = `{{ range 2 }}{{ $.Files.Get "a" }}{{ end }}{{ if .Files.Get "b" }}{{ end }}{{ .Files.Get "c" | default 1 }}` +
		`{{ .Files.Get "there" }}{{ .Files.Get (randAlpha 1) }}{{ .Files.Get "x.bak" | quote }}`
	c := mustLoad(t, chartOf(template, Files{"there": "", "x.bak": "", IgnoreFile: "*.bak"}))
	got := map[string]bool{}
	missing := mustRender(t, c).MissingFiles()
	for _, file := range missing {
		got[file.Name] = file.IsExpected
		if !strings.Contains(file.Origin.Span.Of(template), `"`+file.Name+`"`) {
			t.Errorf("%s is asked for at %+v", file.Name, file.Origin)
		}
	}
	if want := map[string]bool{"a": false, "b": true, "c": true, "x.bak": false}; !maps.Equal(got, want) || len(missing) != len(want) {
		t.Errorf("got %+v", missing)
	}
}

func TestRendersAreAlike(t *testing.T) {
	for _, name := range []string{"functions", "umbrella"} {
		first := mustLoad(t, testChart(t, name)).RenderAll()
		for range 10 {
			isSame := slices.EqualFunc(first, mustLoad(t, testChart(t, name)).RenderAll(), func(a, b *Rendered) bool {
				return a.Err == nil && a.Text == b.Text && reflect.DeepEqual(a.Gaps(), b.Gaps())
			})
			if !isSame {
				t.Fatalf("two renders of %s differ", name)
			}
		}
	}
}

func BenchmarkLoadAndRenderAll(b *testing.B) {
	for _, name := range []string{"functions", "umbrella"} {
		files := testChart(b, name)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustLoad(b, files).RenderAll()
			}
		})
	}
}

// The cost of one render must not follow the size of the values.
func BenchmarkRenderWithLargeValues(b *testing.B) {
	values := "auth: {password: a}\nbulk:\n" + strings.Repeat("- {name: a, labels: {b: c}}\n", 10_000)
	c := mustLoad(b, chartOf(`password: {{ .Values.auth.password | quote }}`, Files{DefaultsFile: values}))
	for b.Loop() {
		c.budget.steps = 0
		mustRender(b, c, Values{"auth": Values{"password": "b"}})
	}
}

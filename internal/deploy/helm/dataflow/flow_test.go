package dataflow

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const file = "templates/a.yaml"

type trees map[string]*parse.Tree

func (t trees) Tree(name string) (*parse.Tree, string) { return t[name], file }

func walkerOf(t *testing.T, source, defaults string) *Walker {
	t.Helper()
	tree, parsed := parse.New(file), trees{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", parsed); err != nil {
		t.Fatal(err)
	}
	var values Mapping
	if err := json.Unmarshal([]byte(defaults), &values); err != nil {
		t.Fatal(err)
	}
	return NewWalker(parsed, values)
}

func anyKey(Key) bool { return true }

func jsonOf(t *testing.T, settings Settings) string {
	t.Helper()
	encoded, err := json.Marshal(settings.Values())
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestFlows(t *testing.T) {
	const defaults = `{"list": ["a"], "map": {}, "wrong": [], "auth": {"password": ""}}`
	for source, want := range map[string]string{
		`{{ .Values.a.b | b64enc | quote }}`:                                            "a.b b64enc quote",
		`{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ end }}`:                         "a.b; c",
		`{{ $x := .Values.a }}{{ if .Values.on }}{{ $x = .Values.b }}{{ end }}{{ $x }}`: "b; a",
		`{{ $x := .Values.a }}{{ if 1 }}{{ $x := .Values.b }}{{ end }}{{ $x }}`:         "a",
		`{{ index .Values "a-b" "c" }}{{ get .Values.d "e" }}`:                          "a-b.c; d.e",
		`{{ dig "a" "b" "" .Values.c }}`:                                                "c.a.b",
		`{{ (.Values.a | default .Values.b).c }}`:                                       "a.c; b.c",
		`{{ range .Values.list }}{{ .value }}{{ end }}`:                                 "list[].value",
		`{{ range $i, $v := .Values.list }}{{ $v }}{{ end }}`:                           "list[]",
		`{{ range .Values.map }}{{ . }}{{ end }}`:                                       "map.*",
		`{{ range $name, $v := .Values.wrong }}{{ $v }}{{ end }}`:                       "wrong.*",
		`{{ range keys .Values.map | sortAlpha }}{{ get $.Values.map . }}{{ end }}`:     "map.*",
		`{{ range list .Values.a .Values.b }}{{ .c }}{{ end }}`:                         "a.c list; b.c list",
		`{{ $d := dict }}{{ $_ := set $d "k" .Values.a }}{{ toJson $d }}`:               "a toJson",
		`{{ .Values.a | sha256sum }}{{ if .Values.b }}{{ end }}`:                        "",

		`{{ define "h" }}{{ .v.b | quote }}{{ end }}{{ include "h" (dict "v" .Values.a) | indent 2 }}`: "a.b quote indent",
		`{{ define "x.h" }}{{ .Values.a }}{{ end }}{{ include (printf "%s.h" "x") . }}`:                "a",
		`{{ define "h" }}{{ .Values.a }}{{ template "h" . }}{{ end }}{{ template "h" . }}`:             "a",
		`{{ define "files/f" }}{{ .Values.a }}{{ end }}{{ tpl ($.Files.Get "files/f") . }}`:            "a",
		`{{ include "library" (dict "keys" (list "auth.password" "no.such") "context" $) }}`:           "auth.password include",
	} {
		var got []string
		for _, f := range walkerOf(t, source, defaults).Flows(file, anyKey) {
			words := []string{f.Key.String()}
			for _, s := range f.Steps {
				words = append(words, s.Function)
			}
			got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s gives %q, not %q", source, got, want)
		}
	}
}

func TestReach(t *testing.T) {
	const (
		defaults = `{"on": true, "off": false, "also": false, "name": "kiln", "none": "", "count": 0, "modes": ["a"], "map": {"a": 1}}`
		helpers  = `{{ define "is" }}{{ if .Values.off }}{{ true }}{{ end }}{{ end }}` +
			`{{ define "kind" }}{{ if .Values.on }}inner{{ else }}outer{{ end }}{{ end }}`
	)
	for condition, want := range map[string]string{
		`.Values.on`:                                          `{}`,
		`.Values.off`:                                         `{"off":true}`,
		`.Values.new.enabled`:                                 `{"new":{"enabled":true}}`,
		`not .Values.on`:                                      `{"on":false}`,
		`and .Values.off (empty .Values.name)`:                `{"name":"","off":true}`,
		`or .Values.off .Values.on`:                           `{}`,
		`not (or .Values.on .Values.map)`:                     `{"map":null,"on":false}`,
		`eq .Values.name "oven"`:                              `{"name":"oven"}`,
		`eq .Values.name "oven" "kiln"`:                       `{}`,
		`ne .Values.none ""`:                                  `{"none":"probe"}`,
		`ne (printf "%s" .Values.name) "kiln"`:                `{"name":""}`,
		`eq (toString .Values.off) "true"`:                    `{"off":true}`,
		`gt (int .Values.count) 0`:                            `{"count":1}`,
		`hasKey .Values.map "b"`:                              `{"map":{"b":"probe"}}`,
		`has "b" .Values.modes`:                               `{"modes":["b"]}`,
		`include "is" .`:                                      `{"off":true}`,
		`eq (include "is" .) "true"`:                          `{"off":true}`,
		`eq (include "kind" .) "outer"`:                       `{"on":false}`,
		`and (semverCompare ">1" "2") .Values.off`:            `{"off":true}`,
		`not .Values.off }}{{ if or .Values.off .Values.also`: `{"also":true}`,
		// The settings go into a command that is printed, and a default may be a secret.
		`eq .Values.none .Values.name`: `{}`,
	} {
		source := helpers + "{{ if " + condition + " }}{{ .Values.p }}" + strings.Repeat("{{ end }}", 1+strings.Count(condition, "{{ if"))
		w := walkerOf(t, source, defaults)
		if got := jsonOf(t, w.Reach(w.Flows(file, anyKey)[0], nil)); got != want {
			t.Errorf("%s gives %s, not %s", condition, got, want)
		}
	}
}

func TestMend(t *testing.T) {
	for source, want := range map[string]string{
		`«{{ required "x" .Values.a.b }}»`:                  `{"a":{"b":"probe"}}`,
		`{{ $x := .Values.a }}«{{ b64enc $x }}»`:            `{"a":"probe"}`,
		`{{ if not .Values.off }}«{{ fail "x" }}»{{ end }}`: `{"off":true}`,
		`«{{ index .Values "a.b" | b64enc }}»`:              `{"a.b":"probe"}`,
		`«{{ .Values.off | b64enc }}»`:                      `{}`,
	} {
		action := text.Span{Start: strings.Index(source, "«"), End: strings.Index(source, "»")}
		w := walkerOf(t, source, `{"off": false}`)
		w.Flows(file, anyKey)
		mended, changed := w.Mend(file, action, nil)
		if got := jsonOf(t, mended); got != want || changed != (want != `{}`) {
			t.Errorf("%s gives %s and %t, not %s", source, got, changed, want)
		}
	}
}

func TestSettingsShareOneItem(t *testing.T) {
	settings := Settings{}.With(Key{"env", Item, "name"}, "A").With(Key{"env", Item, "value"}, "b")
	if got := jsonOf(t, settings); got != `{"env":[{"name":"A","value":"b"}]}` {
		t.Error(got)
	}
}

func TestWorkIsBounded(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, `{{ define "h%d" }}{{ include "h%[2]d" (dict "a" .) }}{{ include "h%[2]d" (dict "a" .) }}{{ end }}`, i, i+1)
	}
	for name, source := range map[string]string{
		"helpers":   doubling.String() + `{{ include "h0" . }}`,
		"variables": `{{ $x := .Values.a }}` + strings.Repeat(`{{ if $x }}{{ $x = default $x.a $x.b }}{{ end }}`, 200) + `{{ $x }}`,
	} {
		w := walkerOf(t, source, `{}`)
		w.Flows(file, anyKey)
		if !w.Spent() || w.steps > maxSteps+len(source) {
			t.Errorf("%s: %d steps", name, w.steps)
		}
	}
}

func TestDictThatHoldsItself(t *testing.T) {
	w := walkerOf(t, `{{ $d := dict "a" .Values.a }}{{ $_ := set $d "b" $d }}{{ toJson $d }}`, `{}`)
	if flows := w.Flows(file, anyKey); len(flows) == 0 || !slices.Equal(flows[0].Key, Key{"a"}) {
		t.Errorf("%d flows", len(flows))
	}
}

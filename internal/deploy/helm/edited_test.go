package helm

import (
	"maps"
	"testing"
)

func TestAnEditRunsOnlyTheTemplatesThatItBearsOn(t *testing.T) {
	const bystander, reader, setter = "templates/a.yaml", "templates/b.yaml", "templates/z.yaml"
	files := chartOf(`{{ include "heat" . }}`, Files{
		helpersFile: `{{ define "heat" }}low{{ end }}`, DefaultsFile: "glaze: {}",
		bystander: `{{ $_ := set (dict) "a" 1 }}a`, reader: "{{ .Values.glaze.cone }}", setter: "",
	})
	var edited Edited
	last := map[string]*Rendered{}
	for _, step := range []struct {
		file, source string
		want, runs   string
	}{
		{setter, "", "a  low  ", "abmz"},
		{reader, "b{{ .Values.glaze.cone }}", "a b low  ", "b"},
		{helpersFile, `{{ define "heat" }}high{{ end }}`, "a b high  ", "m"},
		{setter, `{{ $_ := set .Values.glaze "cone" 6 }}`, "a b6 high  ", "abmz"},
		{bystander, "c", "c b6 high  ", "az"},
		{setter, "", "c b high  ", "abmz"},
		{DefaultsFile, "glaze: {cone: 9}", "c b9 high  ", "abmz"},
	} {
		files = maps.Clone(files)
		files[step.file] = step.source
		c, _, err := edited.Load(files)
		if err != nil {
			t.Fatal(err)
		}
		got, runs := "", ""
		for _, r := range c.RenderAll() {
			got += r.Text + " "
			if r != last[r.Template] {
				runs += r.Template[len(inTemplates):][:1]
			}
			last[r.Template] = r
		}
		if got != step.want || runs != step.runs {
			t.Errorf("%s as %q: %q by running %q, want %q by %q", step.file, step.source, got, runs, step.want, step.runs)
		}
	}
}

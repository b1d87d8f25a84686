package probe

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const (
	theTemplate = "templates/a.yaml"
	helpers     = "templates/_helpers.tpl"
	values      = "values.yaml"
)

func object(kind, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: kiln\n" + rest + "\n"
}

func data(entries string) string       { return object("Secret", "data:\n  "+entries) }
func stringData(entries string) string { return object("Secret", "stringData:\n  "+entries) }
func configMap(entries string) string  { return object("ConfigMap", "data:\n  "+entries) }

func container(fields string) string {
	return object("Pod", "spec:\n  containers:\n  - name: kiln\n    "+strings.ReplaceAll(fields, "\n", "\n    "))
}

func env(value string) string { return container("env:\n- name: SETTING\n  value: " + value) }

// filesOf makes a chart of one template, and of pairs of names and texts. « marks the action of a finding.
func filesOf(source string, more ...string) helm.Files {
	files := helm.Files{"Chart.yaml": "apiVersion: v2\nname: kiln\nversion: 0.1.0\n", values: "password: \"\"\n", theTemplate: source}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = pair[1]
	}
	return files
}

func load(t testing.TB, files helm.Files) *helm.Chart {
	t.Helper()
	files = maps.Clone(files)
	for name, source := range files {
		files[name] = strings.ReplaceAll(source, "«", "")
	}
	c, err := helm.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func check(t testing.TB, files helm.Files) *Result {
	t.Helper()
	c := load(t, files)
	result, err := Check(t.Context(), Request{Chart: c, Schema: &schema.Schema{}, Renderings: []*Rendering{{Rendered: c.RenderAll()}}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// only is the one finding of a chart, which has to be at the mark.
func only(t *testing.T, files helm.Files) Finding {
	t.Helper()
	result := check(t, files)
	if len(result.Findings) != 1 {
		t.Fatalf("not one finding: %+v", result)
	}
	found := result.Findings[0]
	if at := strings.Index(files[found.File], "«"); at != found.Span.Start {
		t.Errorf("the finding is at %d of %s, and the mark at %d", found.Span.Start, found.File, at)
	}
	return found
}

// fixed is a chart with the edits of its findings.
func fixed(t *testing.T, files helm.Files, findings ...Finding) helm.Files {
	t.Helper()
	c, after := load(t, files), maps.Clone(files)
	edits := map[string][]text.Edit{}
	for _, found := range findings {
		if found.Edit == nil {
			t.Fatalf("no edit for %s", found.Key)
		}
		edits[found.File] = append(edits[found.File], *found.Edit)
	}
	for file, own := range edits {
		after[file] = text.Apply(c.Source(file), own)
	}
	return after
}

func expectQuiet(t *testing.T, files helm.Files) *Result {
	t.Helper()
	result := check(t, files)
	for _, found := range result.Findings {
		t.Errorf("%s %s", found.Key, message(found))
	}
	return result
}

func message(f Finding) string {
	return f.Words.Fill(f.Case.Headline + ": " + f.Case.Consequence + "; " + f.Case.Remedy)
}

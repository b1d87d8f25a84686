package helm

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func TestParseValues(t *testing.T) {
	for source, want := range map[string]Values{
		"":                              {},
		"# only a comment":              {},
		"a: 1\nb: on\nc: ~":             {"a": 1.0, "b": true, "c": nil},
		"a: {b: 1}\n---\na: {c: 2}":     {"a": Values{"b": 1.0, "c": 2.0}},
		"a: &x [1]\nb: *x":              {"a": []datum{1.0}, "b": []datum{1.0}},
		text.BOM + "a: |\r\n  x\r\n  z": {"a": "x\nz\n"},
	} {
		if got := mustParse(t, source); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v", source, got)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for want, more := range map[string]Files{
		"Chart.yaml has no valid name":                                          {MetadataFile: "version: 1.0.0"},
		"values.yaml:2: it is not valid YAML":                                   {DefaultsFile: "a: 1\nb: gl4ze: x"},
		"values.yaml:4: it is not valid YAML":                                   {DefaultsFile: "a: 1\n---\na: 1\nb: gl4ze: x"},
		"values.yaml:1: it is not the YAML mapping that Helm expects":           {DefaultsFile: "a: *gl4ze"},
		"charts/a.tgz: not a chart archive":                                     {"charts/a.tgz": "version 1"},
		".helmignore has a pattern that Helm rejects":                           {IgnoreFile: "**/a"},
		"templates/_helpers.tpl:1: the template does not parse: unexpected EOF": {helpersFile: `{{ define "gl4ze" }}`},
	} {
		if _, err := Load(chartOf("", more)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHelmignore(t *testing.T) {
	files := chartOf(`{{ range $name, $_ := .Files }}{{ $name }} {{ end }}`, Files{
		IgnoreFile: "# a\r\n*.bak\r\n/top\r\ndrafts/\r\nx/*.txt\r\n.helmignore",
		"a":        "", "x/a.bak": "", "top": "", "x/top": "", "x/drafts/a": "", "drafts": "", "x/a.txt": "", "y/x/a.txt": "",
		"templates/.swap": "{{",
	})
	c := mustLoad(t, files)
	if got := mustRender(t, c).Text; got != "a drafts x/top y/x/a.txt " || len(c.Templates()) != 1 {
		t.Errorf("got %q and %q", got, c.Templates())
	}
}

func TestValues(t *testing.T) {
	c := mustLoad(t, chartOf("", Files{DefaultsFile: "a: {b: 1, c: 2, d: null}\ne: [1]\nf: 1"}))
	got := c.Values(mustParse(t, "a: {b: 3, c: null}\ne: [2]"), mustParse(t, "a: {b: 4, g: null}\nf: null"))
	if want := mustParse(t, "a: {b: 4, g: null}\ne: [2]"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if want := mustParse(t, "a: {b: 1, c: 2}\ne: [1]\nf: 1"); !reflect.DeepEqual(c.Values(), want) {
		t.Errorf("the defaults have become %v", c.Values())
	}
}

func TestSubchartValues(t *testing.T) {
	values := mustLoad(t, testChart(t, "umbrella")).Values()
	for path, want := range map[string]datum{
		"store.service.port": 6000.0, "cache.service.port": 5000.0, "store.unused": nil,
		"store.index.global.image.registry": "top", "store.index.global.image.tag": "old", "global.image.tag": nil,
		"fromStore.answer": 42.0, "imported.service.name": "store", "imported.service.port": 1.0,
	} {
		if got, _ := valueAt(values, strings.Split(path, ".")); got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func TestConditionsAndTags(t *testing.T) {
	const (
		cache      = "charts/cache/templates/store.yaml"
		cacheIndex = "charts/cache/charts/index/templates/index.yaml"
		store      = "charts/store/templates/store.yaml"
		storeIndex = "charts/store/charts/index/templates/index.yaml"
	)
	c := mustLoad(t, testChart(t, "umbrella"))
	if want := []string{cacheIndex, cache, storeIndex, store, "templates/client.yaml", "templates/top.yaml"}; !slices.Equal(c.Templates(), want) {
		t.Errorf("the templates are %q", c.Templates())
	}
	for given, want := range map[string][]string{
		"":                                 {cache, storeIndex, store},
		"store: {enabled: false}":          {cache},
		"store: {unset: false}":            {cache},
		"tags: {extras: false}":            {storeIndex, store},
		"cache: {index: {enabled: true}}":  {cacheIndex, cache, storeIndex, store},
		"store: {index: {enabled: false}}": {cache, store},
	} {
		var got []string
		for _, r := range c.RenderAll(mustParse(t, given)) {
			if c.IsVendored(r.Template) {
				got = append(got, r.Template)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q renders %q", given, got)
		}
	}
	if r := c.Render(cacheIndex); r.Text != "" || r.Err != nil {
		t.Errorf("a subchart that is off gives %q, %v", r.Text, r.Err)
	}
	if err := c.Render(store, Values{"store": "text"}).Err; err == nil {
		t.Error("no error for a section that is no mapping")
	}
}

func TestAnArchiveRendersAsItsFolder(t *testing.T) {
	const folder, template = "charts/store/", "charts/cache/templates/store.yaml"
	files := testChart(t, "umbrella")
	want := mustLoad(t, files).Render(template).Text
	store := Files{}
	maps.DeleteFunc(files, func(name, content string) bool {
		below, isInside := strings.CutPrefix(name, folder)
		if isInside {
			store[below] = content
		}
		return isInside
	})
	files["charts/store-2.1.0.tgz"] = packed(t, store)
	c := mustLoad(t, files)
	r := c.Render(template)
	file := r.Origin(0).File
	if r.Text != want || file != "charts/store-2.1.0.tgz/templates/store.yaml" || c.Source(file) != store["templates/store.yaml"] {
		t.Errorf("got %q from %s", r.Text, file)
	}
}

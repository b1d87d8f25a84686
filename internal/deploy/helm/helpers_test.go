package helm

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	mainTemplate = "templates/main.yaml"
	helpersFile  = "templates/_helpers.tpl"
	plainChart   = "apiVersion: v2\nname: kiln\nversion: 0.1.0\n"
	// lackingChart declares a dependency that no test provides.
	lackingChart = plainChart + "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]\n"
)

// chartOf is a chart with one template, and more files or other ones.
func chartOf(template string, more Files) Files {
	files := Files{MetadataFile: plainChart, mainTemplate: template}
	maps.Copy(files, more)
	return files
}

func mustLoad(t testing.TB, files Files) *Chart {
	t.Helper()
	c, err := Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustRender(t testing.TB, c *Chart, overrides ...Values) *Rendered {
	t.Helper()
	r := c.Render(mainTemplate, overrides...)
	if r.Err != nil {
		t.Fatal(r.Err)
	}
	return r
}

func mustParse(t testing.TB, source string) Values {
	t.Helper()
	values, err := ParseValues("values.yaml", source)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// testChart reads one of the charts that the end-to-end tests compare with helm.
func testChart(t testing.TB, name string) Files {
	t.Helper()
	files := Files{}
	root := os.DirFS("../../../testdata/charts/render/" + name)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, name)
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func packed(t testing.TB, files Files) string {
	t.Helper()
	var archive strings.Builder
	zipped, err := gzip.NewWriterLevel(&archive, gzip.BestSpeed)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err = errors.Join(err, entries.WriteHeader(&tar.Header{Name: "packed/" + name, Size: int64(len(files[name]))}))
		_, writeErr := entries.Write([]byte(files[name]))
		err = errors.Join(err, writeErr)
	}
	err = errors.Join(err, entries.Close(), zipped.Close())
	if err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

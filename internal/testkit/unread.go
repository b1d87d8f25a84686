package testkit

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// UnreadMark ends a line of values that no template reads.
const UnreadMark = " # unread"

// UnreadCharts reads the charts of testdata/charts/unread.txtar, by their names. root is the project's folder.
func UnreadCharts(t testing.TB, root string) map[string]Files {
	t.Helper()
	archive, err := txtar.ParseFile(root + "/testdata/charts/unread.txtar")
	if err != nil {
		t.Fatal(err)
	}
	charts := map[string]Files{}
	for _, file := range archive.Files {
		chart, name, _ := strings.Cut(file.Name, "/")
		if charts[chart] == nil {
			charts[chart] = Files{"Chart.yaml": ChartMetadata}
		}
		charts[chart][name] = string(file.Data)
	}
	return charts
}

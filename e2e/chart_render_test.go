//go:build e2e

package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// chartsVariable names a folder of real charts to compare with helm.
const chartsVariable = "MANIFEST_GUARD_CHARTS"

func TestRendererEqualsHelm(t *testing.T) {
	tally := compareCharts(t, filepath.Join(projectRoot, "testdata", "charts", "render"))
	if tally.refused > 0 || tally.whole.equal == 0 || tally.whole.doubted == 0 {
		t.Errorf("helm must render each test chart, and they must have both kinds of file: %+v", tally)
	}
}

func TestRendererEqualsHelmWithArchives(t *testing.T) {
	s := newShell(t)
	s.must("cp", "-r", filepath.Join(projectRoot, "testdata", "charts", "render", "umbrella"), ".")
	subcharts := s.in("umbrella/charts")
	for _, name := range []string{"store", "toolbox"} {
		subcharts.must("helm", "package", name)
		subcharts.must("rm", "-r", name)
	}
	if tally := compareCharts(t, s.dir); tally.refused > 0 || tally.whole.equal == 0 {
		t.Errorf("helm must render the chart: %+v", tally)
	}
}

func TestRendererEqualsHelmWithCRLFAndBOM(t *testing.T) {
	s := newShell(t)
	for name, content := range readChart(t, filepath.Join(projectRoot, "testdata", "charts", "render", "functions")) {
		s.write(name, text.BOM+strings.ReplaceAll(content, "\n", "\r\n"))
	}
	if tally := compareCharts(t, s.dir); tally.refused > 0 || tally.whole.equal == 0 {
		t.Errorf("helm must render the chart: %+v", tally)
	}
}

func TestRendererEqualsHelmOnRealCharts(t *testing.T) {
	root := os.Getenv(chartsVariable)
	if root == "" {
		t.Skipf("set %s to a folder of charts", chartsVariable)
	}
	t.Logf("%+v", compareCharts(t, root))
}

// chartTally counts runs of helm, and the files of the runs that it did not refuse.
type chartTally struct {
	charts, runs, refused int
	// bare is for renders without the chart's subcharts, against helm's with them.
	whole, bare fileTally
}

// fileTally counts the files for which either side has output.
type fileTally struct {
	// equal files have no doubt. doubted ones match outside their gaps, and wholly doubted ones are not compared.
	equal, doubted, whollyDoubted, failed, wrong int
}

// compareCharts renders each chart under root with its defaults, and with each values file in its ci folder.
func compareCharts(t *testing.T, root string) chartTally {
	var tally chartTally
	err := filepath.WalkDir(root, func(dir string, _ fs.DirEntry, err error) error {
		if _, missing := os.Stat(filepath.Join(dir, "Chart.yaml")); missing != nil {
			return err
		}
		tally.charts++
		files := readChart(t, dir)
		valuesFiles, _ := filepath.Glob(filepath.Join(dir, "ci", "*.yaml"))
		for _, valuesFile := range append([]string{os.DevNull}, valuesFiles...) {
			tally.compare(t, dir, files, valuesFile)
		}
		return fs.SkipDir
	})
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

func readChart(t *testing.T, dir string) helm.Files {
	files := helm.Files{}
	s := shell{t: t, dir: dir}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = s.read(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (tally *chartTally) compare(t *testing.T, dir string, files helm.Files, valuesFile string) {
	tally.runs++
	s := shell{t: t}
	byHelm := s.run("helm", "template", dir, "--values", valuesFile, "--skip-schema-validation")
	if byHelm.status != 0 {
		tally.refused++
		t.Logf("helm refuses %s with %s: %.200s", dir, valuesFile, byHelm.stderr)
		return
	}
	values, err := helm.ParseValues("values.yaml", s.read(valuesFile))
	if err != nil {
		t.Fatalf("%s: %v", valuesFile, err)
	}
	label := dir + " with " + filepath.Base(valuesFile)
	want := documentsBySource(byHelm.stdout)
	for _, r := range renderChart(t, label, files, values) {
		if r.Err != nil {
			t.Errorf("%s: %v", label, r.Err)
		}
		tally.whole.add(t, label, r, want[r.Template])
		delete(want, r.Template)
	}
	for name := range want {
		t.Errorf("%s: only helm renders %s", label, name)
	}
	bare := maps.Clone(files)
	maps.DeleteFunc(bare, func(name, _ string) bool { return strings.HasPrefix(name, "charts/") })
	if len(bare) < len(files) {
		want = documentsBySource(byHelm.stdout)
		for _, r := range renderChart(t, label, bare, values) {
			tally.bare.add(t, label+" and no subcharts", r, want[r.Template])
		}
	}
}

func renderChart(t *testing.T, label string, files helm.Files, values helm.Values) []*helm.Rendered {
	loaded, err := helm.Load(files)
	if err != nil {
		t.Errorf("%s: %v", label, err)
		return nil
	}
	return loaded.RenderAll(values)
}

func (tally *fileTally) add(t *testing.T, label string, r *helm.Rendered, want []string) {
	got, gaps := documentsOf(r.Text), r.Gaps()
	stray := strayText(r, strings.Join(want, "\n"))
	switch {
	case len(got)+len(want) == 0:
	case r.Err != nil:
		tally.failed++
		t.Logf("%s: %v", label, r.Err)
	case r.IsAllGap():
		tally.whollyDoubted++
	case len(gaps) == 0 && slices.Equal(got, want):
		tally.equal++
	case len(gaps) > 0 && stray == "":
		tally.doubted++
	default:
		tally.wrong++
		t.Errorf("%s: %s differs outside its gaps, in:\n%.3000s\nhelm gives:\n%.3000s", label, r.Template, stray, strings.Join(want, "\n---\n"))
	}
}

// strayText is the first stretch between gaps that helm's text lacks.
func strayText(r *helm.Rendered, want string) string {
	from := 0
	for _, doubt := range append(r.Gaps(), text.Span{Start: len(r.Text), End: len(r.Text)}) {
		for _, stretch := range documentsOf(r.Text[from:doubt.Start]) {
			if !strings.Contains(want, stretch) {
				return stretch
			}
		}
		from = doubt.End
	}
	return ""
}

var (
	documentMark = regexp.MustCompile(`(?m)^---`)
	sourceMark   = regexp.MustCompile(`(?m)^---\n# Source: [^/\n]+/(.*)\n`)
)

// documentsOf cuts and trims as helm does before it prints. It sorts, since helm reorders documents by kind.
func documentsOf(rendered string) []string {
	var documents []string
	for _, document := range documentMark.Split(rendered, -1) {
		document = strings.TrimSpace(document)
		if document != "" {
			documents = append(documents, document)
		}
	}
	slices.Sort(documents)
	return documents
}

func documentsBySource(output string) map[string][]string {
	bySource := map[string][]string{}
	documents := sourceMark.Split(output, -1)[1:]
	for i, mark := range sourceMark.FindAllStringSubmatch(output, -1) {
		bySource[mark[1]] = append(bySource[mark[1]], documentsOf(documents[i])...)
		slices.Sort(bySource[mark[1]])
	}
	return bySource
}

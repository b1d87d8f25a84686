package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// appOfApps is a chart that prints an Application for each entry of its values, with the source from line 9 of its template on.
func appOfApps(source, values string) testkit.Files {
	const head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {{ $name }}\nspec:\n  source:\n"
	const url = "    repoURL: https://git.test/pottery/deploy\n"
	const tail = "  project: default\n  destination: {name: here}\n"
	return testkit.Files{
		"root.yaml":                    strings.ReplaceAll(head, "{{ $name }}", "root") + url + "    path: root\n" + tail,
		"root/Chart.yaml":              testkit.ChartMetadata,
		"root/values.yaml":             values,
		"root/templates/apps.yaml":     "{{- range $name, $app := .Values.apps }}\n---\n" + head + "    " + source + "\n" + url + tail + "{{- end }}\n",
		"apps/kiln/kustomization.yaml": "resources: [m.yaml]\n",
		"apps/kiln/m.yaml":             configMap("kiln", "a: b"),
		"apps/oven/Chart.yaml":         testkit.ChartMetadata,
		"apps/oven/values.yaml":        "heat: low\n",
		"apps/oven/templates/m.yaml":   configMap("oven", "heat: {{ required \"heat\" .Values.heat }}"),
	}
}

// placesOf lists the findings of a run as RULE FILE:LINE, each with its first related file.
func placesOf(t *testing.T, args string) (places []string) {
	t.Helper()
	var out strings.Builder
	Main(strings.Fields("--format json "+args), nil, &out, io.Discard)
	var report struct {
		Findings []struct {
			Rule, File string
			Line       int
			Related    []struct{ File string }
		}
	}
	if err := json.Unmarshal([]byte(out.String()), &report); err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		isRelated := slices.ContainsFunc(f.Related, func(r struct{ File string }) bool { return r.File == "root/templates/apps.yaml" })
		if f.File == "root/values.yaml" && !isRelated {
			t.Errorf("%+v does not name the template", f)
		}
		places = append(places, fmt.Sprintf("%s %s:%d", f.Rule, f.File, f.Line))
	}
	return places
}

func TestAFaultOfADeclaredUnitIsAtItsValue(t *testing.T) {
	const patched = "path: apps/kiln\n    kustomize:\n      patches:\n      - patch: '- {op: add, path: /data/c, value: d}'\n        target:\n          name: {{ $app.target }}"
	for name, c := range map[string]struct {
		source, good, bad string
		want              []string
	}{
		"two paths": {
			"path: {{ $app.path }}", "apps:\n  a: {path: apps/kiln}\n", "apps:\n  a: {path: apps/kiln}\n  b: {path: apps/klin}\n  c: {path: apps/gone}\n",
			[]string{"build-error root/values.yaml:3", "build-error root/values.yaml:4"},
		},
		"a part of a path": {
			"path: {{ $.Values.top }}/{{ $app.dir }}", "top: apps\napps:\n  a: {dir: kiln}\n", "top: apps\napps:\n  a: {dir: klin}\n",
			[]string{"build-error root/values.yaml:3"},
		},
		"a key": {"path: apps/{{ $name }}", "apps:\n  kiln: {}\n", "apps:\n  kiln: {}\n  klin: {}\n", []string{"build-error root/values.yaml:3"}},
		"a values file in a list": {
			"path: apps/oven\n    helm: {{ toJson $app }}", "apps:\n  a:\n    valueFiles:\n    - values.yaml\n", "apps:\n  a:\n    valueFiles:\n    - values.yaml\n    - prod.yaml\n",
			[]string{"build-error root/values.yaml:5"},
		},
		"a chart that fails": {
			"path: apps/oven\n    helm:\n      values: |\n        heat: {{ $app.heat | quote }}", "apps:\n  a: {heat: high}\n", "apps:\n  a: {heat: high}\n  b: {heat: ''}\n",
			[]string{"build-error root/values.yaml:3"},
		},
		"a target that only another application finds": {
			patched, "apps:\n  a: {target: kiln}\n", "apps:\n  a: {target: kiln}\n  b: {target: klin}\n", []string{"patch-unused root/values.yaml:3"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := committed(t, appOfApps(c.source, c.good))
			if got := placesOf(t, ""); got != nil {
				t.Fatalf("the good values have %q", got)
			}
			testkit.Write(t, dir, appOfApps(c.source, c.bad))
			testkit.Git(t, dir, "add", ".")
			for _, mode := range []string{"", "root/values.yaml", "--staged", "--staged --only-new", "--as-walk --deleted root/values.yaml"} {
				if got := placesOf(t, mode); !slices.Equal(got, c.want) {
					t.Errorf("%q finds %q, not %q", mode, got, c.want)
				}
			}
			testkit.Git(t, dir, "commit", "--quiet", "--message=bad")
			testkit.Write(t, dir, appOfApps(c.source, "# moved down\n"+c.bad))
			if got := placesOf(t, "--since HEAD --only-new"); got != nil {
				t.Errorf("%q is taken for new", got)
			}
		})
	}
}

func committed(t *testing.T, files testkit.Files) (dir string) {
	dir = t.TempDir()
	t.Chdir(dir)
	testkit.Write(t, dir, files)
	testkit.Git(t, dir, "init", "--quiet")
	testkit.Git(t, dir, "remote", "add", "origin", "https://git.test/pottery/deploy")
	testkit.Git(t, dir, "add", ".")
	testkit.Git(t, dir, "commit", "--quiet", "--message=first")
	return dir
}

func TestAChangeElsewhereIsReportedAtTheValue(t *testing.T) {
	dir := committed(t, appOfApps("path: {{ $app.path }}", "apps:\n  a: {path: apps/kiln}\n  b: {path: apps/oven}\n"))
	for change, want := range map[string]string{"apps/kiln": "build-error root/values.yaml:2", "apps/oven/values.yaml": "build-error root/values.yaml:3"} {
		testkit.Git(t, dir, "rm", "--quiet", "-r", change)
		if got := placesOf(t, "--staged"); !slices.Equal(got, []string{want}) {
			t.Errorf("without %s it finds %q", change, got)
		}
		testkit.Git(t, dir, "reset", "--quiet", "--hard")
	}
}

func TestATypoInTheTemplateStaysThere(t *testing.T) {
	committed(t, appOfApps("path: aps/{{ $name }}", "apps:\n  kiln: {}\n"))
	if got := placesOf(t, ""); !slices.Equal(got, []string{"build-error root/templates/apps.yaml:9"}) {
		t.Error(got)
	}
}

func TestAFaultOfAPrintedSyncOrSetIsAtItsValue(t *testing.T) {
	const set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\nspec:\n" +
		"  generators:\n  - list:\n      elements: {{- toYaml .Values.elements | nindent 6 }}\n" +
		"  template:\n    metadata: {name: '{{ `{{dir}}` }}'}\n    spec:\n      project: default\n      destination: {name: here}\n" +
		"      source: {repoURL: 'https://git.test/pottery/deploy', path: 'apps/{{ `{{dir}}` }}'}\n"
	files := appOfApps("", "kiln: ./apps/kiln\noven: ./apps/gone\nelements:\n- dir: kiln\n- dir: klin\n")
	files["root/templates/apps.yaml"] = testkit.Sync("kiln", "path: {{ .Values.kiln }}") + "---\n" + testkit.Sync("oven", "path: {{ .Values.oven }}") + "---\n" + set
	committed(t, files)
	if got := placesOf(t, ""); !slices.Equal(got, []string{"build-error root/values.yaml:2", "build-error root/values.yaml:5"}) {
		t.Error(got)
	}
}

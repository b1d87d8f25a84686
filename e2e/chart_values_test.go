//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestHelmRendersTheSameWithoutAnUnreadValue(t *testing.T) {
	for name, files := range testkit.UnreadCharts(t, projectRoot) {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			testkit.Write(t, s.dir, files)
			render := func() string { return s.must("helm", "template", ".", "--values", "ci/a-values.yaml") }
			before, marked := render(), 0
			for file, source := range files {
				lines := slices.Collect(strings.Lines(source))
				for i, line := range lines {
					if !strings.Contains(line, testkit.UnreadMark) {
						continue
					}
					marked++
					s.write(file, strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""))
					if render() != before {
						t.Errorf("helm reads %s", line)
					}
					s.write(file, source)
				}
			}
			if report := s.run(program).stdout; strings.Count(report, "warning[value-unread]") != marked {
				t.Errorf("%d are unread:\n%s", marked, report)
			}
		})
	}
}

// The template fails unless it gets the wanted values, so a build-error says that the two have merged them otherwise.
func TestHelmfileAgrees(t *testing.T) {
	const wanted = `{"j":2,"k":"inline","list":[1,"b"],"n":"1.10","port":"80","users":[{"name":"b"}]}`
	const release = "- name: shop\n  namespace: web\n  chart: ./chart\n  values: ['envs/a*.yaml', envs/b.yaml, {k: inline, users: [{name: a}]}]\n" +
		"  set: [{name: n, value: 1.10}, {name: list, values: [1, b]}, {name: 'users[0].name', value: b}]\n  setString: [{name: port, value: 80}]\n"
	sound := testkit.Files{
		"chart/Chart.yaml":       testkit.ChartMetadata,
		"chart/templates/a.yaml": "{{ if ne (print .Release.Name .Release.Namespace (toJson .Values)) `shopweb" + wanted + "` }}{{ fail (toJson .Values) }}{{ end }}",
		"envs/a.yaml":            "{j: 1, k: 1}", "envs/b.yaml": "j: 2",
		"helmfile.yaml": "bases: [common/base.yaml]", "common/base.yaml": "releases:\n" + release,
	}
	for name, c := range map[string]struct {
		old, now string
		fails    bool
	}{
		"as it is":            {"", "", false},
		"another value":       {"value: 1.10", "value: 1.1", true},
		"a missing chart":     {"./chart", "./charts/shop", true},
		"missing values":      {"values: ['envs", "values: [gone.yaml, 'envs", true},
		"values that may be":  {"values: ['envs", "missingFileHandler: Warn\n  values: [gone.yaml, 'envs", false},
		"a glob of several":   {"a*.yaml", "*.yaml", true},
		"a missing parameter": {"{name: n, value: 1.10}", "{name: n, file: gone.txt}", true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t).with("HELMFILE_UPGRADE_NOTICE_DISABLED=1", "HOME="+t.TempDir())
			testkit.Write(t, s.dir, sound)
			s.write("common/base.yaml", "releases:\n"+strings.Replace(release, c.old, c.now, 1))
			theirs, ours := s.run("helmfile", "template", "--skip-deps"), s.run(program)
			if (theirs.status != 0) != c.fails || strings.Contains(ours.stdout, "error[build-error]") != c.fails {
				t.Errorf("helmfile: %s\nmanifest-guard: %s", theirs.stderr, ours.stdout)
			}
		})
	}
}

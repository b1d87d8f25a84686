package helmfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

const potters = "repositories: [{name: potters, url: 'https://charts.kiln.test'}]\n"

// outcome has a line for each object, remote chart, fault and gap.
func outcome(files testkit.Files) (lines []string) {
	all := testkit.Files{
		"c/Chart.yaml":       testkit.ChartMetadata,
		"c/templates/a.yaml": "kind: A\nmetadata: {name: {{ .Release.Name }}}\nv: {{ toJson .Values | squote }}\n",
	}
	maps.Copy(all, files)
	r := deploy.Open(repo.Texts(all), &deploy.Cache{})
	r.Add(Units(r)...)
	for _, b := range r.Builds {
		out := b.Output()
		for _, o := range out.Objects {
			lines = append(lines, o.Name()+" "+o.Root.Get("v").Value)
		}
		if b.Release != nil && b.Release.Remote != nil {
			lines = append(lines, fmt.Sprint(*b.Release.Remote))
		}
		for _, fault := range out.Faults {
			lines = append(lines, "fault: "+fault.Problem)
		}
		for _, gap := range slices.Concat(b.Gaps, out.Gaps) {
			lines = append(lines, "gap: "+gap.Path)
		}
	}
	return lines
}

func TestUnits(t *testing.T) {
	one := func(release string) testkit.Files {
		return testkit.Files{"helmfile.yaml": potters + "releases:\n- " + release + "\n"}
	}
	with := func(files testkit.Files, more ...string) testkit.Files {
		for pair := range slices.Chunk(more, 2) {
			files[pair[0]] = pair[1]
		}
		return files
	}
	for name, c := range map[string]struct {
		files testkit.Files
		want  string
	}{
		"layers in order": {
			with(one("{name: a, chart: ./c, set: [{name: n, value: 1.10}, {name: m, values: [1, b]}], secrets: [s.yaml], values: ['v1*.yaml', v2.yaml, {k: inline, s: 0}]}"),
				"v1.yaml", "{j: 1, k: 1}", "v2.yaml", "j: 2", "s.yaml", "s: 1"),
			`a {"j":2,"k":"inline","m":[1,"b"],"n":"1.10","s":1}`,
		},
		"a base's paths start at the helmfile": {
			testkit.Files{"helmfile.yaml": "bases: [sub/base.yaml]", "sub/base.yaml": potters + "releases: [{name: a, chart: c, values: [v.yaml]}]", "v.yaml": "at: top"},
			`a {"at":"top"}`,
		},
		"a child's start at its own folder": {
			testkit.Files{"helmfile.yaml": "helmfiles: [{path: 'sub/*.yaml'}]", "sub/a.yaml": "releases: [{name: a, chart: ../c}]"}, "a {}",
		},
		"a cycle":             {testkit.Files{"helmfile.yaml": "helmfiles: [helmfile.yaml]\nbases: [helmfile.yaml]"}, ""},
		"a chart repository":  {one("{name: a, chart: potters/kiln, version: 1.10}"), "{https://charts.kiln.test kiln 1.10}"},
		"a registry":          {one("{name: a, chart: 'oci://kiln.test/charts/kiln:1.0.0'}"), "{oci://kiln.test/charts kiln 1.0.0}"},
		"an undeclared alias": {one("{name: a, chart: poters/kiln}"), "{ kiln }\nfault: no helmfile declares the repository poters"},
		"a sibling's alias": {
			testkit.Files{"helmfile.d/0.yaml": potters, "helmfile.d/1.yaml": "releases: [{name: a, chart: potters/kiln}]"}, "{https://charts.kiln.test kiln }",
		},
		"a missing chart":       {one("{name: a, chart: ./d}"), "fault: the chart d does not exist"},
		"a chart at home":       {one("{name: a, chart: /Users/potter/charts/kiln}"), "fault: the chart is in a user's home folder"},
		"missing values":        {one("{name: a, chart: ./c, values: [v.yaml]}"), "a {}\nfault: the values file v.yaml does not exist"},
		"values that may be":    {one("{name: a, chart: ./c, values: [v.yaml], missingFileHandler: Warn}"), "a {}"},
		"values out of git":     {with(one("{name: a, chart: ./c, secrets: [s/v.yaml]}"), ".gitignore", "s"), "a {}\ngap: helmfile.yaml"},
		"templated values":      {with(one("{name: a, chart: ./c, values: [v.yaml.gotmpl]}"), "v.yaml.gotmpl", "a: {{ .b }}"), "a {}\ngap: v.yaml.gotmpl"},
		"not installed":         {one("{name: a, chart: ./d, installed: false}"), ""},
		"a template":            {one("name: a\n  chart: ./c\n  version: {{ .Values.v }}"), "gap: helmfile.yaml"},
		"a path in a template":  {one("name: {{ .Values.a }}\n  chart: ./d"), "fault: the chart d does not exist\ngap: helmfile.yaml"},
		"the same in a branch":  {one("name: a\n  {{ if .Values.a }}\n  chart: ./d\n  {{ end }}"), "gap: helmfile.yaml"},
		"another name":          {testkit.Files{"prod.yaml": potters + "releases: [{name: a, chart: ./c}]"}, "a {}"},
		"another tool's file":   {testkit.Files{"prod.yaml": potters + "project: a\nreleases: [{name: a, chart: ./d}]"}, ""},
		"helmfiles as releases": {one("path: a.yaml"), "fault: a release has no chart"},
	} {
		if got := strings.Join(outcome(c.files), "\n"); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

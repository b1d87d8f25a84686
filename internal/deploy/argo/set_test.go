package argo

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

const (
	goTemplate = "goTemplate: true"
	strict     = "goTemplate: true\ngoTemplateOptions: [missingkey=error]"
	twoStages  = "list: {elements: [{stage: test}, {stage: prod}]}"
)

var clusters = testkit.Files{
	"clusters/east/config.json": `{"region": {"name": "east", "zones": [1, 2]}}`, "clusters/west_1/config.json": "- region: {name: a}\n- region: {name: b}\n",
	"clusters/.hidden/notes": "", "clusters/old/notes": "",
}

// applicationSet has its generator on line 6 and its source on line 9.
func applicationSet(generator, source, more string) testkit.Files {
	files := maps.Clone(clusters)
	files[appFile] = manifest("ApplicationSet", "generators:\n- {"+generator+"}\ntemplate:\n  spec:\n    source: {"+ours+", "+source+"}\n"+more)
	return files
}

func TestParameters(t *testing.T) {
	const (
		folders = "git: {" + ours + ", directories: [{path: 'clusters/*'}, {path: clusters/old, exclude: true}]"
		files   = "git: {" + ours + ", files: [{path: 'clusters/**/config.json'}]"
	)
	for _, c := range []struct{ generator, more, template, want string }{
		{twoStages, "", "{{stage}}-{{ stage }}-{{other}}", "test-test-{{other}} prod-prod-{{other}}"},
		{twoStages, goTemplate, "{{ .stage | upper }}{{ dig `a` `-` . }}", "TEST- PROD-"},
		{twoStages + ", selector: {matchLabels: {stage: prod}}", "", "{{stage}}", "prod"},
		{twoStages + ", selector: {matchExpressions: [{key: stage, operator: NotIn, values: [prod]}]}", "", "{{stage}}", "test"},
		{"list: {elements: [{values: {a: b}}]}", "", "{{values.a}}", "b"},
		{"list: {elements: [{a: Feat/A_b.c}]}", goTemplate, "{{ normalize .a }},{{ slugify .a }},{{ slugify 7 .a }}", "feat-a-b.c,feat-a-b-c,feat-a"},
		{folders + "}", "", "{{path}},{{path[0]}},{{path.basenameNormalized}}", "clusters/east,clusters,east clusters/west_1,clusters,west-1"},
		{folders + ", pathParamPrefix: a, values: {b: '{{.a.path.basename}}'}}", goTemplate, "{{.values.b}},{{index .a.path.segments 0}}", "east,clusters west_1,clusters"},
		{files + "}", "", "{{region.name}},{{path.filename}}", "east,config.json a,config.json b,config.json"},
		{files + "}, selector: {matchLabels: {region.zones.1: '2'}}", goTemplate, "{{.region.zones | len}}", "2"},
		{"matrix: {generators: [{" + twoStages + "}, {" + folders + "}}]}", "", "{{stage}}@{{path.basename}}", "test@east test@west_1 prod@east prod@west_1"},
		{"matrix: {generators: [{list: {elements: [{a: east}]}}, {git: {" + ours + ", files: [{path: 'clusters/{{.a}}/*'}], values: {b: '{{.a}}', c: '{{.path.filename}}'}}}]}", strict, "{{.values.b}},{{.values.c}}", "east,config.json"},
		{"matrix: {generators: [{list: {elements: [{all: [{a: 1}, {a: 2}]}]}}, {list: {elementsYaml: '{{ toJson .all }}'}}]}", goTemplate, "{{.a}}", "1 2"},
		{"merge: {mergeKeys: [stage], generators: [{" + twoStages + "}, {list: {elements: [{stage: prod, a: b}, {stage: x, a: c}]}}]}", "", "{{stage}}{{a}}", "test{{a}} prodb"},
		{"clusters: {values: {a: b}}", goTemplate, "{{.values.a}}", "b"},
		{"clusters: {}", goTemplate, "{{ dig `name` `none` . }}", "?"},
		{"merge: {mergeKeys: [name], generators: [{clusters: {values: {a: b}}}, {list: {elements: [{name: c, values.a: d}]}}]}", "", "{{values.a}}", "?"},
		{"clusters: {}", "", "{{name}}", "?"},
		{twoStages, goTemplate, "{{ randAlpha 3 }}", "? ?"},
		{twoStages, goTemplate, "{{ getHostByName `kiln.test` }}", "? ?"},
	} {
		var got []string
		for _, b := range follow(applicationSet(c.generator, "path: chart, helm: {valuesObject: {a: '"+c.template+"'}}", c.more), origin).builds {
			if b.Release == nil {
				continue
			}
			if a := b.Release.Values[0].Inline.Get("a"); a.Templated {
				got = append(got, "?")
			} else {
				got = append(got, a.Value)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s with %s gives %q, not %s", c.generator, c.template, got, c.want)
		}
	}
}

func TestFaultsOfASet(t *testing.T) {
	const inGenerator, inTemplate = "fault argo/app.yaml:6", "fault argo/app.yaml:9"
	for _, c := range []struct{ generator, source, more, want string }{
		{"list: {elements: [{a: bsae}]}", "path: '{{a}}'", "", inGenerator},
		{"list: {elements: [{a: base}]}", "path: 'apps/{{a}}'", "", inTemplate},
		{"list: {elements: [{a: base}]}", "path: '{{b}}'", "", inTemplate},
		{"list: {elements: [{a: base}]}", "path: '{{.b}}'", goTemplate, inTemplate},
		{"list: {elements: [{a: base}]}", "path: '{{a}}'", goTemplate, inTemplate},
		{"list: {elements: [{a: base}]}", "path: '{{ env `HOME` }}'", goTemplate, inTemplate},
		{"list: {elements: [{a: base}]}", "path: '{{ if }}'", goTemplate, inTemplate},
		{"list: {elements: [{a: base}]}", "path: base, name: '{{.b}}'", strict, inTemplate},
		{"list: {elements: [{a: base}]}", "path: base, name: '{{.b}}'", goTemplate, "Deployment/kiln"},
		{"list: {elements: [{a: 1}]}", "path: base", "", inGenerator},
		{"matrix: {generators: [{" + twoStages + "}]}", "path: base", "", inGenerator},
		{"git: {" + ours + ", files: [{path: clusters/east/config.json}]}", "path: '{{region.name}}'", "", "fault clusters/east/config.json:1"},
		{"git: {" + ours + ", revision: v1, files: [{path: clusters/east/config.json}]}", "path: '{{region.name}}'", "", "gap"},
		{"git: {" + ours + ", revision: v1, files: [{path: clusters/east/config.json}]}", "path: '{{region.zone}}'", "", "gap"},
		{"git: {" + ours + ", revision: v1, files: [{path: clusters/east/config.json}]}", "path: '{{.region.name}}'", "", inTemplate},
		{"git: {" + ours + ", revision: v1, directories: [{path: clusters/east}]}", "path: '{{path.segments.[1]}}'", "", inTemplate},
		{"git: {" + theirs + ", directories: [{path: '*'}]}", "path: '{{path}}'", "", "gap"},
		{"pullRequest: {}", "path: 'apps/{{.branch}}'", strict, "gap"},
		{"clusters: {}", "path: base, name: '{{.name}}'", strict, "Deployment/kiln; gap"},
		{"list: {elements: [{a: b}], template: {spec: {source: {path: base, repoURL: ''}}}}", "path: gone", "", "Deployment/kiln"},
		{twoStages, "path: base", goTemplate + "\ntemplatePatch: |\n  {{ if eq .stage `prod` }}spec: {source: {path: chart}}{{ end }}", "Deployment/kiln; default/release-name {}"},
		{twoStages, "path: chart, helm: {valueFiles: ['{{more}}'], ignoreMissingValueFiles: true}", "", "default/release-name {}; default/release-name {}"},
	} {
		t.Run(c.generator+c.source, func(t *testing.T) { follow(applicationSet(c.generator, c.source, c.more), origin).expect(t, c.want) })
	}
}

func TestNamesOfApplications(t *testing.T) {
	for name, faults := range map[string]int{"{{stage}}": 0, "${TEAM}_{{stage}}": 0, "kiln": 1, "kiln_{{stage}}": 2, "{{other}}": 2} {
		o := follow(applicationSet(twoStages, "path: base", "  metadata: {name: '"+name+"'}"), origin)
		if len(o.Faults) != faults || (faults > 0 && o.line(o.Faults[0].At) != "argo/app.yaml:10") {
			t.Errorf("%s gives %s", name, o)
		}
	}
}

func TestAValueLeadsToItsParameter(t *testing.T) {
	generator := "git: {" + ours + ", files: [{path: 'clusters/west_1/*.json'}]}"
	o := follow(applicationSet(generator, "path: chart, helm: {valuesObject: {a: '{{ .region.name }}'}}", goTemplate), origin)
	b := o.builds[1]
	var lines []string
	for _, at := range deploy.History(b.Release.Values[0].Inline.Get("a")) {
		lines = append(lines, o.line(at))
	}
	if !slices.Contains(lines, "clusters/west_1/config.json:2") || !slices.Contains(b.Read, "clusters/west_1/config.json") {
		t.Errorf("it leads to %q, and the build read %q", lines, b.Read)
	}
}

func TestLimits(t *testing.T) {
	hundred := "{list: {elements: [" + strings.Repeat("{a: b}, ", 100) + "]}}"
	square := "{matrix: {generators: [" + hundred + ", " + hundred + "]}}"
	for _, c := range []struct{ generator, path string }{
		{"matrix: {generators: [" + square + ", " + square + "]}", "base"},
		{twoStages, "{{ range 1000000000000 }}{{ end }}"},
		{twoStages, "{{ repeat 1000000000 `a` }}"},
	} {
		o := follow(applicationSet(c.generator, "path: '"+c.path+"'", goTemplate), origin)
		if o.String() != "gap" || !o.Gaps[0].Limit {
			t.Errorf("%s gives %s, %+v", c.path, o, o.Gaps)
		}
	}
}

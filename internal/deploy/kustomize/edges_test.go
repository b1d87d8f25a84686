package kustomize

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// The comparison with kustomize in e2e has found these. They are here too, since it needs that program and meets each by chance.

const edgePod = `{apiVersion: v1, kind: Pod, metadata: {name: kiln, labels: {a: b}}, spec: {priority: 1, containers: [{name: a, image: kiln,
  env: [{name: A, value: first}, {name: A, value: last}], ports: [{containerPort: 80}]}]}}`

func buildEdge(kustomization string) *deploy.Output {
	return buildFiles(testkit.Files{"kustomization.yaml": kustomization, "pod.yaml": edgePod})
}

func buildFiles(files testkit.Files) *deploy.Output {
	r := deploy.Open(repo.Texts(files), &deploy.Cache{})
	r.Add(Read(r).Units()...)
	return r.Builds[0].Output()
}

func TestEdgesOfPatches(t *testing.T) {
	const pod = "apiVersion: v1, kind: Pod, metadata: {name: kiln"
	for entry, want := range map[string]string{
		"patch: '{" + pod + "}}'": `"env":[{"name":"A","value":"last"}]`,
		"patch: '{" + pod + "}, spec: {containers: [{name: a, $patch: replace}]}}'":                                  `"ports":[{"containerPort":80}]`,
		"patch: '{" + pod + "}, spec: {containers: [{name: a, ports: [{containerPort: 80, protocol: TCP}]}]}}'":      `"ports":[{"containerPort":80}]`,
		"patch: '{" + pod + ", labels: {a: null, c: d}}}'":                                                           `"labels":{"c":"d"}`,
		"target: {kind: Pod}, patch: '{" + pod + ", labels: {a: null, c: 1}}}'":                                      `"labels":{"a":"null","c":"1"}`,
		"target: {kind: Pod}, patch: '- {op: add, path: /metadata/annotations/a, value: 1}'":                         `"annotations":{"a":"1"}`,
		"target: {kind: Pod}, patch: '[{\"op\": \"copy\", \"from\": \"/spec/gone\", \"path\": \"/spec/priority\"}]'": `"priority":null`,
	} {
		out := buildEdge("resources: [pod.yaml]\npatches: [{" + entry + "}]\n")
		if got, _ := json.Marshal(out.Objects[0].Root.Data()); len(out.Faults) > 0 || !strings.Contains(string(got), want) {
			t.Errorf("%s gives %s, %v", entry, got, out.Faults)
		}
	}
}

func TestTheTypeThatAReplacementWrites(t *testing.T) {
	const (
		images    = "images: [{name: kiln, newTag: v1}]\n"
		strategic = "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: kiln}}'}]\n"
		operation = "patches: [{target: {kind: Pod}, patch: '- {op: remove, path: /spec/priority}'}]\n"
	)
	seven := func(path string) string {
		return "replacements: [{sourceValue: '7', targets: [{select: {kind: Pod}, fieldPaths: [" + path + "], options: {create: true}}]}]\n"
	}
	for _, c := range []struct{ base, overlay, want string }{
		{"", seven("spec.containers.0.image"), `"image":"7"`},
		{images, seven("spec.containers.0.image"), `"image":7`},
		{images, operation + seven("spec.containers.0.image"), `"image":"7"`},
		{"", seven("spec.containers.0.ports"), `"ports":7`},
		{seven("metadata.labels.c"), "", `"c":7`},
		{seven("metadata.labels.c"), strategic, `"c":"7"`},
	} {
		files := testkit.Files{
			"base/kustomization.yaml": "resources: [pod.yaml]\n" + c.base, "base/pod.yaml": edgePod, "kustomization.yaml": "resources: [base]\n" + c.overlay,
		}
		out := buildFiles(files)
		if got, _ := json.Marshal(out.Objects[0].Root.Data()); len(out.Faults) > 0 || !strings.Contains(string(got), c.want) {
			t.Errorf("%q gives %s, %v", c, got, out.Faults)
		}
	}
}

func TestFieldsOfAnotherShape(t *testing.T) {
	const images = "images: [{name: kiln, newTag: v1}]"
	for _, c := range []struct{ kind, spec, transformer, fault, gap string }{
		{"Oven", "{values: {containers: [{image: {tag: v1}}]}}", images, "cannot apply images in Oven/a: it expects a scalar", ""},
		{"Oven", "{values: {containers: [kiln]}}", images, "it expects a mapping", ""},
		{"Oven", "{values: {containers: [[{image: kiln}]]}}", images, "it expects a mapping", ""},
		{"Oven", "{template: kiln}", images, "it expects a mapping", ""},
		{"Oven", "{template: kiln}", "namespace: a", "", ""},
		{"Oven", "{template: '${POD}'}", images, "", ""},
		{"Oven", "{template: kiln}", images + "\ntransformers: [a.yaml]", "", "transformers"},
		{"Oven", "{containers: [null, {image: null}], initContainers: none}", images, "it expects a mapping", ""},
		{"Oven", "{containers: [null, {image: null}], values: {containers: none}}", images, "", ""},
		{"PodSecurityPolicy", "{volumes: [secret]}", images, "", "since version 5.7"},
		{"Service", "{selector: [a]}", "commonLabels: {a: b}", "cannot add labels or annotations in Service/a: it expects a mapping", ""},
		{"Deployment", "{replicas: {least: 1}}", "replicas: [{name: a, count: 2}]", "cannot set replicas", ""},
		{"Pod", "{serviceAccountName: {a: b}}", "", "it expects a name", ""},
		{"Pod", "{imagePullSecrets: [login]}", "", "cannot follow a reference", ""},
	} {
		out := buildFiles(testkit.Files{
			"kustomization.yaml": "resources: [a.yaml]\n" + c.transformer,
			"a.yaml":             "{apiVersion: v1, kind: " + c.kind + ", metadata: {name: a}, spec: " + c.spec + "}",
		})
		for want, got := range map[*string]string{&c.fault: fmt.Sprint(out.Faults), &c.gap: fmt.Sprint(out.Gaps)} {
			if (*want == "") != (got == "[]") || !strings.Contains(got, *want) {
				t.Errorf("%q gives %s", c, got)
			}
		}
	}
}

func TestEdgesThatKustomizeRefuses(t *testing.T) {
	const listed = "resources: [pod.yaml]\n"
	for kustomization, want := range map[string]string{
		"resources:\n":                                  "is empty",
		"resources: pod.yaml\n":                         "expects a list",
		listed + "apiVersion: v1\n":                     "does not accept this apiVersion",
		listed + "images: [{name: a, tag: b}]\n":        "not a valid kustomization field",
		listed + "labels: [{includeSelectors: 'no'}]\n": "expects true or false",

		listed + "patches: [{target: {name: '*'}, patch: '- {op: remove, path: /spec}'}]\n":                      "regular expression",
		listed + "patches: [{target: {labelSelector: a in b}, patch: '- {op: remove, path: /spec}'}]\n":          "or selector",
		listed + "patches: [{target: {kind: Pod}, patch: '[{op: remove, path: /spec}]'}]\n":                      "not JSON",
		listed + "patchesJson6902: [{target: {kind: Pod}, patch: '- {op: remove, path: /spec}'}]\n":              "has no name",
		listed + "replacements: [{source: {kind: Pod}, targets: [{select: {}, fieldPaths: [spec.priority]}]}]\n": "has a different type",
	} {
		if faults := buildEdge(kustomization).Faults; len(faults) != 1 || !strings.Contains(faults[0].Problem, want) {
			t.Errorf("%q gives %v", kustomization, faults)
		}
	}
}

package kustomize

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// The comparison with kustomize in e2e has found these. They are here too, since it needs that program and meets each by chance.

const edgePod = `{apiVersion: v1, kind: Pod, metadata: {name: kiln, labels: {a: b}}, spec: {priority: 1, containers: [{name: a,
  env: [{name: A, value: first}, {name: A, value: last}], ports: [{containerPort: 80}]}]}}`

func buildEdge(kustomization string) *deploy.Output {
	r := deploy.Open(repo.Texts(testkit.Files{"kustomization.yaml": kustomization, "pod.yaml": edgePod}), &deploy.Cache{})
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

package flux

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestVariablesReachWhatASyncDeploys(t *testing.T) {
	const (
		own   = "path: ./app\n  postBuild: {substitute: {A: b}}"
		from  = "path: ./app\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: variables}]}"
		patch = "path: ./cluster\n  patches:\n  - target: {kind: Kustomization}\n    patch: '{kind: Kustomization, metadata: {name: a}, spec: {postBuild: {substitute: {P: b}}}}'"
	)
	for _, c := range []struct {
		name, spec string
		more       testkit.Files
		want       string
	}{
		{"no postBuild", "path: ./app", nil, "none"},
		{"its own", own, nil, "[A] true"},
		{"a variable in its path", "path: ./${X}\n  postBuild: {substitute: {A: b}}", nil, "[A] true"},
		{"another folder", "path: ./other\n  postBuild: {substitute: {A: b}}", nil, "none"},
		{"a kustomization that leaves it out", own, testkit.Files{"app/kustomization.yaml": "resources: []"}, "none"},
		{"a provider", from, testkit.Files{"v.yaml": testkit.Object("ConfigMap", "variables", "data: {V: b}")}, "[V] true"},
		{"a generated provider", from, testkit.Files{"v/kustomization.yaml": "configMapGenerator: [{name: variables, envs: [a.env]}]", "v/a.env": "E=b"}, "[E] true"},
		{"a provider elsewhere", from, nil, "[] false"},
		{"a parent's patch", "path: ./app", testkit.Files{"root.yaml": testkit.Sync("root", patch)}, "[P] true"},
		{"an exemption", own, testkit.Files{"app/a.yaml": testkit.Object("ConfigMap", "a", "  labels: {"+exemption+": disabled}")}, "none"},
	} {
		files := testkit.Files{"cluster/sync.yaml": testkit.Sync("app", c.spec), "app/a.yaml": testkit.Object("ConfigMap", "a", "")}
		maps.Copy(files, c.more)
		r := deploy.Open(repo.Texts(files), &deploy.Cache{})
		graph := kustomize.Read(r)
		r.Add(graph.Units()...)
		Add(r, graph, nil)
		got := "none"
		if v := r.File("app/a.yaml").Variables(deploy.Name{ID: deploy.ID{Kind: "ConfigMap", Name: "a"}}); v != nil {
			got = fmt.Sprint(slices.Sorted(maps.Keys(v.Names)), v.Complete)
		}
		if got != c.want {
			t.Errorf("%s: %s", c.name, got)
		}
	}
}

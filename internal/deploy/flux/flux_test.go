package flux

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// built is the last unit of some files.
func built(files testkit.Files) *deploy.Build {
	r := deploy.Open(repo.Texts(files), &deploy.Cache{})
	graph := kustomize.Read(r)
	r.Follow(graph.Units(), Deployer(r, graph, func(string) bool { return true }))
	for i := len(r.Builds) - 1; ; i-- {
		if r.Builds[i].Parent != nil {
			return r.Builds[i]
		}
	}
}

func configMap(name, entries string) string {
	return testkit.Object("ConfigMap", name, "data: {"+entries+"}")
}

func TestSubstitution(t *testing.T) {
	const postBuild = "postBuild:\n    substitute: {N: '80', S: a, LINES: \"a\\nb\"}\n    substituteFrom: [{kind: ConfigMap, name: vars}, {kind: Secret, name: vars}]"
	for written, want := range map[string]string{
		`"${N}"`: `80`, `'"${N}"'`: `"\"80\""`, `"a-${N}"`: `"a-80"`, `"${S}"`: `"a"`, `"${MAP}"`: `"from-map"`, `"${LINES}"`: `"ab"`,
		`"$${S} $$"`: `"${S} $"`, `"${U:=d}"`: `"d"`, `"a${U}"`: `"a"`, `"a-${PIN}-${S}"`: `"a-${PIN}-a"`, `"${N}\n"`: `"80\n"`,
	} {
		b := built(testkit.Files{
			"sync.yaml": testkit.Sync("app", "path: ./app\n  "+postBuild), "app/a.yaml": configMap("a", "key: "+written),
			"vars.yaml": configMap("vars", "MAP: from-map, S: overridden") + "---\n" + testkit.Object("Secret", "vars", "stringData: {PIN: hidden}"),
		})
		if got, _ := json.Marshal(b.Output().Objects[0].Root.At("data", "key").Data()); string(got) != want {
			t.Errorf("%s becomes %s, and not %s", written, got, want)
		}
	}
}

func TestTheKustomizationThatFluxMakesUp(t *testing.T) {
	b := built(testkit.Files{
		"sync.yaml": testkit.Sync("app", "path: ./app\n  targetNamespace: shop\n  namePrefix: p-"), ".sourceignore": "old.yaml\n",
		"app/a.yaml": configMap("a", ""), "app/deep/b.yml": configMap("b", ""), "app/c.json": `{"kind": "ConfigMap"}`, "app/old.yaml": configMap("old", ""),
		"app/own/kustomization.yaml": "resources: [d.yaml]\n", "app/own/d.yaml": configMap("d", ""), "app/own/parked.yaml": configMap("parked", ""),
	})
	var names []string
	for _, o := range b.Output().Objects {
		names = append(names, o.Namespace()+"/"+o.Name())
	}
	if got := strings.Join(names, " "); got != "shop/p-a shop/p-b shop/p-d" {
		t.Error(got)
	}
}

func TestTheLayersOfARelease(t *testing.T) {
	release := built(testkit.Files{
		"sync.yaml": testkit.Sync("app", "path: ./app"), "charts/a/Chart.yaml": testkit.ChartMetadata,
		"app/values.yaml": configMap("values", "values.yaml: 'a: 1', tag: v2"),
		"app/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  targetNamespace: shop\n" +
			"  chart: {spec: {chart: ./charts/a, sourceRef: {kind: GitRepository, name: flux-system}, valuesFiles: [charts/a/prod.yaml]}}\n" +
			"  valuesFrom: [{kind: ConfigMap, name: values}, {kind: ConfigMap, name: values, valuesKey: tag, targetPath: image.tag}]\n  values: {b: 2}\n",
	}).Release
	var layers []string
	for _, layer := range release.Values {
		inline, _ := json.Marshal(layer.Inline.Data())
		layers = append(layers, layer.File+layer.Set+"="+string(inline))
	}
	const want = `charts/a/prod.yaml=null ={"a":1} image.tag="v2" ={"b":2}`
	if got := strings.Join(layers, " "); got != want || release.Name != "shop-web" || release.Chart != "charts/a" || release.Open {
		t.Errorf("%+v has %s", release, got)
	}
}

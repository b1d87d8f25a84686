package argo

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

const (
	origin  = "git@git.test:pottery/deploy.git"
	ours    = "repoURL: 'https://git.test/pottery/deploy'"
	theirs  = "repoURL: 'https://git.test/others/charts'"
	appFile = "argo/app.yaml"
)

func configMap(name string) string { return testkit.Object("ConfigMap", name, "") }

// shop has a source of each kind. Its chart prints its values.
var shop = testkit.Files{
	"plain/a.yaml": configMap("a"), "plain/b.json": `{"kind": "ConfigMap", "metadata": {"name": "b"}}`, "plain/notes.txt": configMap("notes"),
	"plain/more/c.yml": configMap("c"), "plain/skipped.yaml": "# +argocd:skip-file-rendering\n" + configMap("skipped"),
	"base/kustomization.yaml": "resources: [pod.yaml]\nimages: [{name: kiln, newName: oven, newTag: v1}]\n",
	"base/pod.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: kiln}\n" +
		"spec: {template: {spec: {containers: [{name: kiln, image: kiln}]}}}\n",
	"extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [map.yaml]\n",
	"extra/map.yaml":           configMap("extra"),
	"chart/Chart.yaml":         testkit.ChartMetadata, "chart/values.yaml": "{}\n",
	"chart/templates/a.yaml": "kind: Values\nmetadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}\nspec: {{ toJson .Values }}\n",
	"envs/prod.yaml":         "heat: high\n", "envs/test.yaml": "heat: low\ncone: 6\n",
}

func manifest(kind, spec string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: " + kind + "\nmetadata: {name: kiln}\nspec:\n  " + strings.ReplaceAll(spec, "\n", "\n  ") + "\n"
}

// app has its source on line 6.
func app(source string) string {
	return manifest("Application", "destination: {namespace: shop}\nsource: {"+source+"}")
}

// outcome is what the declared units of a repository come to.
type outcome struct {
	*deploy.Repository
	deploy.Output
	builds []*deploy.Build
}

func follow(more testkit.Files, remotes ...string) *outcome {
	files := maps.Clone(shop)
	maps.Copy(files, more)
	o := &outcome{Repository: deploy.Open(repo.Texts(files), &deploy.Cache{})}
	o.Remotes = func() []string { return remotes }
	graph := kustomize.Read(o.Repository)
	o.Follow(graph.Units(), Deployer(o.Repository, graph))
	for _, b := range o.Builds {
		if b.Parent != nil {
			o.builds = append(o.builds, b)
			o.Include(b.Output())
		}
	}
	return o
}

func (o *outcome) line(at deploy.Place) string {
	return fmt.Sprintf("%s:%d", at.Path, 1+strings.Count(o.Text(at.Path)[:at.Span.Start], "\n"))
}

// String has a line for each object, fault and gap. A chart's object comes with its values.
func (o *outcome) String() string {
	var lines []string
	for _, object := range o.Objects {
		line := object.Kind() + "/" + object.Name()
		if object.Kind() == "Values" {
			values, _ := json.Marshal(object.Root.Get("spec").Data())
			line = object.Namespace() + "/" + object.Name() + " " + string(values)
		}
		lines = append(lines, line)
	}
	for _, fault := range o.Faults {
		lines = append(lines, "fault "+o.line(fault.At))
	}
	return strings.Join(append(lines, slices.Repeat([]string{"gap"}, min(len(o.Gaps), 1))...), "; ")
}

func (o *outcome) expect(t *testing.T, want string) {
	t.Helper()
	if got := o.String(); got != want {
		t.Errorf("got  %s\nwant %s\n%+v\n%+v", got, want, o.Faults, o.Gaps)
	}
}

func TestSources(t *testing.T) {
	const fault = "fault argo/app.yaml:6"
	for source, want := range map[string]string{
		"path: plain":                              "ConfigMap/a; ConfigMap/b",
		"path: ./plain/, helm: {valueFiles: []}":   "ConfigMap/a; ConfigMap/b",
		"path: plain, directory: {recurse: true}":  "ConfigMap/a; ConfigMap/b; ConfigMap/c",
		"path: plain, directory: {exclude: 'a.*'}": "ConfigMap/b",
		"path: base":                                "Deployment/kiln",
		"path: chart":                               "shop/kiln {}",
		"path: chart, plugin: {}":                   "gap",
		"path: plane":                               fault,
		"path: plain/a.yaml":                        fault,
		"path: ../plain":                            fault,
		"path: /plain":                              fault,
		"path: plane, targetRevision: v1.2.0":       "gap",
		"path: plain, targetRevision: v1.2.0":       "ConfigMap/a; ConfigMap/b",
		"path: 'apps/${STAGE}'":                     "gap",
		"path: '{{ cookiecutter.name }}'":           "gap",
		"path: plain, helm: {releaseName: a}":       fault,
		"path: plain, kustomize: {namePrefix: a}":   fault,
		"path: base, kustomize: {namePrefix: big-}": "Deployment/big-kiln",

		"path: plain, directory: {recurse: true, include: '{*.yml,a.yaml}'}":                                  "ConfigMap/a; ConfigMap/c",
		"path: chart, helm: {releaseName: a}, directory: {recurse: true}":                                     fault,
		"path: base, kustomize: {components: [../extra, ../gone], ignoreMissingComponents: true}":             "Deployment/kiln; ConfigMap/extra",
		"path: base, kustomize: {components: [../gone]}":                                                      "Deployment/kiln; " + fault,
		"path: base, targetRevision: v1, kustomize: {patches: [{patch: '{kind: Pod, metadata: {name: a}}'}]}": "Deployment/kiln",
	} {
		t.Run(source, func(t *testing.T) { follow(testkit.Files{appFile: app(ours + ", " + source)}, origin).expect(t, want) })
	}
}

func TestHelmOptions(t *testing.T) {
	const fault = "fault argo/app.yaml:6"
	for options, want := range map[string]string{
		"releaseName: oven, namespace: yard":                     "yard/oven {}",
		"valueFiles: [../envs/test.yaml, /envs/prod.yaml]":       `shop/kiln {"cone":6,"heat":"high"}`,
		"valueFiles: [../envs/prod.yaml, '../envs/*.yaml']":      `shop/kiln {"cone":6,"heat":"low"}`,
		"valueFiles: ['../**/t*.yaml', ../envs/prod.yaml]":       `shop/kiln {"cone":6,"heat":"high"}`,
		"valueFiles: ['../envs/*.yml']":                          "shop/kiln {}; " + fault,
		"valueFiles: [../envs/prd.yaml]":                         "shop/kiln {}; " + fault,
		"valueFiles: [../../envs/prod.yaml]":                     "shop/kiln {}; " + fault,
		"valueFiles: [gone.yaml], ignoreMissingValueFiles: true": "shop/kiln {}",
		"valueFiles: ['secrets://../envs/prod.yaml']":            `shop/kiln {"heat":"high"}`,
		"valueFiles: ['secrets://?gone.yaml']":                   "shop/kiln {}",
		"valueFiles: ['secrets+age-import:///key?gone.yaml']":    "shop/kiln {}; " + fault,
		"valueFiles: ['https://files.test/values.yaml']":         "shop/kiln {}; gap",
		"valueFiles: ['../envs/$STAGE.yaml']":                    "shop/kiln {}; gap",
		"values: 'a: 1', valueFiles: [/envs/prod.yaml]":          `shop/kiln {"a":1,"heat":"high"}`,
		"values: 'a: 1', valuesObject: {b: 2}":                   `shop/kiln {"b":2}`,
		"fileParameters: [{name: a, path: ../envs/prod.yaml}]":   `shop/kiln {"a":"heat: high\n"}`,
		"fileParameters: [{name: a, path: gone}]":                "shop/kiln {}; " + fault,

		"parameters: [{name: a, value: '1', forceString: true}, {name: a, value: '2'}, {name: b.c, value: '3'}]": `shop/kiln {"a":"1","b":{"c":3}}`,
		"parameters: [{name: a, value: '{x,1}'}, {name: b, value: 'True'}, {name: c, value: '01'}]":              `shop/kiln {"a":["x",1],"b":true,"c":"01"}`,
		"parameters: [{name: a, value: '$$${ARGOCD_APP_NAME}'}]":                                                 `shop/kiln {"a":"$kiln"}`,
	} {
		t.Run(options, func(t *testing.T) {
			follow(testkit.Files{appFile: app(ours + ", path: chart, helm: {" + options + "}")}, origin).expect(t, want)
		})
	}
}

func TestKustomizeOverrides(t *testing.T) {
	o := follow(testkit.Files{appFile: app(ours + `, path: base, kustomize: {namespace: yard, nameSuffix: -a, images: ['kiln=*:v2'],
  replicas: [{name: kiln, count: '3'}], commonLabels: {app: $ARGOCD_APP_NAME}, labelWithoutSelector: true, commonAnnotations: {a: $b},
  patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}]}`)}, origin)
	got, _ := json.Marshal(o.Objects[0].Root.Data())
	want := `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"a":"$b"},"labels":{"app":"kiln"},"name":"kiln-a","namespace":"yard"},` +
		`"spec":{"paused":true,"replicas":3,"template":{"metadata":{"annotations":{"a":"$b"}},"spec":{"containers":[{"image":"oven:v2","name":"kiln"}]}}}}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestSeveralSources(t *testing.T) {
	sources := func(chart, file, lender string) testkit.Files {
		return testkit.Files{appFile: manifest("Application", "sources:\n- {"+chart+", helm: {valueFiles: ["+file+"]}}\n- {"+lender+", ref: values}")}
	}
	const remote, local = "repoURL: registry.test/charts, chart: kiln, targetRevision: 1.0.0", ours + ", path: chart"
	follow(sources(local, "$values/envs/prod.yaml", ours), origin).expect(t, `default/kiln {"heat":"high"}`)
	follow(sources(local, "$values/envs/gone.yaml", theirs), origin).expect(t, "default/kiln {}; gap")
	follow(sources(remote, "$values/envs/gone.yaml", ours), origin).expect(t, "fault argo/app.yaml:6")
	follow(sources(remote, "$values/envs/gone.yaml", ours+", targetRevision: next"), origin).expect(t, "gap")
	follow(sources(remote, "$valeus/envs/prod.yaml", ours), origin).expect(t, "fault argo/app.yaml:6")
	follow(sources(remote, "values-prod.yaml", ours), origin).expect(t, "gap")

	release := follow(sources(remote, "$values/envs/prod.yaml", ours)).builds[0].Release
	want := deploy.RemoteChart{Repository: "oci://registry.test/charts", Name: "kiln", Version: "1.0.0"}
	if *release.Remote != want || !slices.Equal(release.Files(), []string{"envs/prod.yaml"}) {
		t.Errorf("got %+v of %+v", release, release.Remote)
	}
}

func TestSourceOverridesInTheFolder(t *testing.T) {
	o := follow(testkit.Files{
		appFile:                          app(ours + ", path: chart, helm: {releaseName: a, values: 'b: 1'}"),
		"chart/.argocd-source.yaml":      "path: plain\nhelm: {releaseName: b, values: null}\n",
		"chart/.argocd-source-kiln.yaml": "helm: {parameters: [{name: tag, value: v2}]}\n",
	}, origin)
	o.expect(t, `shop/b {"tag":"v2"}`)
}

func TestWhosePathItIs(t *testing.T) {
	missing := testkit.Files{appFile: app(ours + ", path: gone")}
	follow(testkit.Files{appFile: app(theirs + ", path: plain")}, origin).expect(t, "gap")
	follow(missing).expect(t, "gap")
	missing["argo/other.yaml"] = app(ours + ", path: base")
	follow(missing).expect(t, "Deployment/kiln; fault argo/app.yaml:6")
	follow(missing, "git@git.test:fork/deploy.git").expect(t, "Deployment/kiln; fault argo/app.yaml:6")
	missing["argo/third.yaml"] = app(ours + ", path: lost")
	follow(missing).expect(t, "gap")
}

func TestApplicationOfAChart(t *testing.T) {
	child := strings.Replace(app(ours+", path: {{ .Values.path }}"), "name: kiln", "name: child", 1)
	files := testkit.Files{"apps/Chart.yaml": testkit.ChartMetadata, "apps/templates/app.yaml": child}
	files[appFile] = app(ours + ", path: apps, helm: {values: 'path: base'}")
	follow(files, origin).expect(t, "Application/child; Deployment/kiln")
	files[appFile] = app(ours + ", path: apps, helm: {values: 'path: gone'}")
	follow(files, origin).expect(t, "Application/child; fault apps/templates/app.yaml:6")
}

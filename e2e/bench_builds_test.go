//go:build e2e && linux

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// BenchmarkAgainstKustomize builds each kustomization that no other lists, with no network, and pipes it into kubeconform.
func BenchmarkAgainstKustomize(b *testing.B) {
	if *corpus == "" {
		b.Skip("DIR names no folder")
	}
	const each = `kubeconform=$1 schemas=$2; shift 2
		for dir; do kustomize build --load-restrictor LoadRestrictionsNone "./$dir" | "$kubeconform" -schema-location "$schemas" -ignore-missing-schemas; done; true`
	validator := kubeconform(b, ".").argv
	roots := rootsUnder(*corpus)
	peer := contender{"kustomize", append([]string{"unshare", "-n", "sh", "-c", each, "sh", validator[0], validator[2]}, roots...)}
	costs := race(b, *corpus, 1, func() {}, guard("guard", "."), peer)
	b.ReportMetric(float64(len(roots)), "roots")
	b.ReportMetric(costs[1]/costs[0], "times-less")
}

func rootsUnder(dir string) (roots []string) {
	var files []string
	_ = filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error { // what cannot be read has no roots
		if err == nil && !entry.IsDir() {
			files = append(files, repo.Relative(dir, name))
		}
		return nil
	})
	for _, unit := range kustomize.Read(deploy.Open(repo.Disk(dir, repo.PathsOf(files).Sorted()), &deploy.Cache{})).Units() {
		if unit.Assumed {
			roots = append(roots, path.Dir(unit.Root.Path))
		}
	}
	return roots
}

// layout is a repository that has some number of one thing.
type layout struct {
	name   string
	fewest int
	files  func(count int) testkit.Files
}

// BenchmarkLayouts measures what ten times a repository costs, in a full run and in the hook with one file staged.
func BenchmarkLayouts(b *testing.B) {
	for _, l := range []layout{{"overlays", 50, overlays}, {"flux-apps", 200, fluxApps}, {"argo-apps", 200, argoApps}, {"findings", 500, faultyFiles}} {
		dir := b.TempDir()
		for size, count := range map[string]int{"small": l.fewest, "large": 10 * l.fewest} {
			files := l.files(count)
			testkit.Write(b, filepath.Join(dir, size), files)
			const stage = `git init -q && git add . && git -c gc.auto=0 commit -qm all && echo >>"$0" && git add .`
			mustRun(b, filepath.Join(dir, size), "sh", "-c", stage, slices.Min(slices.Collect(maps.Keys(files))))
		}
		for mode, argument := range map[string]string{"full": ".", "hook": "--staged"} {
			b.Run(l.name+"/"+mode, func(b *testing.B) {
				in := func(size string) contender { return contender{size, []string{"env", "-C", size, *released, argument}} }
				costs := race(b, dir, 3, func() {}, in("small"), in("large"))
				b.ReportMetric(costs[1]/costs[0], "times-cpu")
				b.ReportMetric(peakMB(b, dir, in("large"))/peakMB(b, dir, in("small")), "times-memory")
			})
		}
	}
}

// overlays are of one base. Each has a patch, a generator and a Kustomization of Flux.
func overlays(count int) testkit.Files {
	const apps = 20
	files := testkit.Files{"base/kustomization.yaml": "resources: [settings.yaml]\n", "base/settings.yaml": testkit.Object("ConfigMap", "settings", "data: {heat: '${HEAT}'}")}
	for i := range apps {
		files["base/settings.yaml"] += "---\n" + testkit.Reader(fmt.Sprint("app", i), "heat")
	}
	for i := range count {
		files[fmt.Sprint("overlays/", i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../../base]\nnamespace: n%[1]d\nnamePrefix: p%[1]d-\n"+
			"configMapGenerator: [{name: settings, behavior: merge, literals: [soak=s%[1]d]}]\n"+
			"patches: [{target: {kind: Pod}, patch: '[{op: add, path: /spec/hostname, value: h%[1]d}]'}]\n", i)
		files[fmt.Sprint("cluster/", i, ".yaml")] = testkit.Sync(fmt.Sprint("s", i), fmt.Sprint("path: ./overlays/", i, "\n  postBuild: {substitute: {HEAT: high}}"))
	}
	return files
}

// app has a misspelt reference, and one to a Secret that is made by hand.
func app(dir, name string) testkit.Files {
	const container = "{name: app, image: kiln, args: ['${HEAT}'], envFrom: [{secretRef: {name: %[1]s-login}}, {configMapRef: {name: %[1]s-setings}}]}"
	return testkit.Files{
		dir + "/kustomization.yaml": "resources: [pod.yaml, settings.yaml]\n",
		dir + "/pod.yaml":           testkit.Object("Pod", name, "spec: {containers: ["+fmt.Sprintf(container, name)+"]}"),
		dir + "/settings.yaml":      testkit.Object("ConfigMap", name+"-settings", "data: {soak: long}"),
	}
}

// fluxApps are in one cluster. Each has variables of its own, and waits for the one before it.
func fluxApps(count int) testkit.Files {
	files := testkit.Files{"cluster/self.yaml": testkit.Sync("flux-system", "path: ./cluster")}
	for i := range count {
		name := fmt.Sprintf("app%05d", i)
		maps.Copy(files, app("apps/"+name, name))
		spec := fmt.Sprintf("path: ./apps/%[1]s\n  dependsOn: [{name: app%05[2]d}]\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: %[1]s-variables}]}", name, max(i-1, 0))
		files["cluster/"+name+".yaml"] = testkit.Sync(name, spec) + "---\n" + testkit.Object("ConfigMap", name+"-variables", "data: {HEAT: high}")
	}
	return files
}

func argoApps(count int) testkit.Files {
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %[1]s}\n" +
		"spec:\n  project: default\n  destination: {namespace: %[1]s}\n  source: {repoURL: 'https://example.test/team/apps', path: apps/%[1]s}\n"
	files := testkit.Files{}
	for i := range count {
		name := fmt.Sprintf("app%05d", i)
		maps.Copy(files, app("apps/"+name, name))
		files["argo/"+name+".yaml"] = fmt.Sprintf(application, name)
	}
	return files
}

// faultyFiles each have a finding with a fix, which is proved in a build.
func faultyFiles(count int) testkit.Files {
	files := testkit.Files{}
	for i := range count {
		files[fmt.Sprint("apps/", i, "/kustomization.yaml")] = "resources: [secret.yaml]\n"
		files[fmt.Sprint("apps/", i, "/secret.yaml")] = limitsFault
	}
	return files
}

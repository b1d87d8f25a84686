//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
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

// BenchmarkOverlays measures what ten times the overlays of one base cost. Each has a patch, a generator and a Kustomization of Flux.
func BenchmarkOverlays(b *testing.B) {
	const apps, fewest = 20, 50
	dir := b.TempDir()
	for name, overlays := range map[string]int{"small": fewest, "large": 10 * fewest} {
		files := testkit.Files{"base/kustomization.yaml": "resources: [settings.yaml]\n", "base/settings.yaml": testkit.Object("ConfigMap", "settings", "data: {heat: '${HEAT}'}")}
		for i := range apps {
			files["base/settings.yaml"] += "---\n" + testkit.Reader(fmt.Sprint("app", i), "heat")
		}
		for i := range overlays {
			files[fmt.Sprint("overlays/", i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../../base]\nnamespace: n%[1]d\nnamePrefix: p%[1]d-\n"+
				"configMapGenerator: [{name: settings, behavior: merge, literals: [soak=s%[1]d]}]\n"+
				"patches: [{target: {kind: Pod}, patch: '[{op: add, path: /spec/hostname, value: h%[1]d}]'}]\n", i)
			files[fmt.Sprint("cluster/", i, ".yaml")] = testkit.Sync(fmt.Sprint("s", i), fmt.Sprint("path: ./overlays/", i, "\n  postBuild: {substitute: {HEAT: high}}"))
		}
		testkit.Write(b, filepath.Join(dir, name), files)
	}
	small, large := guard("small", "small"), guard("large", "large")
	costs := race(b, dir, 5, func() {}, small, large)
	b.ReportMetric(costs[1]/costs[0], "times-cpu")
	b.ReportMetric(peakMB(b, dir, large)/peakMB(b, dir, small), "times-memory")
}

//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

var (
	corpus   = flag.String("corpus", "", "the folder of manifests for the benchmarks")
	released = flag.String("program", "", "the manifest-guard to measure, built as a release is")
)

// cost is the processor time, user and system, and the peak memory of a process with its children.
type cost struct {
	cpu    time.Duration
	peakMB float64
}

type contender struct {
	name string
	argv []string
}

// race runs the contenders in turn, again and again, so that all meet the same load. It gives their median costs.
func race(b *testing.B, dir string, rounds int, before func(), contenders ...contender) []cost {
	b.Helper()
	cpus, peaks := make([][]time.Duration, len(contenders)), make([][]float64, len(contenders))
	for range rounds {
		for i, c := range contenders {
			before()
			cmd := exec.Command(c.argv[0], c.argv[1:]...)
			cmd.Dir = dir
			if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 1 {
				b.Fatalf("%s: %v", c.name, err)
			}
			cpus[i] = append(cpus[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			peaks[i] = append(peaks[i], float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
	}
	costs := make([]cost, len(contenders))
	for i, c := range contenders {
		slices.Sort(cpus[i])
		slices.Sort(peaks[i])
		costs[i] = cost{cpus[i][rounds/2], peaks[i][rounds/2]}
		b.ReportMetric(costs[i].cpu.Seconds()*1000, c.name+"-cpu-ms")
	}
	b.ReportMetric(0, "ns/op")
	return costs
}

func ratio(a, b cost) float64 { return a.cpu.Seconds() / b.cpu.Seconds() }

func guard(name string, args ...string) contender {
	return contender{name, append([]string{*released}, args...)}
}

// kubeconform gets local schemas for Secret and ConfigMap only, so it downloads nothing and validates little.
func kubeconform(b *testing.B, path string) contender {
	dir := b.TempDir()
	for _, kind := range []string{"secret", "configmap"} {
		put(b, filepath.Join(dir, kind+".json"), `{"type": "object", "properties": {"data": {"type": "object", "additionalProperties": {"type": "string"}}}}`)
	}
	return contender{"kubeconform", []string{"kubeconform", "-schema-location", filepath.Join(dir, "{{.ResourceKind}}.json"), "-ignore-missing-schemas", path}}
}

func put(b *testing.B, path, content string) {
	b.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkCorpus(b *testing.B) {
	costs := race(b, *corpus, 5, func() {}, guard("guard", "."), kubeconform(b, "."),
		contender{"ripgrep", []string{"rg", "--hidden", "--count", "no-manifest-has-this", "."}})
	b.ReportMetric(ratio(costs[1], costs[0]), "times-less-than-kubeconform")
	b.ReportMetric(ratio(costs[0], costs[2]), "times-ripgrep")
	b.ReportMetric(costs[0].peakMB, "guard-peak-MB")
}

func BenchmarkOneFile(b *testing.B) {
	const file = "testdata/examples/db.yaml"
	costs := race(b, projectRoot, 201, func() {}, guard("guard", file), kubeconform(b, file))
	b.ReportMetric(ratio(costs[0], costs[1]), "times-kubeconform")
}

func BenchmarkStaged(b *testing.B) {
	dir := b.TempDir()
	git := func(args ...string) {
		if out, err := exec.Command("git", append([]string{"-C", dir, "-c", "gc.auto=0"}, args...)...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	name := func(i int) string { return filepath.Join(dir, fmt.Sprintf("team%d/app%d/m%d.yaml", i/1000, i/20, i)) }
	for i := range 50_000 {
		put(b, name(i), fmt.Sprintf("%s  k%d: YWJj\n", limitsHead, i%100))
	}
	git("init", "--quiet")
	git("add", ".")
	git("commit", "--quiet", "--message", "all")
	for _, i := range []int{7, 25_000, 49_999} {
		put(b, name(i), limitsFault)
		git("add", name(i))
	}
	costs := race(b, dir, 51, func() {}, guard("guard", "--staged"), contender{"git", []string{"git", "diff", "--cached", "--name-only"}})
	b.ReportMetric(ratio(costs[0], costs[1]), "times-git")
}

// BenchmarkGrowth measures what ten times the input costs, for each input of the limits test.
func BenchmarkGrowth(b *testing.B) {
	for _, input := range strains() {
		for _, mode := range [][2]string{{"check", "--fix=false"}, {"fix", "--fix"}} {
			b.Run(input.name+"/"+mode[0], func(b *testing.B) {
				dir := b.TempDir()
				small, large := input.make(input.n/10), input.make(input.n)
				costs := race(b, dir, 5, func() {
					put(b, filepath.Join(dir, "small.yaml"), small)
					put(b, filepath.Join(dir, "large.yaml"), large)
				}, guard("small", mode[1], "small.yaml"), guard("large", mode[1], "large.yaml"))
				b.ReportMetric(ratio(costs[1], costs[0]), "times-cpu")
				b.ReportMetric(costs[1].peakMB/costs[0].peakMB, "times-memory")
				b.ReportMetric(costs[1].peakMB, "large-peak-MB")
			})
		}
	}
}

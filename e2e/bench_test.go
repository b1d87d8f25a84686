//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

var (
	corpus   = flag.String("corpus", "", "the folder of manifests for the benchmarks")
	released = flag.String("program", "", "the manifest-guard to measure, built as a release is")
)

type contender struct {
	name string
	argv []string
}

func (c contender) run(b *testing.B, dir string) *os.ProcessState {
	b.Helper()
	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	cmd.Dir = dir
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 1 {
		b.Fatalf("%s: %v", c.name, err)
	}
	return cmd.ProcessState
}

// race runs the contenders in turn, again and again, so that all meet the same load.
// It gives each one's median processor time in milliseconds: user and system, children included.
func race(b *testing.B, dir string, rounds int, before func(), contenders ...contender) []float64 {
	b.Helper()
	times := make([][]float64, len(contenders))
	for range rounds {
		before()
		for i, c := range contenders {
			state := c.run(b, dir)
			times[i] = append(times[i], (state.UserTime()+state.SystemTime()).Seconds()*1000)
		}
	}
	medians := make([]float64, len(contenders))
	for i, c := range contenders {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2]
		b.ReportMetric(medians[i], c.name+"-cpu-ms")
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

// peakMB asks GNU time, because the peak that the kernel reports for a child starts at its parent's size.
func peakMB(b *testing.B, dir string, c contender) float64 {
	b.Helper()
	file := filepath.Join(b.TempDir(), "peak")
	contender{"time", append([]string{"time", "--quiet", "--format=%M", "--output=" + file}, c.argv...)}.run(b, dir)
	var kilobytes float64
	content, err := os.ReadFile(file)
	if _, scanErr := fmt.Sscan(string(content), &kilobytes); err != nil || scanErr != nil {
		b.Fatal(err, scanErr)
	}
	return kilobytes / 1024
}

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
	b.ReportMetric(costs[1]/costs[0], "times-less-than-kubeconform")
	b.ReportMetric(costs[0]/costs[2], "times-ripgrep")
	b.ReportMetric(peakMB(b, *corpus, guard("guard", ".")), "guard-peak-MB")
}

func BenchmarkOneFile(b *testing.B) {
	const file = "testdata/examples/db.yaml"
	costs := race(b, projectRoot, 201, func() {}, guard("guard", file), kubeconform(b, file))
	b.ReportMetric(costs[0]/costs[1], "times-kubeconform")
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
	b.ReportMetric(costs[0]/costs[1], "times-git")
}

// BenchmarkGrowth measures what ten times the input costs, for each input of the limits test.
func BenchmarkGrowth(b *testing.B) {
	for _, input := range strains() {
		for _, mode := range [][2]string{{"check", "--fix=false"}, {"fix", "--fix"}} {
			b.Run(input.name+"/"+mode[0], func(b *testing.B) {
				dir := b.TempDir()
				smallText, largeText := input.make(input.n/10), input.make(input.n)
				reset := func() {
					put(b, filepath.Join(dir, "small.yaml"), smallText)
					put(b, filepath.Join(dir, "large.yaml"), largeText)
				}
				small, large := guard("small", mode[1], "small.yaml"), guard("large", mode[1], "large.yaml")
				costs := race(b, dir, 5, reset, small, large)
				b.ReportMetric(costs[1]/costs[0], "times-cpu")
				reset()
				peak := peakMB(b, dir, large)
				b.ReportMetric(peak/peakMB(b, dir, small), "times-memory")
				b.ReportMetric(peak, "large-peak-MB")
			})
		}
	}
}

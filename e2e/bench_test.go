//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	corpus   = flag.String("corpus", "", "the folder of manifests for the benchmarks")
	charts   = flag.String("charts", "", "the folder of Helm charts for the benchmarks")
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
	err := cmd.Run()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 1 {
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
		medians[i] = percentile(times[i], 50)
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

// lastRelease is the commit that the targets compare with.
const lastRelease = "374bd2d"

// lastSource is a folder with the source of that commit. Its modules are at hand.
func lastSource(b *testing.B) string {
	dir := b.TempDir()
	mustRun(b, projectRoot, "sh", "-c", `git archive "$0" | tar -x -C "$1" && go -C "$1" mod download`, lastRelease, dir)
	return dir
}

// baseline is the program of that commit, built as a release is.
func baseline(b *testing.B) string {
	built := filepath.Join(b.TempDir(), "manifest-guard")
	mustRun(b, lastSource(b), "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", built, "./cmd/manifest-guard")
	return built
}

// mustRun gives the output of a program, without its last newline.
func mustRun(b *testing.B, dir, name string, args ...string) string {
	b.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s %q: %v: %s", name, args, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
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
	if *corpus == "" {
		b.Skip("DIR names no folder")
	}
	costs := race(b, *corpus, 5, func() {}, guard("guard", "."), kubeconform(b, "."))
	b.ReportMetric(costs[1]/costs[0], "times-less-than-kubeconform")
	b.ReportMetric(peakMB(b, *corpus, guard("guard", ".")), "guard-peak-MB")
}

// BenchmarkCharts counts helm's time also for the charts that it refuses, which is less than a rendering takes.
func BenchmarkCharts(b *testing.B) {
	if *charts == "" {
		b.Skip("CHARTS names no folder")
	}
	const eachChart = `find . -type d -exec test -f '{}/Chart.yaml' ';' -prune -print0`
	listed := mustRun(b, *charts, "sh", "-c", eachChart)
	dirs := strings.Split(strings.TrimSuffix(listed, "\x00"), "\x00")
	helm := contender{"helm", append([]string{"sh", "-c", `for chart; do helm template "$chart"; done; true`, "sh"}, dirs...)}
	costs := race(b, *charts, 3, func() {}, guard("guard", "."), helm)
	b.ReportMetric(float64(len(dirs)), "charts")
	b.ReportMetric(costs[0]/costs[1], "times-helm")
	b.ReportMetric(peakMB(b, *charts, guard("guard", ".")), "guard-peak-MB")
}

// BenchmarkColdBuild builds as pre-commit does, with the modules at hand and nothing compiled.
func BenchmarkColdBuild(b *testing.B) {
	cache := filepath.Join(b.TempDir(), "cache")
	build := func(name, dir string) contender {
		const script = `rm -rf "$0" && GOCACHE=$0 GOBIN=$0/bin go -C "$1" install ./... || exit 2`
		return contender{name, []string{"sh", "-c", script, cache, dir}}
	}
	costs := race(b, projectRoot, 3, func() {}, build("now", projectRoot), build(lastRelease, lastSource(b)))
	b.ReportMetric(costs[0]/costs[1], "times-"+lastRelease)
}

const oneFile = "testdata/examples/db.yaml"

func BenchmarkOneFile(b *testing.B) {
	costs := race(b, projectRoot, 201, func() {}, guard("guard", oneFile), kubeconform(b, oneFile))
	b.ReportMetric(costs[0]/costs[1], "times-kubeconform")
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

func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[len(values)*percent/100]
}

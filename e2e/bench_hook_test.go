//go:build e2e && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkHook stages the latest commits of each repository in the corpus, one at a time, in a clone.
func BenchmarkHook(b *testing.B) {
	const commitsEach = "12"
	repositories, _ := filepath.Glob(filepath.Join(*corpus, "*", ".git"))
	if *corpus == "" || repositories == nil {
		b.Skip("DIR names no folder of repositories")
	}
	contenders := []contender{guard("guard", "--staged"), {lastRelease, []string{baseline(b), "--staged"}}}
	times := make([][]float64, len(contenders))
	for _, source := range repositories {
		dir := b.TempDir()
		mustRun(b, dir, "git", "clone", "--quiet", "--shared", "--no-checkout", source, ".")
		// The remote tells a deployer's paths in this repository from those in another.
		mustRun(b, dir, "git", "remote", "set-url", "origin", mustRun(b, source, "git", "config", "--default=.", "remote.origin.url"))
		for commit := range strings.FieldsSeq(mustRun(b, dir, "git", "rev-list", "--min-parents=1", "--no-merges", "-n", commitsEach, "HEAD")) {
			mustRun(b, dir, "git", "checkout", "--quiet", "--force", commit)
			mustRun(b, dir, "git", "reset", "--quiet", "--soft", commit+"^")
			for i, cost := range race(b, dir, 3, func() {}, contenders...) {
				times[i] = append(times[i], cost)
			}
		}
	}
	b.ReportMetric(float64(len(times[0])), "commits")
	for i, c := range contenders {
		b.ReportMetric(percentile(times[i], 50), c.name+"-cpu-ms")
		b.ReportMetric(percentile(times[i], 90), c.name+"-p90-cpu-ms")
	}
}

func BenchmarkStaged(b *testing.B) {
	dir := b.TempDir()
	git := func(args ...string) { mustRun(b, dir, "git", append([]string{"-c", "gc.auto=0"}, args...)...) }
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

package action

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

func finding(file string, severity rules.Severity, fix rules.Fix) engine.Diagnostic {
	f := engine.Diagnostic{Identity: engine.Identity{Severity: severity}, Fix: fix, Headline: "a fault", Consequence: "it breaks", Remedy: "mend it"}
	f.File, f.Key.Rule, f.Start.Line = file, "some-rule", 1
	return f
}

func runOf(findings ...engine.Diagnostic) *Run {
	return &Run{
		Inputs: &Inputs{Paths: []string{"."}}, Scope: &Scope{}, Result: &scan.Result{Folder: ".", Findings: findings},
	}
}

func TestSummaryKeepsUntrustedTextAsText(t *testing.T) {
	const hostile = "EVIL</code></table><img src=x>\n\n# EVIL [a](https://example.test) | ``` @someone &lt;"
	f := finding(hostile, rules.Error, rules.Safe)
	f.Headline, f.Excerpt = hostile, redact.Excerpt{Before: hostile, Marked: hostile, After: hostile + "</pre>"}
	r := runOf(f)
	r.blobs = "https://host.test/"
	r.Scope.Notice = hostile
	r.Result.Folder = hostile
	r.Result.Errors = []error{errors.New(hostile)}
	r.Result.Skipped, r.Result.Repairs = []deploy.Gap{{Path: hostile, Reason: hostile}}, []scan.Repair{{File: hostile, Fixed: 1}}

	summary, seen := r.summary(maxSummary), 0
	ownTags := regexp.MustCompile(`</?(p|tr|td|code|pre|ins|a)>|<a href="[^"<> ]*">`)
	inCode := regexp.MustCompile(`<code>.*?</code>|<pre>.*?</pre>|<a href="https://host.test/[^"<> ]*">`)
	for line := range strings.Lines(summary) {
		if !strings.Contains(line, "EVIL") {
			continue
		}
		seen++
		if (!strings.HasPrefix(line, "<p>") && !strings.HasPrefix(line, "<tr>")) || strings.Contains(ownTags.ReplaceAllString(line, ""), "<") {
			t.Errorf("markup gets through in %q", line)
		}
		if rest := inCode.ReplaceAllString(line, ""); strings.Contains(rest, "@") || strings.Contains(rest, "https:") {
			t.Errorf("a mention or a link gets through in %q", line)
		}
	}
	if seen != 6 || strings.Count(summary, "</table>") != 4 {
		t.Errorf("want the text on 6 lines, and 4 tables:\n%s", summary)
	}
}

func TestSummaryLinksToTheHeadAndShowsTheExcerpt(t *testing.T) {
	f := finding("a b#?.yaml", rules.Error, rules.NoFix)
	f.Start.Line, f.Excerpt = 7, redact.Excerpt{Before: `  password: "••••`, Marked: `\n`, After: `"`, EndsLine: true}
	r, path := runOf(f), filepath.Join(t.TempDir(), "summary")
	r.Scope.Commit, r.Result.Folder = "HEAD_SHA", "deploy"
	runner := map[string]string{"GITHUB_STEP_SUMMARY": path, "GITHUB_SERVER_URL": "https://host.test", "GITHUB_REPOSITORY": "OWNER/kiln", "GITHUB_SHA": "MERGE_SHA"}
	err := r.Publish(io.Discard, func(name string) string { return runner[name] })
	summary, _ := os.ReadFile(path)
	for _, want := range []string{`<a href="https://host.test/OWNER/kiln/blob/HEAD_SHA/deploy/a%20b%23%3F.yaml#L7">`, `<pre>password: "••••<ins>\n</ins>"</pre>`} {
		if err != nil || !strings.Contains(string(summary), want) {
			t.Errorf("%v; %s is not in:\n%s", err, want, summary)
		}
	}
}

func TestSummaryStaysWithinItsLimitAndKeepsTheErrors(t *testing.T) {
	const warnings = 12000
	r := runOf()
	for i := range warnings {
		r.Result.Findings = append(r.Result.Findings, finding(fmt.Sprintf("deploy/é%d.yaml", i), rules.Warning, rules.Safe))
	}
	r.Result.Findings = append(r.Result.Findings, finding("last.yaml", rules.Error, rules.NoFix))
	path := filepath.Join(t.TempDir(), "summary")
	earlier := strings.Repeat("earlier\n", 1000)
	if err := os.WriteFile(path, []byte(earlier), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := r.Publish(io.Discard, func(name string) string { return map[string]string{"GITHUB_STEP_SUMMARY": path}[name] }); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	summary := string(content)
	if err != nil || len(summary) > maxSummary || len(summary) < maxSummary-1000 || !strings.HasPrefix(summary, earlier) {
		t.Fatalf("the summary has %d bytes (%v)", len(summary), err)
	}
	leftOut := warnings - strings.Count(summary, "<td>warning</td>")
	for _, want := range []string{"last.yaml:1", "manifest-guard --fix -- .\n", "</table>\n\n<p>A job summary is limited to 1 MiB, so this one leaves out " + strconv.Itoa(leftOut) + " rows."} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q", want)
		}
	}
}

func TestRepairCommand(t *testing.T) {
	safe, unsafe := finding("-a.yaml", rules.Error, rules.Safe), finding("b.yaml", rules.Warning, rules.Unsafe)
	changed := &Scope{Changes: &git.Changes{}, Base: "BASE"}
	onlyNew, unprintable := runOf(safe), runOf(finding("a\n```\nb.yaml", rules.Error, rules.Safe))
	onlyNew.Scope, onlyNew.Inputs.OnlyNew, unprintable.Scope = changed, true, changed
	for _, c := range []struct {
		run   *Run
		grade rules.Fix
		want  string
	}{
		{runOf(safe, safe, unsafe), rules.Safe, "manifest-guard --fix -- ./-a.yaml"},
		{runOf(safe, unsafe), rules.Unsafe, "manifest-guard --fix --unsafe-fixes -- ./-a.yaml b.yaml"},
		{runOf(safe), rules.Unsafe, ""},
		{runOf(unsafe, finding("note.yaml", rules.Note, rules.Safe), finding("c.yaml", rules.Error, rules.NoFix)), rules.Safe, ""},
		{onlyNew, rules.Safe, "manifest-guard --fix --since BASE --only-new -- ./-a.yaml"},
		{unprintable, rules.Safe, "manifest-guard --fix --since BASE -- ."},
	} {
		if got := c.run.repairCommand(c.grade); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

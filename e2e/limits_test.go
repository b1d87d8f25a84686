//go:build e2e && linux

package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkeys"
)

const (
	limitsHead  = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: kiln\ndata:\n"
	limitsFault = limitsHead + "  a: \"YWJj\\n\"\n"
)

func numbered(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i, i+1)
	}
	return out.String()
}

func indented(s string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(s, "\n"), "\n", "\n  ") + "\n"
}

// strain is an input that grows with n, and the exit statuses of a check and of a fix.
type strain struct {
	name         string
	n            int
	make         func(n int) string
	check, fixed int
}

func strains() []strain {
	ca := testkeys.Authority("limits").Certificate
	return []strain{
		{"alias bomb", 1000, func(n int) string {
			return limitsFault + "x0: &a0 [x]\n" + numbered(n, "x%[2]d: &a%[2]d [*a%[1]d, *a%[1]d, *a%[1]d, *a%[1]d, *a%[1]d]\n")
		}, 1, 0},
		{"merge bomb", 1000, func(n int) string {
			return limitsFault + "x0: &a0 {x: y}\n" + numbered(n, "x%[2]d: &a%[2]d {<<: [*a%[1]d, *a%[1]d, *a%[1]d]}\n")
		}, 1, 0},
		{"alias cycles", 20_000, func(n int) string { return limitsFault + numbered(n, "x%[2]d: &a%[1]d [*a%[1]d]\n") }, 1, 0},
		{"aliases of a long value", 20_000, func(n int) string {
			return limitsHead + "  a: &a \"" + strings.Repeat("YWJj", n) + "\\n\"\n" + numbered(n, "  k%d-%d: *a\n")
		}, 1, 0},
		{"nested brackets", 100_000, func(n int) string { return limitsFault + "x: " + strings.Repeat("[", n) + "\n" }, 1, 1},
		{"nested brackets in JSON", 100_000, func(n int) string {
			return limitsHead + "  .dockerconfigjson: " + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("[", n))) + "\n"
		}, 1, 1},
		{"long line", 10 << 20, func(n int) string { return limitsHead + "  a: \"" + strings.Repeat("YWJj", n/4) + "\\n\"\n" }, 1, 0},
		{"faults on one line", 20_000, func(n int) string { return limitsHead + "  {" + numbered(n, `k$é%d-%d: "YWJj\n", `) + "}\n" }, 1, 0},
		{"faulty documents", 20_000, func(n int) string { return strings.Repeat("---\n"+limitsFault, n) }, 1, 0},
		{"broken documents", 20_000, func(n int) string { return strings.Repeat("---\n"+limitsHead+"  a: [\n", n) }, 1, 1},
		{"faulty keys", 20_000, func(n int) string { return limitsHead + numbered(n, "  k%d-%d: |\n    YWJj\n") }, 1, 0},
		{"ignored keys", 20_000, func(n int) string {
			return limitsHead + numbered(n, "  k%d-%d: x y # manifest-guard: ignore base64-invalid\n")
		}, 0, 0},
		{"faulty keys in a template", 20_000, func(n int) string {
			return limitsHead + numbered(n, "{{- if .a }}\n  k%d-%d: x y\n{{- end }}\n")
		}, 1, 1},
		{"faulty keys in a string", 20_000, func(n int) string {
			return "a: |\n" + indented(limitsHead+numbered(n, "  k%d-%d: \"YWJj\\n\"\n"))
		}, 1, 0},
		{"faulty keys under base64", 20_000, func(n int) string {
			return limitsHead + "  a: " + base64.StdEncoding.EncodeToString([]byte(limitsHead+numbered(n, "  k%d-%d: \"YWJj\\n\"\n"))) + "\n"
		}, 1, 0},
		{"aliases of faulty YAML", 20_000, func(n int) string {
			return "a: &a |\n" + indented(limitsFault+numbered(n, "  k%d-%d: YWJj\n")) + numbered(n, "k%d-%d: *a\n")
		}, 1, 0},
		{"edits that cannot be verified", 5000, func(n int) string {
			return limitsHead + numbered(n, "  0x%[1]x: \"YWJj\\n\"\n  %[1]d: YWJj # %[2]d\n")
		}, 1, 1},
		{"nested conditions", 40_000, func(n int) string {
			return strings.Repeat("{{ if .a }}\n", n) + limitsFault + strings.Repeat("{{ end }}\n", n)
		}, 1, 1},
		{"nested substitutions", 40_000, func(n int) string {
			return limitsHead + "  a.sh: " + base64.StdEncoding.EncodeToString([]byte("a \\ \n"+strings.Repeat("$(", n)+strings.Repeat(")", n))) + "\n  b: x y\n"
		}, 1, 1},
		{"glued certificates", 5000, func(n int) string { return fmt.Sprintf("ca: %q\n", strings.Repeat(strings.TrimSpace(ca), n)) }, 1, 0},
		{"faulty strings in one JSON value", 5000, func(n int) string {
			return "a: '[" + strings.Repeat(fmt.Sprintf("%q,", strings.ReplaceAll(ca, "\n", " ")), n) + "0]'\n"
		}, 1, 0},
	}
}

// capped runs the program with 2 GB of memory, and a minute of processor time as a guard against a hang.
func capped(s shell, status int, args ...string) outcome {
	s.t.Helper()
	o := s.run("sh", append([]string{"-c", `ulimit -d 2000000 && ulimit -t 60 && exec "$0" "$@"`, program}, args...)...)
	if o.status != status || strings.Contains(o.stderr, "goroutine") {
		s.t.Fatalf("%q exits %d, not %d: %.300s%.300s", args, o.status, status, o.stderr, o.stdout)
	}
	return o
}

func TestLimitsStrain(t *testing.T) {
	for _, input := range strains() {
		t.Run(input.name, func(t *testing.T) {
			s := newShell(t)
			s.write("m.yaml", input.make(input.n))
			capped(s, input.check, "m.yaml")
			capped(s, input.check, "--diff", "m.yaml")
			capped(s, input.fixed, "--fix", "m.yaml")
			capped(s, input.fixed, "m.yaml")
		})
	}
}

func TestLimitsFailANamedFileAndSkipAWalkedOne(t *testing.T) {
	nested := "a few words"
	for range 12 {
		nested = base64.StdEncoding.EncodeToString([]byte(nested))
	}
	for limit, content := range map[string]string{
		"8 layers": limitsHead + "  a: " + nested + "\n",
		"64 MiB":   limitsFault + strings.Repeat("#\n", 32<<20),
	} {
		s := newShell(t)
		s.write("m.yaml", content)
		if o := capped(s, 2, "--fix", "m.yaml"); !strings.Contains(o.stderr, limit) || s.read("m.yaml") != content {
			t.Errorf("named, over %s: %s", limit, o.stderr)
		}
		if o := capped(s, 0, "--verbose"); !strings.Contains(o.stdout, "m.yaml: skipped") || !strings.Contains(o.stdout, limit) {
			t.Errorf("walked, over %s: %s", limit, o.stdout)
		}
	}
}

func TestLimitsSymlinkLoopAndBinaryFile(t *testing.T) {
	s := newShell(t)
	s.write("sub/image.yaml", "\x89PNG\r\n\x00\x00kind: Secret\n")
	for name, target := range map[string]string{"sub/up": "..", "a.yaml": "b.yaml", "b.yaml": "a.yaml"} {
		if err := os.Symlink(target, filepath.Join(s.dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	o := capped(s, 0, "--verbose", "--fix")
	if strings.Count(o.stdout, "skipped: a symbolic link") != 2 || strings.Count(o.stdout, "image.yaml: skipped: binary") != 1 {
		t.Error(o.stdout)
	}
	if o := capped(s, 2, "a.yaml"); !strings.Contains(o.stderr, "a.yaml: too many levels of symbolic links") {
		t.Error(o.stderr)
	}
}

func TestLimitsALargeListTakesTenTimesItsSize(t *testing.T) {
	const item = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kiln", "labels": {"a": "b"}}, "data": {"a": "b", "c": "d"}}`
	const count = 160_000
	for name, list := range map[string]string{
		"m.yaml": "apiVersion: v1\nitems:\n" + strings.Repeat("- "+item+"\n", count) + "-\n" + indented(limitsFault) + "kind: List\n",
		"m.json": `{"items": [` + strings.Repeat(item+",\n", count) + `{"kind": "Secret", "data": {"a": "YWJj\n"}}], "apiVersion": "v1", "kind": "List"}`,
	} {
		s := newShell(t)
		s.write(name, list)
		// The kernel counts the memory of a parent in its child's peak, so a small program stands between.
		o := s.expect(0, "time", "-f", "%M", program, "--fix", name)
		kilobytes, err := strconv.Atoi(strings.TrimSpace(o.stderr))
		if err != nil || kilobytes<<10 > 10*len(list) || !strings.Contains(o.stdout, "1 fixed") {
			t.Errorf("%s has %d KB, and takes %s%s", name, len(list)>>10, o.stderr, o.stdout)
		}
	}
}

func TestLimitsHostileChartsAreSkipped(t *testing.T) {
	templates := map[string]string{
		"loop":      "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
		"recursion": `{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
		"string":    `{{ $a := "a" }}{{ range until 99 }}{{ $a = print $a $a }}{{ end }}`,
		"strings":   `{{ $a := list }}{{ range until 9999 }}{{ $a = append $a (repeat 4000000 "a") }}{{ end }}`,
		"maps":      `{{ $a := dict }}{{ range until 99 }}{{ $a = deepCopy (dict "a" $a "b" $a) }}{{ end }}`,
		"nodes":     `a: [{{ repeat 3000000 "a," }}]`,
		"archive":   "",
	}
	s := newShell(t).with("GOMAXPROCS=8")
	for name, template := range templates {
		s.write(name+"/Chart.yaml", "apiVersion: v2\nname: kiln\nversion: 0.1.0\n")
		s.write(name+"/templates/a.yaml", template)
	}
	s.must("sh", "-c", "mkdir bomb archive/charts && truncate -s 300M bomb/zeros && tar -czf archive/charts/bomb.tgz bomb && rm -r bomb")
	s.write("m.yaml", limitsFault)
	report := capped(s, 1, "--verbose").stdout
	mentions(t, report, "m.yaml:")
	for name := range templates {
		mentions(t, report, name+"/Chart.yaml: skipped: the chart was not rendered: ")
	}
}

func TestLimitsManyFaultyDocumentsInAChart(t *testing.T) {
	s := newShell(t)
	s.write("Chart.yaml", "apiVersion: v2\nname: kiln\nversion: 0.1.0\n")
	s.write("templates/a.yaml", strings.Repeat(limitsFault+"  b: {{ b64enc .Release.Name }}\n---\n", 5000))
	mentions(t, capped(s, 1).stdout, "5000 warnings")
}

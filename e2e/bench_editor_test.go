//go:build e2e && linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// session is a language server with its client.
type session struct {
	*testing.B
	server  *exec.Cmd
	in      io.Writer
	out     *bufio.Reader
	version int
}

func startSession(b *testing.B, program, dir string) *session {
	server := exec.CommandContext(b.Context(), program, "lsp")
	server.Dir = dir
	in, _ := server.StdinPipe() // Start fails if these do
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = server.Wait() }) // the context has ended it
	s := &session{B: b, server: server, in: in, out: bufio.NewReader(out)}
	s.send(`"id": 1, "method": "initialize", "params": {}`)
	return s
}

func (s *session) send(message string) {
	if err := (jsonrpc2.VSCodeObjectCodec{}).WriteObject(s.in, json.RawMessage(`{"jsonrpc": "2.0", `+message+"}")); err != nil {
		s.Fatal(err)
	}
}

// edit opens or changes some files, and waits for the diagnostics of all.
func (s *session) edit(method string, texts testkit.Files) {
	s.version++
	awaited := map[string]bool{}
	for file, text := range texts {
		content, _ := json.Marshal(text)
		document := fmt.Sprintf(`"textDocument": {"uri": %q, "version": %d`, "file://"+file, s.version)
		if method == "didOpen" {
			document += fmt.Sprintf(`, "text": %s}`, content)
		} else {
			document += fmt.Sprintf(`}, "contentChanges": [{"text": %s}]`, content)
		}
		s.send(`"method": "textDocument/` + method + `", "params": {` + document + "}")
		awaited["file://"+file] = true
	}
	for len(awaited) > 0 {
		var message struct {
			Params struct {
				URI     string
				Version int
			}
		}
		if err := (jsonrpc2.VSCodeObjectCodec{}).ReadObject(s.out, &message); err != nil {
			s.Fatal(err)
		}
		if message.Params.Version == s.version {
			delete(awaited, message.Params.URI)
		}
	}
}

// spent is the server's processor time so far, in milliseconds.
func (s *session) spent() float64 {
	const userField, tick = 13, 10
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.server.Process.Pid))
	if err != nil {
		s.Fatal(err)
	}
	var user, system float64
	if _, err := fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:], " "), &user, &system); err != nil {
		s.Fatal(err)
	}
	return (user + system) * tick
}

// cost is that of some work, once the server has come to rest.
func (s *session) cost(work func()) float64 {
	s.rest()
	before := s.spent()
	work()
	return s.spent() - before
}

func (s *session) rest() {
	for before := -1.0; before != s.spent(); time.Sleep(100 * time.Millisecond) {
		before = s.spent()
	}
}

// typing opens some files, and types a comment at the end of one. It reports the opening, a keystroke, and the pause after the last.
func typing(b *testing.B, name, program, file string, open testkit.Files) (keystroke float64) {
	const keystrokes = 15
	s := startSession(b, program, filepath.Dir(file))
	opening := s.cost(func() { s.edit("didOpen", open) })
	for i := range keystrokes {
		typed := testkit.Files{file: open[file] + "\n# " + strings.Repeat("a", i)}
		keystroke += s.cost(func() { s.edit("didChange", typed) }) / keystrokes
	}
	before := s.spent()
	time.Sleep(1500 * time.Millisecond)
	s.rest()
	b.ReportMetric(opening, name+"-open-cpu-ms")
	b.ReportMetric(keystroke, name+"-keystroke-cpu-ms")
	b.ReportMetric(s.spent()-before, name+"-pause-cpu-ms")
	b.ReportMetric(0, "ns/op")
	return keystroke
}

// BenchmarkKeystrokeInChart types in the template of kube-prometheus-stack that has the most actions.
func BenchmarkKeystrokeInChart(b *testing.B) {
	const typed = "templates/prometheus/prometheus.yaml"
	chart, _ := filepath.Abs(filepath.Join(*charts, "kube-prometheus-stack"))
	read := func(names ...string) testkit.Files {
		texts := testkit.Files{}
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(chart, name))
			if err != nil {
				b.Skip("CHARTS names no folder with kube-prometheus-stack: ", err)
			}
			texts[filepath.Join(chart, name)] = string(content)
		}
		return texts
	}
	one := read(typed)
	eight := read(typed, "values.yaml", "templates/_helpers.tpl", "templates/prometheus/service.yaml", "templates/prometheus/ingress.yaml",
		"templates/alertmanager/alertmanager.yaml", "templates/alertmanager/secret.yaml", "templates/prometheus-operator/deployment.yaml")
	file := filepath.Join(chart, typed)
	before, now := typing(b, lastRelease, baseline(b), file, one), typing(b, "one", *released, file, one)
	b.ReportMetric(before/now, "times-less-than-"+lastRelease)
	b.ReportMetric(typing(b, "eight", *released, file, eight)/now, "eight-times-one")
}

func BenchmarkKeystrokeInManifest(b *testing.B) {
	const container = "  - name: app%[1]d\n    image: kiln:1.2\n    args: [--port, \"8080\"]\n    env:\n    - name: LEVEL\n      value: debug\n" +
		"    - name: PASSWORD\n      valueFrom:\n        secretKeyRef: {name: db, key: password}\n    ports: [{containerPort: 8080}]\n"
	const keystrokes = 200
	file := filepath.Join(b.TempDir(), "deploy.yaml")
	manifest := limitsFault + "---\napiVersion: v1\nkind: Pod\nmetadata: {name: kiln}\nspec:\n  containers:\n" + numbered(100, container)
	put(b, file, manifest)
	s := startSession(b, *released, filepath.Dir(file))
	s.edit("didOpen", testkit.Files{file: manifest})
	keystroke := s.cost(func() {
		for i := range keystrokes {
			s.edit("didChange", testkit.Files{file: manifest + "  hostname: " + strings.Repeat("a", i)})
		}
	}) / keystrokes
	validation := race(b, projectRoot, 11, func() {}, kubeconform(b, oneFile))[0]
	b.ReportMetric(keystroke, "keystroke-cpu-ms")
	b.ReportMetric(keystroke/validation, "times-kubeconform")
}

// BenchmarkReleases measures what ten times the releases of one chart cost. Each is an Application with a values file that has a fault.
func BenchmarkReleases(b *testing.B) {
	const fewest = 100
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app%[1]d}\nspec:\n  project: default\n" +
		"  destination: {namespace: n%[1]d}\n  source: {repoURL: ., path: chart, helm: {valueFiles: [../envs/%[1]d.yaml]}}\n"
	dir := b.TempDir()
	for name, releases := range map[string]int{"small": fewest, "large": 10 * fewest} {
		files := testkit.Files{
			"chart/Chart.yaml":            "apiVersion: v2\nname: kiln\nversion: 0.1.0\n",
			"chart/templates/app.yaml":    testkit.Reader("{{ .Release.Name }}", "heat"),
			"chart/templates/secret.yaml": testkit.Object("Secret", "db", "stringData:\n  password: {{ .Values.password | quote }}"),
			"chart/templates/config.yaml": testkit.Object("ConfigMap", "settings", "data: {{ toYaml .Values.settings | nindent 2 }}"),
		}
		for i := range releases {
			files[fmt.Sprint("apps/", i, ".yaml")] = fmt.Sprintf(application, i)
			files[fmt.Sprint("envs/", i, ".yaml")] = fmt.Sprintf("settings: {heat: h%[1]d, soak: %[1]d}\npasword: p%[1]d\n", i)
		}
		testkit.Write(b, filepath.Join(dir, name), files)
	}
	small, large := guard("small", "small"), guard("large", "large")
	costs := race(b, dir, 5, func() {}, small, large)
	b.ReportMetric(costs[1]/costs[0], "times-cpu")
	b.ReportMetric(peakMB(b, dir, large)/peakMB(b, dir, small), "times-memory")
}

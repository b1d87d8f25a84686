//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

const password = "celadon7"

// newPuller has a helm with no settings, and a repository that asks for archives.
func newPuller(t *testing.T) shell {
	home := t.TempDir()
	s := newShell(t).with("HELM_CONFIG_HOME="+home, "HELM_CACHE_HOME="+home, "HELM_DATA_HOME="+home, "DOCKER_CONFIG="+home)
	s.must("git", "init", "--quiet")
	s.write(".manifest-guard.yaml", "charts: {archives: .charts}\n")
	return s
}

// packageChart gives a folder with the archives of a chart that reads one key.
func packageChart(s shell, key string, versions ...string) string {
	source, dir := s.in(s.t.TempDir()), s.t.TempDir()
	source.write("Chart.yaml", testkit.ChartMetadata)
	source.write("templates/a.yaml", testkit.Object("ConfigMap", "kiln", "data:\n  a: {{ .Values."+key+" | quote }}"))
	for _, version := range versions {
		source.must("helm", "package", ".", "--version", version, "--destination", dir)
	}
	return dir
}

// serveCharts starts a chart repository on loopback, and counts its requests.
func serveCharts(s shell, dir string, needsLogin bool) (url string, requests *atomic.Int32) {
	s.must("helm", "repo", "index", dir)
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if _, given, _ := r.BasicAuth(); needsLogin && given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	return server.URL, requests
}

func remoteRelease(name, url, chart, version, values string) string {
	return fmt.Sprintf("apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: %[1]s}\nspec: {url: %[2]q}\n---\n"+
		"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %[1]s}\nspec:\n"+
		"  chart: {spec: {chart: %[3]q, version: %[4]q, sourceRef: {kind: HelmRepository, name: %[1]s}}}\n  values: %[5]s\n", name, url, chart, version, values)
}

func expectText(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(output, text) {
			t.Errorf("no %q in:\n%s", text, output)
		}
	}
}

func TestPullFromARepository(t *testing.T) {
	s := newPuller(t)
	url, requests := serveCharts(s, packageChart(s, "heat", "1.0.0", "1.2.0", "2.0.0"), false)
	s.write("a.yaml", remoteRelease("a", url, "kiln", "1.0.0", "{haet: high}"))
	s.write("b.yaml", remoteRelease("b", url, "absent", "1.0.0", "{}"))
	expectText(t, s.must(program), "2 skipped", "manifest-guard pull")

	pulled := s.expect(1, program, "pull")
	expectText(t, pulled.stdout+pulled.stderr, "[1/2] absent 1.0.0", "[2/2] kiln 1.0.0", "b.yaml: cannot get absent 1.0.0", "Pulled 1 chart; 0 already there, 1 failed")
	s.must("rm", "b.yaml")
	requests.Store(0)
	expectText(t, s.expect(1, program).stdout, "a.yaml:11:12: warning[value-unread]: haet", "kiln-1.0.0")
	expectText(t, s.must(program, "pull"), "Pulled 0 charts; 1 already there")
	if n := requests.Load(); n > 0 {
		t.Errorf("a check and a second pull make %d requests", n)
	}

	// The archives stay out of the commit, and the hook reads them all the same.
	s.must("git", "add", ".")
	if staged := s.must("git", "ls-files"); strings.Contains(staged, ".charts") {
		t.Error(staged)
	}
	expectText(t, s.expect(1, program, "--staged").stdout, "value-unread")

	s.write("a.yaml", remoteRelease("a", url, "kiln", "1.x", "{haet: high}"))
	s.must(program, "pull")
	expectText(t, s.expect(1, program).stdout, "kiln-1.2.0")
}

func TestPullKeepsNamesakesApart(t *testing.T) {
	s := newPuller(t)
	for _, key := range []string{"heat", "glaze"} {
		url, _ := serveCharts(s, packageChart(s, key, "1.0.0"), false)
		s.write(key+".yaml", remoteRelease(key, url, "kiln", "1.0.0", "{"+key+": a}"))
	}
	expectText(t, s.must(program, "pull"), "Pulled 2 charts")
	if report := s.must(program); strings.Contains(report, "skipped") {
		t.Error(report)
	}
}

func TestPullHasTheLoginsOfHelm(t *testing.T) {
	s := newPuller(t)
	url, _ := serveCharts(s, packageChart(s, "heat", "1.0.0"), true)
	s.write("a.yaml", remoteRelease("a", strings.Replace(url, "://", "://potter:wrong"+password+"@", 1), "kiln", "1.0.0", "{}"))
	if refused := s.expect(1, program, "pull"); strings.Contains(refused.stdout+refused.stderr, password) {
		t.Error(refused.stderr)
	}
	s.write("a.yaml", remoteRelease("a", url, "kiln", "1.0.0", "{}"))
	s.must("helm", "repo", "add", "potters", url, "--username", "potter", "--password", password)
	expectText(t, s.must(program, "pull"), "Pulled 1 chart")
}

func TestPullFromARegistry(t *testing.T) {
	s := newPuller(t)
	registry := exec.Command("crane", "registry", "serve", "--address", "127.0.0.1:0")
	log, err := registry.StderrPipe()
	if err != nil || registry.Start() != nil {
		t.Fatal("crane does not start", err)
	}
	t.Cleanup(func() { _, _ = registry.Process.Kill(), registry.Wait() })
	serving, _ := bufio.NewReader(log).ReadString('\n')
	port := regexp.MustCompile(`port (\d+)`).FindStringSubmatch(serving)
	if port == nil {
		t.Fatal(serving)
	}
	url := "oci://127.0.0.1:" + port[1] + "/charts"
	s.must("helm", "push", "--plain-http", filepath.Join(packageChart(s, "heat", "1.0.0+b1"), "kiln-1.0.0+b1.tgz"), url)
	s.write("helmfile.yaml", "releases:\n- {name: a, chart: '"+url+"/kiln', version: 1.0.0+b1, values: [{haet: high}]}\n")
	expectText(t, s.must(program, "pull", "--plain-http"), "Pulled 1 chart")
	expectText(t, s.expect(1, program).stdout, "helmfile.yaml:2:", "value-unread")
}

func TestPullGivesHelmNoFlagOfAManifest(t *testing.T) {
	s := newPuller(t)
	url, _ := serveCharts(s, packageChart(s, "heat", "1.0.0"), false)
	s.write("a.yaml", remoteRelease("a", url, "--untar", "1.0.0", "{}"))
	s.write("b.yaml", remoteRelease("b", url, "kiln", "--untar", "{}"))
	s.write("c.yaml", remoteRelease("c", "--untar", "kiln", "1.0.0", "{}"))
	s.write("d.yaml", remoteRelease("d", url, "../kiln", "1.0.0", "{}"))
	expectText(t, s.withWrapper("helm", "touch called").expect(1, program, "pull").stdout, "4 failed")
	if _, err := os.Stat(filepath.Join(s.dir, "called")); err == nil {
		t.Error("helm was run")
	}
}

func TestPullWritesNothingOutside(t *testing.T) {
	s, outside := newPuller(t), t.TempDir()
	url, _ := serveCharts(s, packageChart(s, "heat", "1.0.0"), false)
	s.write("a.yaml", remoteRelease("a", url, "kiln", "1.0.0", "{}"))
	s.must("ln", "-s", outside, ".charts")
	s.expect(1, program, "pull")
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Error(written)
	}
	s.write(".manifest-guard.yaml", "charts: {archives: ../charts}\n")
	expectText(t, s.expect(2, program, "pull").stderr, "outside the repository")
	s.write(".manifest-guard.yaml", "{}\n")
	expectText(t, s.expect(2, program, "pull").stderr, "charts: {archives: .charts}")
}

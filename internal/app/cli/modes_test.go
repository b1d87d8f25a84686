package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// absent is the variant of a file that is not there.
const absent = "\x00"

func configMap(name, entries string) string {
	return testkit.Object("ConfigMap", name, "data:\n  "+entries)
}

func application(helm string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: b}\nspec:\n  source:\n    repoURL: https://git.test/pottery/deploy\n    path: chart\n    helm: {" + helm + "}\n"
}

func glazeCRD(field string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: glazes.kiln.test}\nspec:\n  group: kiln.test\n  names: {kind: Glaze}\n" +
		"  versions:\n  - name: v1\n    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {" + field + "}}}}}\n"
}

const (
	component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
	script    = "run.sh: |\n    #!/bin/sh\n    OUT=/a\n    ls ${OUT}"
	fromVars  = "postBuild: {substituteFrom: [{kind: ConfigMap, name: variables}]}"
	inherits  = "patches:\n  - target: {kind: Kustomization}\n    patch: |\n      kind: Kustomization\n      metadata: {name: any}\n      spec: {postBuild: {substitute: {A: b}}}"
)

// variants are what each file of a generated repository may be. Most bear on some other file.
var variants = map[string][]string{
	"base/kustomization.yaml":    {"resources:\n- pod.yaml\n", "resources:\n- pod.yaml\n- map.yaml\n", "resources:\n- pod.yaml\n- map.yaml\n- ../lib\n", absent},
	"base/pod.yaml":              {testkit.Reader("base", "heat"), testkit.Reader("base", "soak"), absent},
	"base/map.yaml":              {configMap("settings", "heat: a"), configMap("settings", "soak: a"), configMap("setting", "heat: a"), absent},
	"lib/kustomization.yaml":     {"resources:\n- script.yaml\n- typed.yaml\n", "resources:\n- script.yaml\n", "resources:\n- script.yaml\n- release.yaml\n", absent},
	"lib/release.yaml":           {helmRelease("potters", ""), helmRelease("poters", "")},
	"sources/kustomization.yaml": {"resources:\n- source.yaml\n", "resources: []\n"},
	"sources/source.yaml":        {helmRepository("potters"), helmRepository("glazes"), absent},
	"lib/login.sops.yaml":        {testkit.Object("Secret", "login", "stringData: {password: a}"), absent},
	".sops.yaml":                 {"creation_rules: [{path_regex: sops.yaml$}]\n", absent},
	"lib/script.yaml":            {configMap("script", script), configMap("script", "host: ${DOMAIN}"), configMap("script", "a: b")},
	"lib/typed.yaml":             {configMap("typed", "open: yes"), configMap("typed", "day: 2026-01-02")},
	"prod/kustomization.yaml": {
		"resources:\n- ../base\n", "resources:\n- ../base\n- map.yaml\n", "resources:\n- ../base\npatches: [{path: patch.yaml}]\n",
		"resources:\n- ../base\nimages: [{name: app, newTag: a}]\n", "resources:\n- ../base\ncomponents: [../extra]\n", "secretGenerator: [{name: login, files: [../shared/password], envs: [app.env]}]\n", absent,
	},
	"prod/map.yaml":            {configMap("settings", "heat: a"), configMap("settings", "mode: a"), absent},
	"prod/patch.yaml":          {configMap("settings", "soak: b"), configMap("unrelated", "a: b"), absent},
	"prod/app.env":             {"MODE=fast\n", "MODE=\"fast\"\n", absent},
	"shared/password":          {"ochre", "ochre\n", absent},
	"extra/kustomization.yaml": {component, component + "replacements: [{path: a.yaml}]\n", component + "configMapGenerator: [{name: settings, behavior: merge, literals: [soak=c]}]\n"},
	"cluster/app.yaml": {
		testkit.Sync("app", "path: ./lib"), testkit.Sync("app", "path: ./lib\n  "+fromVars), testkit.Sync("app", "path: ./prod\n  "+fromVars),
		testkit.Sync("app", "path: ./loose\n  postBuild: {substitute: {DOMAIN: a}}"), absent,
	},
	"root/root.yaml":         {testkit.Sync("root", "path: ./cluster"), testkit.Sync("root", "path: ./cluster\n  "+inherits), absent},
	"cluster/variables.yaml": {configMap("variables", "DOMAIN: a"), configMap("variables", "DOMAIN: '1'"), configMap("variables", "REGION: a"), absent},
	"crds/glaze.yaml":        {glazeCRD("colour: {type: string}"), glazeCRD("color: {type: integer}"), absent},
	"loose/glaze.yaml":       {"apiVersion: kiln.test/v1\nkind: Glaze\nmetadata: {name: a}\nspec: {color: green}\n", absent},
	"loose/script.yaml":      {configMap("loose", script), absent},
	"loose/exempt.yaml":      {testkit.Object("ConfigMap", "exempt", "  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}\ndata:\n  "+script), configMap("exempt", script)},
	"chart/Chart.yaml":       {testkit.ChartMetadata + "appVersion: v1\n", testkit.ChartMetadata + "appVersion: '1.3'\n", absent},
	"chart/values.yaml":      {"port: http\nsize: '1'\n", "port: 80\nsize: 1\n", "port: [\n", absent},
	"chart/.helmignore":      {"files/\n", absent},
	"chart/files/app.json":   {`{"a": 1}`, `{"a": 1 "b": 2}`, absent},
	"chart/templates/a.yaml": {
		configMap("port", "PORT: {{ .Values.port }}"), configMap("file", `app.json: {{ .Files.Get "files/app.json" | quote }}`),
		testkit.Object("ConfigMap", "version", "  labels: {version: {{ .Chart.AppVersion }} }"), testkit.Reader("chart", "heat"),
	},
	"chart/templates/b.yaml": {configMap("settings", "heat: a"), configMap("settings", `{{ include "key" . }}: a`), absent},
	"chart/templates/_h.tpl": {`{{ define "key" }}heat{{ end }}`, `{{ define "key" }}soak{{ end }}`},
	"envs/prod.yaml":         {"port: https\n", "port: 443\n", "port: false\nsize: a\n", absent},
	"envs/app.yaml":          {application("valueFiles: [../envs/prod.yaml]"), application("valuesObject: {prot: a}"), application("parameters: [{name: port, value: '1'}]"), absent},
	"helmfile.yaml":          {"releases: [{name: a, chart: ./other, values: [envs/prod.yaml]}]\n", "releases: [{name: a, chart: ./chart}]\n", absent},
	"other/ci/a-values.yaml": {"port: 1\n", "prot: a\n", absent},
	"envs/release.yaml":      {"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}\n  values: {size: 1.10}\n", absent},
	"other/Chart.yaml":       {testkit.ChartMetadata},
	"other/templates/a.yaml": {configMap("other", "PORT: {{ .Values.port | default `http` }}")},
	".manifest-guard.yaml": {
		"charts: {releases: [{chart: other, values: [envs/prod.yaml]}]}\n", "rules: {key-missing: off}\n", "exclude: [lib]\n",
		"flux: {substituted: [loose]}\n", absent,
	},
}

type reported struct {
	Rule, Severity, File, Object, Path string
	Line                               int
	// Text is the faulty line, since a fault with another value is a new one.
	Text string
}

func findingsOf(t rapid.TB, args ...string) []reported {
	var out, errs strings.Builder
	var report struct{ Findings []reported }
	status := Main(append([]string{"--format", "json"}, args...), nil, &out, &errs)
	if err := json.Unmarshal([]byte(out.String()), &report); err != nil || status == exitFailure {
		t.Fatalf("%s: %s", args, errs.String())
	}
	for i, f := range report.Findings {
		content, _ := os.ReadFile(f.File)
		report.Findings[i].Text = strings.Split(string(content), "\n")[f.Line-1]
	}
	return report.Findings
}

// failing lists the errors and warnings that are in one report, and not in another.
func failing(findings, without []reported) (lines []string) {
	spell := func(f reported) string {
		return fmt.Sprint(f.File, " ", f.Rule, " ", f.Severity, " ", f.Object, " ", f.Path, f.Text)
	}
	for _, f := range findings {
		if f.Severity != "note" && !slices.ContainsFunc(without, func(old reported) bool { return spell(old) == spell(f) }) {
			lines = append(lines, spell(f))
		}
	}
	return lines
}

func save(t *testing.T, dir string, files testkit.Files) {
	for name, content := range files {
		_ = os.Remove(filepath.Join(dir, name)) // it need not be there
		if content != absent {
			testkit.Write(t, dir, testkit.Files{name: content})
		}
	}
}

func TestEveryModeGivesWhatTwoFullRunsDifferBy(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Git(t, dir, "init", "-q")
	testkit.Git(t, dir, "remote", "add", "origin", "https://git.test/pottery/deploy")
	for name, value := range map[string]string{"INPUT_ONLY_NEW": "true", "INPUT_BASE": "HEAD~", "GITHUB_EVENT_NAME": "", "GITHUB_EVENT_PATH": "", "GITHUB_OUTPUT": "", "GITHUB_STEP_SUMMARY": ""} {
		t.Setenv(name, value)
	}
	paths, crossing := slices.Sorted(maps.Keys(variants)), 0
	rapid.Check(t, func(r *rapid.T) {
		before, change := testkit.Files{}, testkit.Files{}
		for _, path := range paths {
			before[path] = rapid.SampledFrom(variants[path]).Draw(r, path)
		}
		for _, path := range rapid.SliceOfN(rapid.SampledFrom(paths), 2, 5).Draw(r, "changed") {
			if content := rapid.SampledFrom(variants[path]).Draw(r, path); content != before[path] {
				change[path] = content
			}
		}
		commit := func() { testkit.Git(t, dir, "commit", "-q", "--allow-empty", "-m", "files") }
		save(t, dir, before)
		testkit.Git(t, dir, "add", "-A")
		commit()
		old := findingsOf(r)
		inEditor := diagnosticsOf(r, t, dir, change)
		save(t, dir, change)
		now := findingsOf(r)
		added := failing(now, old)
		if slices.ContainsFunc(added, func(line string) bool { return change[strings.Fields(line)[0]] == "" }) {
			crossing++
		}
		agree := func(mode string, got, want []string) {
			if !slices.Equal(got, want) {
				r.Fatalf("%s finds %q, and not %q", mode, got, want)
			}
		}
		agree("--since", failing(findingsOf(r, "--since", "HEAD", "--only-new"), nil), added)
		testkit.Git(t, dir, "add", "-A")
		agree("--staged", failing(findingsOf(r, "--staged", "--only-new"), nil), added)
		present := slices.DeleteFunc(slices.Collect(maps.Keys(change)), func(path string) bool { return change[path] == absent })
		hooked := findingsOf(r, append([]string{"--deleted", "--as-walk"}, present...)...)
		agree("--as-walk", failing(hooked, old), added)
		agree("--as-walk, beyond a full run,", failing(hooked, now), nil)
		commit()
		agree("the Action", annotatedBy(r), linesOf(slices.DeleteFunc(slices.Clone(now), func(f reported) bool { return failing([]reported{f}, old) == nil })))
		agree("the editor", inEditor, linesOf(now))
	})
	if crossing == 0 {
		t.Error("no change caused a finding in another file")
	}
}

func linesOf(findings []reported) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.File, ":", f.Line, " ", f.Rule))
	}
	slices.Sort(lines)
	return lines
}

var annotation = regexp.MustCompile(`(?m)^::\w+ file=([^,]+),line=(\d+),.*title=manifest-guard ([\w-]+)::`)

func annotatedBy(r *rapid.T) (lines []string) {
	var out strings.Builder
	if Main([]string{"github-action"}, nil, &out, &out) == exitFailure {
		r.Fatal(out.String())
	}
	for _, match := range annotation.FindAllStringSubmatch(out.String(), -1) {
		lines = append(lines, match[1]+":"+match[2]+" "+match[3])
	}
	slices.Sort(lines)
	return lines
}

// diagnosticsOf opens every manifest in the language server, the changed ones with their unsaved texts. Deletions are saved.
func diagnosticsOf(r *rapid.T, t *testing.T, dir string, change testkit.Files) []string {
	messages := []string{`"id": 1, "method": "initialize"`}
	for _, path := range slices.Sorted(maps.Keys(variants)) {
		if change[path] == absent {
			save(t, dir, testkit.Files{path: absent})
		}
		saved, _ := os.ReadFile(path)
		if content := cmp.Or(change[path], string(saved)); content != absent && content != "" {
			uri := "file://" + filepath.ToSlash(filepath.Join(dir, path))
			messages = append(messages, fmt.Sprintf(`"method": "textDocument/didOpen", "params": {"textDocument": {"uri": %q, "text": %q}}`, uri, content))
		}
	}
	var session, out strings.Builder
	for _, message := range append(messages, `"id": 2, "method": "shutdown"`, `"method": "exit"`) {
		fmt.Fprintf(&session, "Content-Length: %d\r\n\r\n{%s}", len(message)+len("{}"), message)
	}
	if Main([]string{"lsp"}, strings.NewReader(session.String()), &out, io.Discard) != exitClean {
		r.Fatal(out.String())
	}
	return published(dir, out.String())
}

// published are the last diagnostics of each file in a server's output.
func published(dir, output string) []string {
	byFile := map[string][]reported{}
	for frame := range strings.SplitSeq(output, "Content-Length: ") {
		var message struct {
			Params struct {
				URI         string
				Diagnostics []struct {
					Code  string
					Range struct{ Start struct{ Line int } }
				}
			}
		}
		_, body, _ := strings.Cut(frame, "\r\n\r\n")
		_ = json.Unmarshal([]byte(body), &message) // only diagnostics count
		file := strings.TrimPrefix(message.Params.URI, "file://"+filepath.ToSlash(dir)+"/")
		byFile[file] = nil
		for _, d := range message.Params.Diagnostics {
			byFile[file] = append(byFile[file], reported{File: file, Rule: d.Code, Line: d.Range.Start.Line + 1})
		}
	}
	return linesOf(slices.Concat(slices.Collect(maps.Values(byFile))...))
}

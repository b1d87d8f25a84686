package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func pod(container string) string {
	return testkit.Object("Pod", "app", "spec:\n  containers:\n  - name: app\n    image: app:1\n    "+container)
}

func patches(target, patch string) string {
	entry := "patches:\n- patch: |\n    " + strings.ReplaceAll(strings.TrimSpace(patch), "\n", "\n    ") + "\n"
	if target != "" {
		entry += "  target: {" + target + "}\n"
	}
	return entry
}

// inSpec indents the fields of a kustomization for a sync.
func inSpec(fields string) string { return strings.ReplaceAll(strings.TrimSpace(fields), "\n", "\n  ") }

func fluxObject(group, kind, name, spec string) string {
	return "apiVersion: " + group + ".toolkit.fluxcd.io/v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\nspec: " + spec + "\n"
}

func helmRelease(source, rest string) string {
	return strings.Replace(fluxObject("helm", "HelmRelease", "app", "{interval: 1h, chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: "+source+"}}}"+rest+"}"), "/v1", "/v2", 1)
}

func helmRepository(name string) string {
	return fluxObject("source", "HelmRepository", name, "{url: 'https://charts.test', interval: 1h}")
}

func substituting(variables string) string {
	return testkit.Sync("app", "path: ./app\n  postBuild: {substitute: {"+variables+"}}")
}

const (
	argoApplication = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: b}\nspec: {project: a, destination: {name: a}, source: {repoURL: 'https://git.test/a', path: app, kustomize: {components: [../gone]}}}\n"

	ciphertext = "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]"
	signature  = "\nsops: {mac: '" + ciphertext + "', encrypted_regex: ^stringData$}"
)

// failuresOf lists the errors and warnings of a full run, as "FILE:LINE RULE".
func failuresOf(t *testing.T, files testkit.Files) (found []string, report string) {
	report, _ = run(t, files, "--format", "json")
	var parsed struct{ Findings []reported }
	if err := json.Unmarshal([]byte(report), &parsed); err != nil {
		t.Fatal(report)
	}
	return linesOf(slices.DeleteFunc(parsed.Findings, func(f reported) bool { return f.Severity == "note" })), report
}

func TestWhatOnlyABuildShows(t *testing.T) {
	base := testkit.Files{
		"app/kustomization.yaml": "resources:\n- pod.yaml\n- map.yaml\n", "app/map.yaml": configMap("settings", "heat: a"),
		"app/pod.yaml": pod("env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: heat}}}]"),
	}
	overlay := func(rest string) testkit.Files {
		return testkit.Files{"prod/kustomization.yaml": "resources: [../app]\n" + rest}
	}
	flux := func(sync, entries string) testkit.Files {
		return testkit.Files{"sync.yaml": sync, "app/map.yaml": configMap("settings", "heat: a\n  "+entries)}
	}
	secret := func(entries string) string { return testkit.Object("Secret", "login", "stringData:\n  "+entries) }
	listing := func(file, content string) testkit.Files {
		return testkit.Files{"app/kustomization.yaml": "resources: [pod.yaml, map.yaml, " + file + "]\n", "app/" + file: content}
	}
	const fromSecret = "path: ./app\n  postBuild: {substituteFrom: [{kind: Secret, name: login}]}"
	for name, c := range map[string]struct {
		files testkit.Files
		// finds is empty where all is well. says is a part of the report.
		finds, says string
	}{
		"nothing wrong":            {overlay("namePrefix: a-\nnamespace: b\n"), "", ""},
		"a misspelt file":          {testkit.Files{"app/kustomization.yaml": "resources:\n- pod.yaml\n- maps.yaml\n"}, "app/kustomization.yaml:3 build-error", "app/map.yaml exists"},
		"a file that git ignores":  {testkit.Files{"app/kustomization.yaml": "resources: [local.yaml]\n", ".gitignore": "local.yaml\n"}, "", "is ignored by git"},
		"a path out of the root":   {testkit.Files{"app/kustomization.yaml": "resources: [../../a.yaml]\n"}, "", "outside the repository"},
		"a folder to copy":         {testkit.Files{"templates/a/kustomization.yaml": "resources: [../base]\n"}, "", "does not exist"},
		"a cycle":                  {testkit.Files{"a/kustomization.yaml": "resources: [../b]\n", "b/kustomization.yaml": "resources: [../a]\n"}, "b/kustomization.yaml:1 build-error", "makes a cycle"},
		"a unit in a comment":      {testkit.Files{"units/kustomization.yaml": "resources:\n- a.yaml\n# - ./b.yaml\n", "units/a.yaml": configMap("a", "b: c"), "units/b.yaml": argoApplication}, "", "does not exist"},
		"the same, listed":         {testkit.Files{"units/kustomization.yaml": "resources:\n- b.yaml\n# - b.yaml\n", "units/b.yaml": argoApplication}, "units/b.yaml:4 build-error", ""},
		"a misspelt field":         {overlay("namespaces: a\n"), "prod/kustomization.yaml:2 build-error", "Write namespace"},
		"a base twice":             {testkit.Files{"prod/kustomization.yaml": "resources:\n- ../app\n- ../app/map.yaml\n"}, "prod/kustomization.yaml:3 build-error", "twice"},
		"an old apiVersion":        {overlay(patches("", strings.Replace(pod("tty: true"), "v1", "v2", 1))), "prod/kustomization.yaml:7 build-error", "has the apiVersion v1"},
		"a pointer to nothing":     {overlay(patches("kind: Pod", "- {op: remove, path: /spec/hostname}")), "prod/kustomization.yaml:4 build-error", "does not exist"},
		"a first annotation":       {overlay(patches("kind: Pod", "- {op: add, path: /metadata/annotations/a, value: b}")), "", ""},
		"a misspelt target":        {overlay(patches("name: setings", "[]")), "prod/kustomization.yaml:5 patch-unused", "the build has settings"},
		"a label to opt in with":   {overlay(patches("labelSelector: tier=gold", "[]")), "", "patch-unused"},
		"replicas of nothing":      {overlay("replicas: [{name: app, count: 2}]\n"), "prod/kustomization.yaml:2 patch-unused", "rejects"},
		"a key that a patch drops": {overlay(patches("kind: ConfigMap", "- {op: move, from: /data/heat, path: /data/soak}")), "app/pod.yaml:9 key-missing", "prod/kustomization.yaml"},
		"a fault that no overlay deploys": {
			with(overlay(patches("", configMap("settings", "heat: b"))), "app/map.yaml", configMap("settings", "heat: 80")), "", "",
		},
		"the same with an overlay that does": {
			with(with(overlay(patches("", configMap("settings", "heat: b"))), "app/map.yaml", configMap("settings", "heat: 80")), "test/kustomization.yaml", "resources: [../app]\n"),
			"app/map.yaml:6 value-type", "",
		},
		"a number that a replacement copies": {
			with(overlay("replacements:\n- source: {kind: ConfigMap, fieldPath: data.heat}\n  targets: [{select: {kind: Pod}, fieldPaths: [metadata.labels.heat], options: {create: true}}]\n"),
				"app/map.yaml", configMap("settings", "heat: '80'")), "app/map.yaml:6 value-type", "only in the build output",
		},
		"a mount of no volume":    {testkit.Files{"app/pod.yaml": pod("volumeMounts: [{name: data, mountPath: /a}]")}, "app/pod.yaml:9 object-missing", ""},
		"a volume from a patch":   {with(overlay(patches("", testkit.Object("Pod", "app", "spec: {volumes: [{name: data}]}"))), "app/pod.yaml", pod("volumeMounts: [{name: data, mountPath: /a}]")), "", ""},
		"another namespace":       {testkit.Files{"app/map.yaml": configMap("settings\n  namespace: a", "heat: a"), "app/pod.yaml": strings.Replace(base["app/pod.yaml"], "spec:", "  namespace: b\nspec:", 1)}, "app/pod.yaml:10 object-missing", "namespace a"},
		"one of a series":         {testkit.Files{"app/map.yaml": configMap("settings-2", "heat: a")}, "", ""},
		"an unlisted source":      {with(listing("release.yaml", helmRelease("potters", "")), "app/source.yaml", helmRepository("potters")), "app/release.yaml:4 object-missing", "app/source.yaml"},
		"a source in other words": {listing("release.yaml", helmRelease("kiln-charts", "")+"---\n"+helmRepository("kiln")), "app/release.yaml:4 object-missing", "Change it to kiln"},
		"a source made by hand":   {listing("release.yaml", helmRelease("potters", "")+"---\n"+helmRepository("glazes")), "", ""},
		"a key for valuesFrom":    {listing("release.yaml", helmRelease("a", ", valuesFrom: [{kind: ConfigMap, name: settings}]")), "app/release.yaml:4 key-missing", "values.yaml"},
		"an optional one":         {listing("release.yaml", helmRelease("a", ", valuesFrom: [{kind: ConfigMap, name: settings, optional: true}]")), "", ""},
		"a name that lacks its hash": {
			testkit.Files{"app/kustomization.yaml": "resources: [release.yaml]\nconfigMapGenerator: [{name: values, literals: [a=b]}]\n", "app/release.yaml": helmRelease("a", ", valuesFrom: [{kind: ConfigMap, name: values}]")},
			"app/release.yaml:4 object-missing", "nameReference",
		},

		"a variable that is a boolean": {flux(substituting("A: 'yes'"), "b: ${A}"), "app/map.yaml:7 value-type", "sync.yaml"},
		"a variable with its quotes":   {flux(substituting(`A: '"80"'`), "b: ${A}"), "", ""},
		"a variable that breaks YAML":  {flux(substituting("A: 'a: b: c'"), "b: ${A}"), "app/map.yaml:7 build-error", ""},
		"a variable's name":            {flux(substituting("a-b: c"), "b: c"), "sync.yaml:8 build-error", ""},
		"an undefined one, once":       {flux(substituting("A: b"), "b.json: '{\"a\": ${ZONE}}'"), "app/map.yaml:7 flux-substitution", "the Flux Kustomization app"},
		"no variables at all":          {flux(testkit.Sync("app", "path: ./app\n  postBuild: {}"), "b: ${ZONE}"), "", ""},
		"the same, always":             {flux(testkit.Sync("app", "path: ./app\n  postBuild: {substituteStrategy: Always}"), "b: ${ZONE}"), "app/map.yaml:7 flux-substitution", ""},
		"a process ID":                 {flux(substituting("A: b"), "b: touch /tmp/lock.$$"), "app/map.yaml:7 flux-substitution", "$$$$"},
		"an escape":                    {flux(substituting("A: b"), "b: echo $$HOME $$? $${A}"), "", ""},
		"a Secret's variable":          {with(flux(testkit.Sync("app", fromSecret), "b: ${PIN}"), "login.yaml", secret("PIN: '73190482'")), "app/map.yaml:7 value-type", ""},
		"an encrypted one":             {with(flux(testkit.Sync("app", fromSecret), "b: ${PIN}"), "login.yaml", secret("PIN: '"+ciphertext+"'"+signature)), "", ""},
		"one that only a parent has": {
			testkit.Files{"root.yaml": testkit.Sync("root", "path: ./syncs\n  postBuild: {substitute: {ZONE: a}}"), "syncs/app.yaml": substituting("A: b"), "app/map.yaml": configMap("settings", "heat: ${ZONE}")},
			"app/map.yaml:6 flux-substitution", "",
		},
		"one that a parent passes on": {
			testkit.Files{"root.yaml": testkit.Sync("root", "path: ./syncs\n  postBuild: {substitute: {ZONE: a}}"), "syncs/app.yaml": substituting("ZONE: '${ZONE}'"), "app/map.yaml": configMap("settings", "heat: ${ZONE}")}, "", "",
		},
		"a tag that Flux rewrites": {
			testkit.Files{"sync.yaml": testkit.Sync("app", "path: ./app"), "app/kustomization.yaml": "resources: [pod.yaml, map.yaml]\nimages: [{name: app, newTag: 1.10}]\n"},
			"app/kustomization.yaml:2 value-type", `"fix": "unsafe"`,
		},
		"a field that Flux drops": {
			testkit.Files{"sync.yaml": testkit.Sync("app", "path: ./app"), "app/kustomization.yaml": "resources: [pod.yaml, map.yaml]\nnamespaces: a\n"},
			"app/kustomization.yaml:2 build-error", "Flux silently builds without it",
		},
		"the same where kustomize reads it too": {
			testkit.Files{
				"sync.yaml": testkit.Sync("app", "path: ./app"), "app/kustomization.yaml": "resources: [pod.yaml, map.yaml]\nnamespaces: a\n",
				"prod.yaml": testkit.Sync("prod", "path: ./prod"), "prod/kustomization.yaml": "resources: [../app]\n",
			},
			"app/kustomization.yaml:2 build-error", `"severity": "error"`,
		},
		"one in the Kustomization itself": {
			testkit.Files{"sync.yaml": testkit.Sync("app", "path: ./app\n  images: [{name: app, newTga: v1}]")}, "sync.yaml:8 key-dropped", "",
		},
		"an image that is a mapping": {
			testkit.Files{
				"app/kustomization.yaml": "resources: [pod.yaml, map.yaml, a.yaml]\nimages: [{name: app, newTag: v1}]\n",
				"app/a.yaml":             helmRelease("a", ", values: {containers: [{image: {tag: v1}}]}"),
			},
			"app/a.yaml:4 build-error", "cannot apply images",
		},
		"a shape that a rule reports too": {
			listing("a.yaml", testkit.Object("ServiceAccount", "a", "imagePullSecrets: [login]")), "app/a.yaml:5 value-type", "",
		},
		"a path of an artifact":                 {testkit.Files{"sync.yaml": strings.Replace(testkit.Sync("app", "path: ./gone"), "GitRepository", "OCIRepository", 1)}, "", "is not in this repository"},
		"a listed file that the source ignores": {testkit.Files{"sync.yaml": testkit.Sync("app", "path: ./app"), ".sourceignore": "pod.yaml\n"}, "app/kustomization.yaml:2 build-error", ".sourceignore"},

		"decryption from a parent": {
			testkit.Files{
				"root.yaml":      testkit.Sync("root", "path: ./syncs\n  "+inSpec(patches("kind: Kustomization", "- {op: add, path: /spec/decryption, value: {provider: sops}}"))),
				"syncs/app.yaml": testkit.Sync("app", "path: ./secrets"), "secrets/a.yaml": secret("a: '" + ciphertext + "'" + signature),
			}, "", "",
		},
		"no decryption":                 {testkit.Files{"sync.yaml": testkit.Sync("app", "path: ./secrets"), "secrets/a.yaml": secret("a: '" + ciphertext + "'" + signature)}, "sync.yaml:4 sops-mismatch", ""},
		"a value added by hand":         {testkit.Files{"a.yaml": secret("a: '" + ciphertext + "'\n  b: '73190482'" + signature)}, "a.yaml:7 sops-mismatch", ""},
		"a Secret that is covered":      {testkit.Files{".sops.yaml": "creation_rules: [{path_regex: sops.yaml$}]\n", "a.sops.yaml": secret("pin: '73190482'")}, "a.sops.yaml:6 sops-mismatch", ""},
		"a sample under a rule for all": {testkit.Files{".sops.yaml": "creation_rules: [{age: a}]\n", "a.yaml": secret("password: minio123")}, "", ""},
		"a token under a rule for all":  {testkit.Files{".sops.yaml": "creation_rules: [{age: a}]\n", "a.yaml": secret("password: Zk3q9XvB7tLp2WmR")}, "a.yaml:6 sops-mismatch", ""},
		"namesakes that a transformer may part": {
			testkit.Files{
				"kustomization.yaml": "resources: [one, two]\n", "one/kustomization.yaml": "resources: [a.yaml]\ntransformers: [moves.yaml]\n",
				"two/kustomization.yaml": "resources: [a.yaml]\n", "one/a.yaml": secret("a: b"), "two/a.yaml": secret("a: b"),
				"one/moves.yaml": "apiVersion: builtin\nkind: NamespaceTransformer\nmetadata: {name: moves, namespace: one}\n",
			}, "", "transformers is not applied",
		},
		"values of a chart with no templates": {wrapper("kiln"), "kiln/values.yaml:1 value-unread", ""},
		"the same in a fixture":               {wrapper("testdata/kiln"), "", ""},
		"settings under a rule for all":       {testkit.Files{".sops.yaml": "creation_rules: [{age: a}]\n", "a.yaml": secret("region: north")}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(base)
			maps.Copy(files, c.files)
			found, report := failuresOf(t, files)
			if strings.Join(found, ", ") != c.finds || !strings.Contains(report, c.says) || strings.Contains(report, "73190482") {
				t.Errorf("finds %q, and not %q with %q:\n%s", found, c.finds, c.says, report)
			}
		})
	}
}

func TestPostRenderers(t *testing.T) {
	const (
		container = "/spec/containers/0/"
		number    = "env: [{name: PORT, value: 80}]"
		above     = "resources: {requests: {cpu: 2}, limits: {cpu: 1}}"
	)
	operation := func(op string) string { return "patches: [{target: {kind: Pod}, patch: '- {" + op + "}'}]" }
	strategic := func(fields string) string {
		return "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: app}, " + fields + "}'}]"
	}
	for name, c := range map[string]struct{ field, renderer, finds string }{
		"a value that is replaced":       {number, operation("op: replace, path: " + container + "env/0/value, value: a"), ""},
		"one that an action prints":      {"env: [{name: PORT, value: {{ add 79 1 }} }]", operation("op: replace, path: " + container + "env/0/value, value: a"), ""},
		"the same by a merge":            {number, strategic("spec: {containers: [{name: app, env: [{name: PORT, value: a}]}]}"), ""},
		"an object that is deleted":      {number, strategic("$patch: delete"), ""},
		"a key that is removed":          {"imagePulPolicy: Always", operation("op: remove, path: " + container + "imagePulPolicy"), ""},
		"a limit that is raised":         {above, operation("op: replace, path: " + container + "resources/limits/cpu, value: 4"), ""},
		"a field that is added":          {"ports: [{name: web}]", operation("op: add, path: " + container + "ports/0/containerPort, value: 80"), ""},
		"a patch that cannot be applied": {number, operation("op: remove, path: /gone"), ""},

		"a value that is left": {number, operation("op: add, path: " + container + "tty, value: true"), "value-type"},
		"a key that is left":   {"imagePulPolicy: Always", strategic("spec: {hostname: a}"), "key-dropped"},
		"a limit that is left": {above, "images: [{name: app, newTag: v2}]", "value-refused"},
	} {
		t.Run(name, func(t *testing.T) {
			release := func(rest string) testkit.Files {
				spec := "{interval: 1h, chart: {spec: {chart: ./kiln, sourceRef: {kind: GitRepository, name: flux-system}}}" + rest + "}"
				return testkit.Files{
					"kiln/Chart.yaml": testkit.ChartMetadata, "kiln/templates/a.yaml": pod(c.field) + "# {{ .Release.Name }}\n",
					"kustomization.yaml": "resources: [release.yaml]\n", "release.yaml": strings.Replace(fluxObject("helm", "HelmRelease", "app", spec), "/v1", "/v2", 1),
				}
			}
			if found, report := failuresOf(t, release("")); len(found) != 1 {
				t.Fatalf("with no post-renderer:\n%s", report)
			}
			found, report := failuresOf(t, release(", postRenderers: [{kustomize: {"+c.renderer+"}}]"))
			if got := strings.Join(found, ", "); (got == "") != (c.finds == "") || !strings.HasSuffix(got, c.finds) {
				t.Error(report)
			}
		})
	}
}

func TestAFaultUnderManyOverlaysIsOneFinding(t *testing.T) {
	files := testkit.Files{"base/kustomization.yaml": "resources: [pod.yaml, map.yaml]\n", "base/pod.yaml": testkit.Reader("a", "soak"), "base/map.yaml": configMap("settings", "heat: a")}
	for i := range 50 {
		files[fmt.Sprint("overlay", i, "/kustomization.yaml")] = fmt.Sprint("resources: [../base]\nnamePrefix: p", i, "-\n")
	}
	found, report := failuresOf(t, files)
	if len(found) != 1 || !strings.Contains(report, "and 49 others") {
		t.Errorf("finds %q:\n%s", found, report)
	}
	sarif, _ := run(t, files, "--format", "sarif")
	if _, related, _ := strings.Cut(sarif, "relatedLocations"); !strings.Contains(related, `"uri": "base/map.yaml"`) {
		t.Error(sarif)
	}
}

func TestNoFixBreaksABuild(t *testing.T) {
	const quoted = `args: ['--name="a b"']` + "\n    command: [/bin/app]"
	for name, files := range map[string]testkit.Files{
		"a value that a patch tests": {
			"a.yaml": configMap("a", "port: 80"), "kustomization.yaml": "resources: [a.yaml]\n" + patches("kind: ConfigMap", "- {op: test, path: /data/port, value: 80}"),
		},
		"quotes that an overlay's shell needs": {
			"base/a.yaml": pod(quoted), "base/kustomization.yaml": "resources: [a.yaml]\n", "plain/kustomization.yaml": "resources: [../base]\n",
			"shell/kustomization.yaml": "resources: [../base]\n" + patches("", pod("command: [sh, -c]")),
		},
		"a variable that another unit has": {
			"app/a.yaml": configMap("a", "b: ${ZONE}"), "one.yaml": substituting("ZONE: a"), "two.yaml": strings.Replace(substituting("Q: a"), "name: app", "name: two", 1),
		},
	} {
		t.Run(name, func(t *testing.T) {
			output, status := run(t, files, "--fix", "--unsafe-fixes")
			for path, content := range files {
				if now, _ := os.ReadFile(path); string(now) != content || status != exitFindings {
					t.Fatalf("status %d, and %s is\n%s\n%s", status, path, now, output)
				}
			}
		})
	}
}

func TestBuildsThatMultiplyStopAtALimit(t *testing.T) {
	bases, components := testkit.Files{"l0/kustomization.yaml": "resources: [a.yaml]\n", "l0/a.yaml": configMap("a", "a: b")}, testkit.Files{"l0/kustomization.yaml": component + "namespace: a\n"}
	for level := 1; level <= 40; level++ {
		for _, side := range []string{"a", "b"} {
			bases[fmt.Sprint(side, level, "/kustomization.yaml")] = fmt.Sprint("resources: [../l", level-1, "]\nnamePrefix: ", side, "\n")
		}
		bases[fmt.Sprint("l", level, "/kustomization.yaml")] = fmt.Sprint("resources: [../a", level, ", ../b", level, "]\n")
		components[fmt.Sprint("l", level, "/kustomization.yaml")] = fmt.Sprint(component, "components: [../l", level-1, ", ../l", level-1, "/]\n")
	}
	for name, files := range map[string]testkit.Files{"objects": bases, "components": components} {
		if output, status := run(t, files, "--verbose"); status != exitClean || !strings.Contains(output, "000 "+name) {
			t.Errorf("status %d for %s:\n%s", status, name, output)
		}
	}
}

func TestANewUnlistedFileIsEvidenceForAnotherUnit(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	save(t, dir, testkit.Files{
		"app/kustomization.yaml": "resources: [release.yaml]\n", "app/release.yaml": helmRelease("potters", ""),
		"sources/kustomization.yaml": "resources: []\n",
	})
	testkit.Git(t, dir, "init", "-q")
	testkit.Git(t, dir, "add", "-A")
	testkit.Git(t, dir, "commit", "-q", "-m", "files")
	save(t, dir, testkit.Files{"sources/source.yaml": helmRepository("potters")})
	testkit.Git(t, dir, "add", "-A")
	found := failing(findingsOf(t, "--staged", "--only-new"), nil)
	if len(found) != 1 || !strings.HasPrefix(found[0], "app/release.yaml object-missing") {
		t.Errorf("finds %q", found)
	}
}

// wrapper is a chart with only a dependency, and a value that is not for it.
func wrapper(dir string) testkit.Files {
	return testkit.Files{dir + "/Chart.yaml": testkit.ChartMetadata + "dependencies: [{name: oven, version: 1.0.0}]\n", dir + "/values.yaml": "heat: high\n"}
}

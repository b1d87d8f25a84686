//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/argo"
	"github.com/manifest-guard/manifest-guard/internal/deploy/flux"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var (
	buildSeed    = flag.Uint64("build-seed", 1, "the seed of the generated repositories")
	buildCases   = flag.Int("build-cases", 100, "how many repositories to generate for kustomize; Flux gets half as many")
	repositories = flag.String("repositories", "", "a folder of repositories, whose kustomizations are compared with kustomize build")
)

// The outcomes of comparing a build with the real program's.
const (
	sameObjects = "the same objects"
	// The product reads a block with no last newline as kubectl does, and kustomize adds blank lines to a folded one.
	sameButBreaks = "the same but for line breaks"
	bothFail      = "both fail"
	// A build leaves a number in a string's place to the rule on types.
	failsByRule = "the real program fails, and another rule reports it"
	hasGap      = "a gap"
	disagree    = "they disagree"
)

// kustomizeBuild loads files from anywhere in the repository, as Flux does and Argo CD may.
func kustomizeBuild(sh shell, dir string) outcome {
	return sh.run("unshare", "-n", "kustomize", "build", "--load-restrictor=LoadRestrictionsNone", "--enable-helm", dir)
}

// isComplete is false for a build with a gap. One that fails is partial in any case.
func isComplete(out *deploy.Output) bool {
	return len(out.Gaps) == 0 && (fails(out) || (!out.Partial && !out.Opaque))
}

func fails(out *deploy.Output) bool {
	return len(out.Faults) > 0 || slices.ContainsFunc(out.Selectors, func(s deploy.Selector) bool { return s.Fails && !s.IsUsed })
}

// compareBuilds gives the outcome, and for a disagreement what it is.
func compareBuilds(out *deploy.Output, other outcome) (result, difference string) {
	switch {
	case !isComplete(out) && len(out.Gaps) == 0 && other.status != 0:
		return failsByRule, ""
	case !isComplete(out):
		return hasGap, ""
	case fails(out) && other.status != 0:
		return bothFail, ""
	case fails(out):
		return disagree, fmt.Sprintf("only the product fails: %+v", out.Faults)
	case other.status != 0:
		return disagree, "only the real program fails: " + strings.ReplaceAll(other.stderr[max(len(other.stderr)-300, 0):], "\n", " ")
	}
	ours, theirs := map[string]string{}, map[string]string{}
	for _, o := range out.Objects {
		addLeaves(ours, o.Root.MapScalars(asKustomized).Data())
	}
	for manifest := range strings.SplitSeq(other.stdout, "\n---\n") {
		var object any
		if err := yaml.Unmarshal([]byte(manifest+"\n"), &object); err != nil {
			return disagree, err.Error()
		}
		addLeaves(theirs, object)
	}
	all := maps.Clone(ours)
	maps.Copy(all, theirs)
	var breaks []string
	for _, field := range slices.Sorted(maps.Keys(all)) {
		switch {
		case ours[field] == theirs[field]:
		case strings.ReplaceAll(ours[field], `\n`, "") == strings.ReplaceAll(theirs[field], `\n`, ""):
			breaks = append(breaks, field)
		case strings.Count(difference, "\n") < 4:
			difference += fmt.Sprintf("%s is %.200s, and should be %.200s\n", field, ours[field], theirs[field])
		}
	}
	if difference != "" {
		return disagree, difference
	}
	if breaks != nil {
		return sameButBreaks, "the line breaks differ in " + strings.Join(breaks, ", ")
	}
	return sameObjects, ""
}

// asKustomized is what the rules take a scalar for in a build that kustomize has written anew.
func asKustomized(n *document.Node) *document.Node {
	if n.IsOldBoolean() || n.Type == document.String {
		return document.NewString(n.Kustomized(), nil)
	}
	return n
}

// addLeaves spells each scalar and empty collection of an object by its path. The product does not parse a CRD's schemas.
func addLeaves(leaves map[string]string, object any) {
	fields, _ := object.(map[string]any)
	if fields == nil {
		return
	}
	metadata, _ := fields["metadata"].(map[string]any)
	name := fmt.Sprint(fields["apiVersion"], " ", fields["kind"], " ", metadata["namespace"], "/", metadata["name"], " ")
	var add func(path string, n any)
	add = func(path string, n any) {
		entries, _ := n.(map[string]any)
		items, _ := n.([]any)
		for key, child := range entries {
			if key != "openAPIV3Schema" && path+"."+key != name+".spec.validation" {
				add(path+"."+key, child)
			}
		}
		for i, child := range items {
			add(fmt.Sprintf("%s[%d]", path, i), child)
		}
		if len(entries)+len(items) == 0 {
			spelt, _ := json.Marshal(n)
			leaves[path] += string(spelt)
		}
	}
	add(name, object)
}

func buildOf(r *deploy.Repository, graph *kustomize.Graph, dir string) *deploy.Output {
	r.Add(deploy.Unit{Steps: []deploy.Step{graph.Step(deploy.Place{}, dir, nil)}})
	return r.Builds[len(r.Builds)-1].Output()
}

// hasWrongType reports whether the program finds one in a kustomization.
func hasWrongType(sh shell) bool {
	var report struct{ Findings verdicts }
	if err := json.Unmarshal([]byte(sh.must(program, "--format=json", "--fail-on=never")), &report); err != nil {
		sh.t.Fatal(err)
	}
	return slices.ContainsFunc(report.Findings, func(v verdict) bool {
		return v.Rule == "value-type" && v.Severity == "error" && value.IsKustomization(path.Base(v.File))
	})
}

// compareGenerated runs some cases side by side. One that disagrees leaves its files in the test's artifacts.
func compareGenerated(t *testing.T, cases int, generate func(*rand.Rand) *generated, compare func(shell, *deploy.Repository) (result, difference string)) {
	var mutex sync.Mutex
	counts := census{}
	t.Cleanup(func() { counts.log(t, sameObjects, bothFail) })
	for i := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			files, sh := generate(rand.New(rand.NewPCG(*buildSeed, uint64(i)))).files, newShell(t)
			testkit.Write(t, sh.dir, files)
			result, difference := compare(sh, deploy.Open(repo.Texts(files), &deploy.Cache{}))
			if result == failsByRule && !hasWrongType(sh) {
				result, difference = disagree, "only the real program fails"
			}
			if result == disagree || result == sameButBreaks {
				testkit.Write(t, t.ArtifactDir(), files)
				t.Error(difference)
			}
			mutex.Lock()
			defer mutex.Unlock()
			counts[result]++
		})
	}
}

func TestBuildsAgreeWithKustomize(t *testing.T) {
	generate := func(random *rand.Rand) *generated {
		g := generateKustomizations(random)
		if random.IntN(12) == 0 {
			g.addChart()
		}
		return g
	}
	compareGenerated(t, *buildCases, generate, func(sh shell, r *deploy.Repository) (string, string) {
		return compareBuilds(buildOf(r, kustomize.Read(r), "app"), kustomizeBuild(sh, "app"))
	})
}

// withOwnerLabels adds those that Flux puts on all that it applies. Its command makes text of the others as it does so.
func withOwnerLabels(root *document.Node) *document.Node {
	labels := root.At("metadata", "labels").With("kustomize.toolkit.fluxcd.io/name", document.NewString("app", nil))
	labels = labels.With("kustomize.toolkit.fluxcd.io/namespace", document.NewString("flux-system", nil))
	return root.WithAt([]string{"metadata", "labels"}, labels.MapScalars(func(n *document.Node) *document.Node { return document.NewString(n.Value, nil) }))
}

func TestBuildsAgreeWithFlux(t *testing.T) {
	compareGenerated(t, *buildCases/2, generateSync, func(sh shell, r *deploy.Repository) (string, string) {
		graph := kustomize.Read(r)
		r.Follow(nil, flux.Deployer(r, graph, func(string) bool { return true }))
		out := *r.Builds[slices.IndexFunc(r.Builds, func(b *deploy.Build) bool { return b.Parent != nil })].Output()
		for i, o := range out.Objects {
			out.Objects[i] = o.With(withOwnerLabels(o.Root))
		}
		return compareBuilds(&out, sh.run("unshare", "-n", "flux", "build", "kustomization", "app", "--path", "app", "--kustomization-file", "sync.yaml", "--dry-run"))
	})
}

func TestFluxAgreesOnAMisspeltField(t *testing.T) {
	sh := newShell(t)
	testkit.Write(t, sh.dir, testkit.Files{
		"sync.yaml":              testkit.Sync("app", "path: ./app"),
		"app/kustomization.yaml": "resources: [a.yaml]\nnamePrefx: big-\n",
		"app/a.yaml":             "{" + settings + "}\n",
	})
	built := sh.must("unshare", "-n", "flux", "build", "kustomization", "app", "--path", "app", "--kustomization-file", "sync.yaml", "--dry-run")
	report := sh.must(program, "--fail-on=error")
	if !strings.Contains(built, "name: settings") || kustomizeBuild(sh, "app").status == 0 || !strings.Contains(report, "Flux silently builds without it") {
		t.Errorf("Flux builds\n%s\nand the report is\n%s", built, report)
	}
}

// TestOverridesAgreeWithKustomizeEdit runs the commands that Argo CD's source has for each.
func TestOverridesAgreeWithKustomizeEdit(t *testing.T) {
	for overrides, command := range map[string]string{
		"namePrefix: b-":                     "set nameprefix -- b-",
		"images: ['kiln=*:v2', fan:v3]":      "set image kiln=*:v2 fan:v3",
		"images: ['kiln=a.test:5000/b:*']":   "set image kiln=a.test:5000/b:*",
		"images: ['kiln@sha256:ab']":         "set image kiln@sha256:ab",
		"replicas: [{name: kiln, count: 4}]": "set replicas kiln=4",
		"commonLabels: {c: d}":               "add label c:d",
		"commonAnnotations: {c: d}":          "add annotation c:d",

		"commonLabels: {c: d}, labelWithoutSelector: true, labelIncludeTemplates: true": "add label --without-selector --include-templates c:d",
	} {
		files := testkit.Files{
			"app/kustomization.yaml": "resources: [a.yaml]\nnamePrefix: a-\ncommonLabels: {a: b}\n" +
				"images: [{name: kiln, newName: oven, newTag: v1}]\nreplicas: [{name: kiln, count: 2}]\n",
			"app/a.yaml": "{" + deployment + ", spec: {template: {spec: {containers: [{name: a, image: kiln}, {name: b, image: fan}]}}}}\n",
			"argo.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\n" +
				"spec: {source: {repoURL: 'https://git.test/a/b', path: app, kustomize: {" + overrides + "}}}\n",
		}
		sh, r := newShell(t), deploy.Open(repo.Texts(files), &deploy.Cache{})
		testkit.Write(t, sh.dir, files)
		sh.in("app").must("unshare", append([]string{"-n", "kustomize", "edit"}, strings.Fields(command)...)...)
		r.Follow(nil, argo.Deployer(r, kustomize.Read(r)))
		if result, difference := compareBuilds(r.Builds[len(r.Builds)-1].Output(), kustomizeBuild(sh, "app")); result != sameObjects {
			t.Errorf("%s gives %s: %s", overrides, result, difference)
		}
	}
}

// TestRepositoriesAgreeWithKustomize is run by make agree.
func TestRepositoriesAgreeWithKustomize(t *testing.T) {
	if *repositories == "" {
		t.Skip("-repositories names no folder")
	}
	entries, err := os.ReadDir(*repositories)
	if err != nil {
		t.Fatal(err)
	}
	total := census{}
	for _, entry := range entries {
		root := repo.RealPath(filepath.Join(*repositories, entry.Name()))
		t.Run(entry.Name(), func(t *testing.T) {
			counts := compareRepository(newShell(t).in(root))
			counts.log(t)
			for result, count := range counts {
				total[result] += count
			}
		})
	}
	total.log(t, sameObjects)
}

// compareRepository leaves out the components, which are not built by themselves.
func compareRepository(sh shell) census {
	r := deploy.Open(repo.Disk(sh.dir, repo.Walk(sh.dir, ".", math.MaxInt).Files), &deploy.Cache{})
	graph, counts := kustomize.Read(r), census{}
	for _, file := range r.Files() {
		if !value.IsKustomization(path.Base(file)) || strings.Contains(r.Text(file), "kind: Component\n") {
			continue
		}
		result, difference := hasGap, ""
		if out := buildOf(r, graph, path.Dir(file)); isComplete(out) {
			result, difference = compareBuilds(out, kustomizeBuild(sh, "./"+path.Dir(file)))
		}
		if strings.Contains(difference, "external plugins disabled") {
			// The product reads the files of KSOPS, which kustomize cannot do without their key.
			result = hasGap
		}
		switch result {
		case disagree:
			sh.t.Errorf("%s: %s", file, difference)
		case sameButBreaks:
			sh.t.Logf("%s: %s", file, difference)
		}
		counts[result]++
	}
	return counts
}

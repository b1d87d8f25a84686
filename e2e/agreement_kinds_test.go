//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const (
	unknownField = "an unknown field"
	wrongType    = "a wrong type"
	decoded      = "decoded"
)

// strictly is what the server's strict decoding makes of a manifest, whatever its validation then says.
func (s *apiServer) strictly(collection, manifest string) string {
	_, answer, err := s.request(http.MethodPost, collection+"?dryRun=All&fieldValidation=Strict", manifest)
	switch {
	case err != nil:
		s.t.Fatal(err)
	case strings.Contains(string(answer), "strict decoding error"):
		return unknownField
	case strings.Contains(string(answer), "cannot be handled as"):
		return wrongType
	}
	return decoded
}

// admitPods makes the account for which the server would wait at each pod, since no controller runs.
func (s *apiServer) admitPods() {
	s.create("/api/v1/namespaces/default/serviceaccounts", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default}\n")
}

// damage makes at most one slip in an object. It may happen to leave a sound one.
func damage(random *rand.Rand, api servedAPI, made []mapping) {
	m := oneOf(random, made...)
	if len(m.fields()) == 0 {
		return
	}
	name := oneOf(random, m.fields()...)
	t := api.resolve(m.Properties[name])
	sound := api.generate(random, t, &[]mapping{})
	switch at := random.IntN(len(name)); random.IntN(4) {
	case 0:
		m.entries[oneOf(random, name[:at]+name[at+1:]+"x", strings.ToLower(name), name+"s")] = sound
	case 1:
		if other := oneOf(random, made...); other.Properties[name] == nil && !slices.Contains([]string{"status", "kind", "apiVersion"}, name) {
			other.entries[name] = sound
		}
	case 2:
		// The form of a time, a quantity or base64 is no matter of type.
		if t.Format != "byte" && t.Format != "date-time" && !strings.HasSuffix(t.Ref, ".Quantity") {
			m.entries[name] = oneOf[any](random, "kiln", "7", "true", 7, 1.5, false, nil, []any{}, map[string]any{}, []any{7}, []any{map[string]any{}})
		}
	}
}

func toYAML(t *testing.T, object map[string]any) string {
	manifest, err := yaml.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	return string(manifest)
}

func TestKeysAndTypesAgreeWithStrictValidation(t *testing.T) {
	server, sh, random := startAPIServer(t), newShell(t), seeded()
	server.admitPods()
	api := server.api()
	workloads := slices.DeleteFunc(slices.Clone(api.kinds), func(k servedKind) bool { return k.apiVersion != "apps/v1" && k.kind != "Pod" })
	collections := map[string]string{}
	for i := range 4000 {
		kind := oneOf(random, oneOf(random, api.kinds, workloads)...)
		var made []mapping
		object := api.generate(random, kind.servedType, &made).(map[string]any)
		damage(random, api, made)
		object["apiVersion"], object["kind"] = kind.apiVersion, kind.kind
		if object["metadata"] == nil {
			object["metadata"] = map[string]any{"name": "kiln"}
		}
		name := fmt.Sprint("c", i, ".yaml")
		collections[name] = kind.collection
		sh.write(name, toYAML(t, object))
	}
	seen := census{}
	compare := func(when string) (fixable []string) {
		findings := judged(sh).byFile("")
		for name, collection := range collections {
			foreseen := decoded
			for _, v := range findings[name] {
				if v.Rule == "value-type" || (v.Rule == "key-dropped" && foreseen == decoded) {
					foreseen = map[string]string{"value-type": wrongType, "key-dropped": unknownField}[v.Rule]
				}
				if v.Fix != "none" && (v.Rule == "value-type" || v.Rule == "key-dropped") {
					fixable = append(fixable, name)
				}
			}
			outcome := server.strictly(collection, sh.read(name))
			seen[when+outcome]++
			if outcome != foreseen {
				t.Errorf("%s%s, but the findings are %v:\n%s", when, outcome, findings[name], sh.read(name))
			}
		}
		return fixable
	}
	fixable := compare("")
	sh.must(program, "--fix", "--unsafe-fixes", "--fail-on=never")
	if left := compare("after the fix: "); len(left) > 0 {
		t.Errorf("the fixes to %q are not made", left)
	}
	for _, name := range fixable {
		if outcome := server.strictly(collections[name], sh.read(name)); outcome != decoded {
			t.Errorf("the fix leaves %s:\n%s", outcome, sh.read(name))
		}
	}
	seen.log(t, unknownField, wrongType, decoded)
}

// refusable is a manifest that the server takes or refuses by one value.
type refusable struct{ collection, manifest string }

func refusables(random *rand.Rand) []refusable {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: kiln}\nspec:\n  containers:\n  - name: app\n    image: kiln\n    resources: "
	amount := func() string {
		return oneOf(random, "1", "2", "0.5", "500", "1000", "1024", "1.5") + oneOf(random, "", "", "m", "k", "Ki", "M", "Mi", "G", "Gi", "e3", "GB", "mi", "K", " Mi")
	}
	var all []refusable
	for range 300 {
		resources := fmt.Sprintf("{requests: {memory: %s}, limits: {memory: %s}}\n", amount(), amount())
		all = append(all, refusable{"/api/v1/namespaces/default/pods", pod + resources})
	}
	for _, level := range []string{"privileged", "baseline", "restricted", "privileg", "Restricted", "''"} {
		for _, mode := range []string{"enforce", "audit", "warn"} {
			labels := "{pod-security.kubernetes.io/" + mode + ": " + level + "}"
			all = append(all, refusable{"/api/v1/namespaces", "apiVersion: v1\nkind: Namespace\nmetadata: {name: kiln, labels: " + labels + "}\n"})
		}
	}
	for _, key := range []string{"a.b-c_D", "a b", "a/b", `'a"'`, "é", ".", "..a", ".a", "9000", strings.Repeat("a", 253), strings.Repeat("a", 254)} {
		all = append(all, refusable{configMaps, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kiln}\ndata: {" + key + ": a}\n"})
	}
	return all
}

func TestRefusedValuesAgreeWithTheAPIServer(t *testing.T) {
	server, sh := startAPIServer(t), newShell(t)
	server.admitPods()
	cases := refusables(seeded())
	for i, c := range cases {
		sh.write(fmt.Sprint("c", i, ".yaml"), c.manifest)
	}
	findings, seen := judged(sh).byFile(""), census{}
	for i, c := range cases {
		answer, accepted := server.create(c.collection+"?dryRun=All", c.manifest)
		seen[fmt.Sprint("accepted: ", accepted)]++
		if found := findings[fmt.Sprint("c", i, ".yaml")]; found.hasError() == accepted {
			t.Errorf("the findings are %v for\n%s\n%s", found, c.manifest, answer)
		}
	}
	seen.log(t, "accepted: true", "accepted: false")
}

func TestTheAPIServerRefusesEachNameThatIsReported(t *testing.T) {
	server, sh := startAPIServer(t), newShell(t)
	server.admitPods()
	collections := map[string]string{}
	for i, kind := range server.api().kinds {
		for j, name := range []string{"kiln-room", "kiln.room", "kiln_room", "kilnRoom", "kiln:room"} {
			file := fmt.Sprint("c", i, "-", j, ".yaml")
			collections[file] = kind.collection
			sh.write(file, fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %q}\n", kind.apiVersion, kind.kind, name))
		}
	}
	reported := judged(sh).byFile("value-refused")
	for file := range reported {
		if answer, _ := server.create(collections[file]+"?dryRun=All", sh.read(file)); !strings.Contains(string(answer), `"field":"metadata.name"`) {
			t.Errorf("the name is taken:\n%s\n%s", sh.read(file), answer)
		}
	}
	if len(reported) < 60 {
		t.Errorf("only %d names are reported", len(reported))
	}
}

func TestKustomizeMakesAStringOfAnOldBoolean(t *testing.T) {
	sh := newShell(t)
	sh.write("kustomization.yaml", "resources: [a.yaml]\n")
	sh.write("a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kiln}\nimmutable: yes\n")
	if got := judged(sh).grades(); got != "value-type error safe" || !strings.Contains(sh.must("kustomize", "build"), `immutable: "yes"`) {
		t.Fatalf("the findings are [%s] for %s", got, sh.must("kustomize", "build"))
	}
	sh.must(program, "--fix")
	if built := sh.must("kustomize", "build"); !strings.Contains(built, "immutable: true") {
		t.Errorf("after the fix, kustomize builds %s", built)
	}
}

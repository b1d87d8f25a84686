package engine

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

func application(values string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: kiln}\nspec:\n  source:\n    helm:\n      values: " + values + "\n"
}

func embedded() []fixture {
	const broken = "oven:\n  heat: 1200\n soak: 20\n"
	patches := func(patch string) string {
		return "patches:\n- target: {kind: Secret, name: kiln}\n  patch: " + block("|-", patch, 4) + "\n"
	}
	operation := func(op, value string) string { return "- op: " + op + "\n  path: /data/a~1b\n  value: " + value + "\n" }
	kubeconfig := func(data string) string {
		return "apiVersion: v1\nkind: Config\nclusters:\n- cluster:\n    certificate-authority-data: " + data + "\n"
	}
	folded := "ca: " + fix(">", "|") + block("", ca, 2) + "\n"
	unendedCA := "ca: " + block("|-", ca, 2) + "\n"
	patchFile := []value.Use{{As: value.Patch, Object: value.Object{Group: schema.AnyGroup, Kind: "Secret"}}}
	return []fixture{
		{name: "Argo values", text: application(block("|", "# kept\na:   1\n\n"+folded+"b: c", 8)), finds: "pem-folded error safe"},
		{name: "layout of the outer block", text: application("|2+ # why\n        a: b\n     \n        " + block("", folded, 8)[9:] + "\n"), finds: "pem-folded error safe"},
		{name: "values in double quotes", text: application(`"a: b\n\` + "\n" + `        ca: ` + fix("|-", "|") + strings.Trim(strconv.Quote(block("", ca, 2)), `"`) + `\nc: d\n"`), finds: unended},
		{name: "last block of a string without its newline", text: configMap("a.yaml: " + fix("|-", "|") + block("", "ca: "+block("|", ca, 2), 4)), finds: unended},
		{name: "Helm ends that line itself", text: application(block("|-", "ca: "+block("|", ca, 2), 8))},
		{name: "a copy and a sample", text: annotated(`kapp.k14s.io/original: '{"apiVersion": "v1", "kind": "Secret", "data": {"a": "x y"}}'`) + "---\n" + configMap("README.md: "+block("|", secret("a: x y"), 4))},
		{name: "broken inline patch", file: "kustomization.yaml", text: "patchesStrategicMerge:\n- " + block("|", broken, 2) + "\n", finds: "yaml-invalid error none"},
		{name: "more placeholders", text: configMap("a.yaml: |\n    a: 1\n    <path:a#b>\n  b.yaml: |\n    a: 1\n    [[ range .X ]]\n  c.yaml: |\n    a: 1\n    {# c #}\n  d.yaml: 'a: %{b}'")},
		{name: "what only other parsers read", text: configMap(`a.yaml: 'a: "b\/c"'` + "\n  b.yaml: |\n    %TAG ! tag:x,2000:\n    ---\n    a: 1")},
		{name: "ignore on the broken line", text: configMap("a.yaml: 'a: b: c # manifest-guard: ignore yaml-invalid'")},
		{name: "ignore inside, for the string's own fault", text: configMap(`a.yaml: "# manifest-guard: ignore text-trailing-space\nb: 1 \n"`)},
		{name: "a source has the type of its key", file: "c.yaml", uses: []value.Use{{Object: value.Object{Kind: "ConfigMap"}, Key: "values.yaml"}},
			text: "password: " + fix("|\n  a", "a") + "\n", finds: newline},
		{name: "two levels", text: application(block("|", "extraObjects:\n- "+block("|", secret("a: "+driftFix), 2), 8)), finds: drift},
		{name: "a file in a ConfigMap", text: configMap("app.YML: " + block("|", folded, 4)), finds: "pem-folded error safe"},
		{name: "strategic patch", file: "kustomization.yaml", text: patches(secret("a: " + driftFix)), finds: drift},
		{name: "the target decides the kind", file: "kustomization.yaml", text: patches(object("Any", "data: {a: "+driftFix+"}")), finds: drift},
		{name: "JSON patch", file: "kustomization.yaml", text: patches(operation("add", driftFix)), finds: drift},
		{name: "JSON patch in JSON", file: "kustomization.yaml", text: patches(`[{"op": "add", "path": "/data", "value": {"a": ` + driftFix + `}}]`), finds: drift},
		{name: "a removal's value", file: "kustomization.yaml", text: patches(operation("remove", "x y"))},
		{name: "a patch's test", file: "kustomization.yaml", text: patches(operation("test", `"YQ==\n"`))},
		{name: "patch of a list's item", file: "kustomization.yaml", finds: "base64-invalid error none",
			text: "patches:\n- target: {kind: MutatingWebhookConfiguration}\n  patch: |\n    - {op: add, path: /webhooks/0/clientConfig/caBundle, value: x y}\n"},
		{name: "patch file", file: "patch.yaml", uses: patchFile, text: operation("replace", driftFix), finds: drift},
		{name: "kubeconfig in base64", text: secret("a: " + fix(encode(kubeconfig(encode(ca)+"=====")), encode(kubeconfig(encode(ca))))), finds: "base64-padding error safe"},
		{name: "two faults under base64", finds: unended + ", " + unended,
			text: secret("a.yaml: " + fix(encode(unendedCA+"b"+unendedCA), encode(strings.ReplaceAll(unendedCA+"b"+unendedCA, "|-", "|"))))},
		{name: "a here-document is no object", text: configMap("a: " + block("|", "kubectl apply -f - <<EOF\n---\n"+secret("a: x y")+"---\nEOF", 4))},
		{name: "broken values", text: application(block("|", broken, 8)), finds: "yaml-invalid error none"},
		{name: "broken patch", file: "kustomization.yaml", text: patches(broken), finds: "yaml-invalid error none"},
		{name: "broken file", text: configMap("a.yaml: " + block("|", "site: ${SITE}\n"+broken, 4)), finds: "yaml-invalid warning none"},
		{name: "broken source of a generator", file: "a.yaml", uses: generated()[3].uses, text: broken, finds: "yaml-invalid warning none"},
		{name: "broken cloud-config", text: secret("userdata: " + encode("#cloud-config\n"+broken)), finds: "yaml-invalid error none"},
		{name: "broken roles", finds: "yaml-invalid error none", text: strings.Replace(configMap("mapRoles: "+block("|", broken, 4)), "kiln", "aws-auth", 1)},
		{name: "broken Jenkins settings", text: "controller:\n  JCasC:\n    configScripts:\n      a: " + block("|", broken, 8) + "\n", finds: "yaml-invalid error none"},
		{name: "files that another tool fills in", text: configMap("a.yaml: |\n    {{ range . }}\n    - {{ .a }}: [\n    {{ end }}\n  b.yaml: 'a: @@A@@'\n  c.yaml: |\n    a: b\n    $MORE\n    c: d")},
		{name: "files of other dialects", text: configMap("a.yaml: |\n    %YAML 1.2\n    ---\n    a: !Ref b\n  b.yaml: plain text\n  c.yaml: ''")},
		{name: "a template in a string is not rewritten", text: application(block("|", "a: {{ .a }}\n"+unendedCA, 8)), finds: "pem-final-newline warning none"},
		{name: "SOPS in a string", text: configMap("a.yaml: " + block("|", unendedCA+"sops: {mac: x}", 4)), finds: "pem-final-newline warning none"},
		{name: "ignore inside", text: application(block("|", "# manifest-guard: ignore pem-final-newline\n"+unendedCA, 8))},
		{name: "ignore under base64", text: secret("a.yaml: " + encode("# manifest-guard: ignore pem-final-newline\n"+unendedCA))},
		{name: "ignore above the string", text: configMap("# manifest-guard: ignore pem-final-newline\n  a.yaml: " + block("|", unendedCA, 4))},
		{name: "ignore-file stays in its string", text: configMap("a.yaml: " + block("|", "# manifest-guard: ignore-file\n"+unendedCA, 4) + "\n  ca: " + strip), finds: unended},
		{name: "idle ignore inside", text: application(block("|", "# manifest-guard: ignore pem-glued\na: b", 8)), finds: "ignore-unused warning none"},
		{name: "ignore broken YAML", text: configMap("a.yaml: " + block("|", "a: b\n# manifest-guard: ignore yaml-invalid\nc: d: e", 4))},
		{name: "network config", text: "apiVersion: k8s.cni.cncf.io/v1\nkind: NetworkAttachmentDefinition\nspec: {config: '{\"a\": 1 \"b\": 2}'}\n", finds: "json-invalid error none"},
		{name: "load balancer action", text: annotated(`alb.ingress.kubernetes.io/actions.a: '{"type": "a",}'`), finds: "json-invalid error none"},
		{name: "Argo cluster", finds: "base64-invalid error none",
			text: object("Secret", "  labels: {argocd.argoproj.io/secret-type: cluster}\nstringData:\n  config: '{\"tlsClientConfig\": {\"caData\": \"x y\"}}'")},
	}
}

func aliases() []fixture {
	tls := func(name, crt, key string) string {
		return "- {apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, data: {tls.crt: " + encode(crt) + ", tls.key: " + key + "}}\n"
	}
	return []fixture{
		{name: "a key that two Secrets share", finds: "tls-key-pair error none",
			text: "apiVersion: v1\nkind: List\nitems:\n" + tls("a", leaf.Certificate, "&key "+encode(leaf.Key)) + tls("b", ca, "*key")},
		{name: "the first merge wins", text: secret("<<: [{a: YQ==}, {a: 'not base64!'}]")},
		{name: "a script by its second use", finds: "script-continuation warning none",
			text: pod("args: &a [\"fire \\\\ \\n now\"]\n  - {command: [sh, -c], args: *a}")},
		{name: "shared YAML", finds: unended, text: configMap("a.yaml: &a " + block("|", "ca: "+fix("|-", "|")+block("", ca, 2), 4) + "\n  b.yaml: *a")},
		{name: "a password is no template", text: stringData("a: b\n  a: c\n  password: 'x#@y'"), finds: "key-shadowed warning none"},
	}
}

func TestAFindingLeadsThroughAString(t *testing.T) {
	file := value.File{Name: "m.yaml", Text: application(block("|", "a: b\ntls:\n- ca: "+block("|-", ca, 4), 8))}
	f := checker.Check(file, Options{}).Findings[0]
	got := fmt.Sprint(f.Start, f.Subject(), f.Layers, *f.Edit)
	at := strings.Index(file.Text, "|-") + 1
	if want := fmt.Sprint(text.Position{Line: 10, Column: 15, Byte: 15}, "Application/kiln spec.source.helm.values.tls[0].ca", "[yaml pem] ", text.Replace(at, at+1, "")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestYAMLIsFollowedToItsLimit(t *testing.T) {
	source := secret("a: " + driftFix)
	for depth := 1; depth <= 33; depth++ {
		source = configMap("a.yaml: " + block("|", source, 4))
		f := fixture{text: source}
		result := checker.Check(f.faulty(), Options{Fix: rules.Safe})
		if (depth <= 32 && result.Repaired != f.repaired().Text) || (depth > 32 && (len(result.Gaps) != 1 || !result.Gaps[0].Limit)) {
			t.Fatalf("at depth %d: %+v", depth, result)
		}
	}
}

func TestEachOfManyFaultsInAStringHasItsOwnEdit(t *testing.T) {
	var entries []string
	for i := range 3 * maxAlone {
		entries = append(entries, fmt.Sprintf(`k%d: "YQ==\n"`, i))
	}
	inner := secret(strings.Join(entries, "\n  "))
	for source, edits := range map[string]int{configMap("a: " + block("|", inner, 4)): len(entries), secret("a: " + encode(inner)): 1} {
		file, distinct := value.File{Name: "m.yaml", Text: source}, map[text.Edit]bool{}
		for _, f := range checker.Check(file, Options{}).Findings {
			distinct[*f.Edit] = true
		}
		if result := checker.Check(file, Options{Fix: rules.Safe}); len(distinct) != edits || result.Fixed != len(entries) {
			t.Errorf("%d edits, and %d fixes, in %s", len(distinct), result.Fixed, source)
		}
	}
}

func TestAFixThatCannotBeVerifiedIsNotPromised(t *testing.T) {
	const unverified, merged = "base64-whitespace warning none", "value-retyped warning none"
	for source, want := range map[string]string{
		secret(`a: "YQ==\n"`) + "status: .inf\n": unverified,
		// To Kubernetes both keys are "true", so it never sees the first value.
		secret("a: \"YQ==\\n\"\n  y: \"Yg==\\n\"\n  on: Yw==\n  b: \"ZA==\\n\""): strings.Join([]string{drift, merged, unverified, merged, drift}, ", "),
	} {
		file := value.File{Name: "m.yaml", Text: source}
		if got := grades(checker.Check(file, Options{}).Findings); got != want {
			t.Errorf("%q has [%s]", source, got)
		}
		checkInvariants(t, file)
	}
}

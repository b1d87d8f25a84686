//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkeys"
)

// recipe runs a command line that docs/recipes.md has to show as it stands, and returns the report.
func recipe(sh shell, status int, line string) string {
	sh.t.Helper()
	if !strings.Contains(sh.in(projectRoot).read("docs/recipes.md"), "\n"+line+"\n") {
		sh.t.Fatalf("docs/recipes.md does not show: %s", line)
	}
	return sh.expect(status, "bash", "-o", "pipefail", "-c", line).stdout
}

func mentions(t *testing.T, report string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(report, part) {
			t.Errorf("no %q in:\n%s", part, report)
		}
	}
}

func TestRecipeForKustomize(t *testing.T) {
	const inPlace, built = "manifest-guard overlays/prod", "kustomize build overlays/prod | manifest-guard -"
	sh := newShell(t)
	overlay := sh.in("overlays/prod")
	authority := testkeys.Authority("root").Certificate
	overlay.write("kustomization.yaml", "secretGenerator:\n- name: app\n  files: [ca.crt, password=password.txt]\n  envs: [app.env]\n")
	overlay.write("ca.crt", strings.TrimSpace(authority))
	overlay.write("password.txt", "stoneware\n")
	overlay.write("app.env", "USER_NAME=\"potter\"\n")

	mentions(t, recipe(sh, 1, inPlace), "overlays/prod/ca.crt:", "[pem-final-newline]", "overlays/prod/password.txt:1:", "[value-newline]",
		"overlays/prod/app.env:1:", "[env-file-quotes]")
	mentions(t, recipe(sh, 1, built), "<stdin>:", "[pem-final-newline]", "[value-newline]")

	sh.must(program, "--fix", "--unsafe-fixes")
	if got := overlay.read("ca.crt") + overlay.read("password.txt"); got != authority+"stoneware" {
		t.Errorf("the sources were fixed to %q", got)
	}
	recipe(sh, 0, inPlace)
	mentions(t, recipe(sh, 0, built), "1 note")
}

const chartSecret = `{{- $ca := genCA "app" 365 }}
{{- $serving := genSignedCert "app" nil (list "app") 365 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "chart.fullname" . }}
  labels:
    {{- include "chart.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  ca.crt: {{ $ca.Cert | b64enc }}
  tls.crt: {{ $serving.Cert | b64enc | quote }}
  tls.key: {{ $serving.Key | b64enc | quote }}
  password: {{ randAlphaNum 24 | b64enc }}
`

func TestRecipeForHelm(t *testing.T) {
	const inPlace, rendered = "manifest-guard chart", "helm template chart | manifest-guard -"
	const template = "chart/templates/secret.yaml"
	sh := newShell(t).with("HOME=" + t.TempDir())
	sh.must("helm", "create", "chart")
	sh.write(template, chartSecret)
	recipe(sh, 0, inPlace)
	recipe(sh, 0, rendered)

	faulty := chartSecret + "  literal: cGFzcwo=\n  computed: {{ \"not encoded!\" }}\n"
	sh.write(template, faulty)
	mentions(t, recipe(sh, 1, inPlace), template+":15:", template+":16:", "1 error, 1 warning")
	sh.expect(1, program, "--fix", "--unsafe-fixes", "chart")
	if sh.read(template) != faulty {
		t.Error("a template was rewritten")
	}
	mentions(t, recipe(sh, 1, rendered), "(from "+template+")")
	found := judged(sh.reading(sh.must("helm", "template", "chart")), "-")
	if len(found) != 2 || slices.ContainsFunc(found, func(v verdict) bool { return v.Template != template }) {
		t.Errorf("want both values, each with its template: %v", found)
	}
}

func TestRecipeForSOPS(t *testing.T) {
	const file = "secret.enc.yaml"
	sh := newShell(t).with("HOME=" + t.TempDir())
	identity := sh.must("age-keygen")
	sh = sh.with("SOPS_AGE_KEY="+identity, "SOPS_AGE_RECIPIENTS="+strings.TrimSpace(sh.reading(identity).must("age-keygen", "-y")))
	encrypt := func(metadata string) string {
		sh.write(file, "apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\n"+metadata+"data:\n  password: cGFzcwo=\n")
		sh.must("sops", "--encrypt", "--encrypted-regex", "^(data|stringData)$", "--in-place", file)
		return sh.read(file)
	}

	encrypt("")
	if found := judged(sh, file); len(found) > 0 {
		t.Errorf("an encrypted file has findings: %v", found)
	}
	mentions(t, recipe(sh, 1, "sops -d "+file+" | manifest-guard -"), "[value-newline]", "data.password")

	sh.write("staging/db.yaml", sh.read(file))
	sh.write("prod/db.yaml", encrypt(""))
	mentions(t, sh.must(program, "inspect", "prod"), "not known: it is encrypted")
	mentions(t, recipe(sh, 0, "(sops -d staging/db.yaml; echo ---; sops -d prod/db.yaml) | manifest-guard inspect --key password -"), "same as #1")

	// The MAC covers this value too, though it stays in the clear.
	encrypted := encrypt("  annotations:\n    team: \"kiln\\n\"\n")
	mentions(t, sh.expect(1, program, "--fix", "--unsafe-fixes", file).stdout, "annotations.team", "sops edit")
	if sh.read(file) != encrypted {
		t.Error("an encrypted file was edited")
	}
	mentions(t, sh.must("sops", "-d", file), "password: cGFzcwo=")
}

func TestRecipeForALiveCluster(t *testing.T) {
	const line = "kubectl get secrets,configmaps --all-namespaces -o yaml | manifest-guard -"
	sh := newShell(t).with("KUBECONFIG="+startAPIServer(t).kubeconfig, "HOME="+t.TempDir())
	authority := testkeys.Authority("root")
	serving := authority.Leaf("app.example.test")
	sh.write("tls.crt", serving.Certificate+authority.Certificate)
	sh.write("tls.key", serving.Key)
	apply := func(args ...string) {
		manifest := sh.must("kubectl", slices.Concat([]string{"create"}, args, []string{"--dry-run=client", "-o", "yaml"})...)
		sh.reading(manifest).must("kubectl", "apply", "-f", "-")
	}
	apply("secret", "tls", "serving", "--cert=tls.crt", "--key=tls.key")
	apply("secret", "docker-registry", "pull", "--docker-server=registry.example.test", "--docker-username=potter", "--docker-password=earthenware")
	recipe(sh, 0, line)

	sh.write("ca.crt", strings.TrimSpace(authority.Certificate)+authority.Certificate)
	apply("configmap", "trust", "--from-file=ca.crt")
	apply("secret", "generic", "db", "--from-literal=password=stoneware\n")
	report := recipe(sh, 1, line)
	mentions(t, report, "error[pem-glued]: ConfigMap/trust", "warning[value-newline]: Secret/db", "1 error, 1 warning")
	if strings.Contains(report, "stoneware") || strings.Contains(report, "c3RvbmV3YXJl") {
		t.Errorf("the report shows the password:\n%s", report)
	}
}

func TestRecipeForInspect(t *testing.T) {
	sh := newShell(t).with("KUBECONFIG="+startAPIServer(t).kubeconfig, "HOME="+t.TempDir())
	authority := testkeys.Authority("root")
	serving := authority.Intermediate("issuing").Leaf("web.example.test")
	sh.write("ca.crt", authority.Certificate)
	sh.write("tls.crt", serving.Certificate)
	sh.write("tls.key", serving.Key)
	sh.must("kubectl", "create", "secret", "generic", "web-tls", "--from-file=ca.crt,tls.crt,tls.key", "--from-literal=password=stoneware\n")
	report := recipe(sh, 0, "kubectl get secret web-tls -o yaml | manifest-guard inspect -")
	_, shown, _ := strings.Cut(sh.in(projectRoot).read("docs/recipes.md"), "```text\n")
	shown, _, _ = strings.Cut(shown, "```")
	mentions(t, report, strings.Split(shown, "…\n")...)
	mentions(t, recipe(sh, 0, `kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | manifest-guard inspect -`), "web.example.test")
}

package engine

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func release(values string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: kiln}\nspec:\n  values:" + block("", values, 4) + "\n"
}

func corrections() []fixture {
	const invalid = "base64-invalid error none"
	bare := strconv.Quote(strings.TrimSpace(ca))
	signed := `{"signed": {"ca": ` + bare + `}, "signatures": []}`
	der, _ := x509.MarshalPKIXPublicKey(ed25519.PublicKey(testkit.Noise("key")[:ed25519.PublicKeySize]))
	publicKey := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	external := func(entry string) string {
		return "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nspec:\n  target:\n    template:\n      data:\n        " + entry + "\n"
	}
	docker := func(config string) string { return secret(".dockerconfigjson: " + encode(config)) }
	return []fixture{
		{name: "signed JSON", file: "root.json", text: signed + "\n"},
		{name: "a licence in a Secret", text: secret("license.json: " + encode(`{"ca": `+bare+`}`))},
		{name: "signed JSON is never edited", text: secret("a: " + encode(strings.ReplaceAll(signed, `\n`, " "))), finds: "pem-folded error none"},
		{name: "an OpenSSH key in JSON", file: "a.json", finds: "pem-final-newline error safe", text: `{"a": ` + strings.TrimSuffix(strconv.Quote(sshKey), `\n"`) + fix("", `\n`) + "\"}\n"},
		{name: "an object in JSON", file: "a.json", finds: unended, text: `{"apiVersion": "v1", "kind": "Widget", "a": ` + bare[:len(bare)-1] + fix("", `\n`) + "\"}\n"},
		{name: "a public key", text: configMap("cosign.pub: " + block("|-", publicKey, 4)), finds: "pem-final-newline note safe"},
		{name: "an immutable object", text: configMap("ca: " + block("|-", ca, 4) + "\nimmutable: true"), finds: "pem-final-newline warning none"},
		{name: "a literal of an immutable object", file: "kustomization.yaml", finds: "value-newline warning none",
			text: "generatorOptions: {disableNameSuffixHash: true}\nsecretGenerator:\n- {name: a, options: {immutable: true}, literals: [\"token=slip\\n\"]}\n"},
		{name: "a spelling in an immutable object", text: secret("a: YQ=" + fix("==", "=") + "\nimmutable: true"), finds: "base64-padding error safe"},
		{name: "syntax in a schema", finds: "parse-error error none",
			text: "apiVersion: a/v1\nkind: CustomResourceDefinition\nspec:\n  openAPIV3Schema:\n    description: |-pasted: text\n      A pot.\n"},
		{name: "values that do not parse", file: "prod-values.yaml", text: "a:\n  b: c\n    d: [e]\n", finds: "parse-error error none"},
		{name: "YAML in an ExternalSecret", text: externalSecret("a: '{{ .a }}'\n          b: c\n          d = e\n          f: g"), finds: "yaml-invalid warning none"},
		{name: "an action beside a fault in an ExternalSecret", text: externalSecret("a: b\n          {{ .a }}\n           f: g: h")},
		{name: "JSON in an annotation", text: annotated(`k8s.v1.cni.cncf.io/networks: '[{"name": "a"]'`), finds: "json-invalid warning none"},
		{name: "names in that annotation", text: annotated(`k8s.v1.cni.cncf.io/networks: a,b`)},
		{name: "a comma that its reader allows", text: configMap(`appsettings.Test.json: '{"a": [1,],}'`), finds: "json-invalid note none"},
		{name: "a comma that its reader needs", text: configMap(`appsettings.json: '{"a": 1 "b": 2}'`), finds: "json-invalid warning none"},
		{name: "a list of one", text: stringData("allowed-users: |\n    potter@kiln.test")},
		{name: "placeholders in capitals", text: tlsSecret("REPLACED", "DEFINED-IN-REGION")},
		{name: "other delimiters", text: configMap("host: {= host =}")},
		{name: "braces in a probe", finds: "env-reference warning none",
			text: pod("env: [{name: A, valueFrom: {fieldRef: {fieldPath: a}}}]\n    livenessProbe: {exec: {command: [cli, '${A}']}}")},
		{name: "braces in a probe for a literal", finds: "env-reference warning unsafe",
			text: pod("env: [{name: A, value: b}]\n    livenessProbe: {exec: {command: [cli, '" + fix("${A}", "$(A)") + "']}}")},
		{name: "braces in a hook", text: pod("env: [{name: A, value: b}]\n    lifecycle: {preStop: {exec: {command: [cli, '${A}']}}}"), finds: "env-reference warning none"},

		{name: "first line of a certificate", text: tlsSecret(encode(ca)[:76], "''"), finds: "pem-malformed error none"},
		{name: "first line of an OpenSSH key", text: secret("ssh-privatekey: " + encode(sshKey)[:76]), finds: "pem-malformed error none"},
		{name: "a bundle that breaks off", text: secret("ca.crt: " + encode(otherCA+ca[:60])), finds: "pem-malformed error none"},
		{name: "a marker alone, and a start elsewhere", text: tlsSecret(encode(ca[:28]), "''\n  a: "+encode(ca)[:76])},
		{name: "escapes in an env value", finds: "pem-malformed warning unsafe",
			text: pod("env: [{name: A, value: " + fix("'"+strings.ReplaceAll(ca, "\n", `\n`)+"'", strconv.Quote(ca)) + "}]")},

		{name: "a prompt's sign", text: secret("a: " + password6 + fix("%", "")), finds: "base64-invalid error unsafe"},
		{name: "curly quotes", text: secret("a: " + fix("“"+password6+"”", password6)), finds: "base64-invalid error unsafe"},
		{name: "damaged base64", text: secret("a: " + password6[:10] + "*" + password6[10:]), finds: invalid},
		{name: "words to fill in", text: secret("a: CHANGE_ME\n  b: REPLACE_WITH_BASE64\n  c: $password\n  d: '@project.pw@'\n  e: your-token-here")},
		{name: "a mustache template", text: strings.Replace(secret("a: 'sealed:2:YQ=='"), "kiln", "'{{{APP}}}'", 1)},
		{name: "a Jinja template", text: strings.Replace(secret("a: 'sealed:2:YQ=='"), "kiln", "{{ app }}", 1)},

		{name: "two words under a credential's name", text: secret("api-token: " + fix(encode("Bearer a\n"), encode("Bearer a"))), finds: newline},
		{name: "a space after a password", text: stringData("password: 'a" + fix(" ", "") + "'"), finds: newline},
		{name: "a password in Helm values", text: release("auth:\n  password: " + fix("|\n        a", "a")), finds: newline},
		{name: "the same in a values file", file: "values-prod.yaml", text: "adminPassword: " + fix("|\n  a", "a") + "\n", finds: newline},
		{name: "other Helm values", text: release("motd: |\n  word\ncredentials: |\n  user: a\ntoken: |\n  {{ .Values.a }}")},
		{name: "an ExternalSecret's template", text: external("DB_PASSWORD: |" + fix("", "-") + "\n          {{ .password }}"), finds: newline},
		{name: "templates that trim, or are files", text: external("token: |\n          {{ .a -}}\n        privateKey: |\n          {{ .b }}\n        config: |\n          {{ .c }}\n        passwd: |\n          {{ .d }}\n        secret: |\n          {{ .d }}:{{ .e }}")},
		{name: "flags and patterns", text: pod("env: [{name: A, value: \"-Xmx1g\\n\"}, {name: B, value: \"%m\\n\"}, {name: C, value: 'a '}]")},
		{name: "an expression", text: annotated("a: |\n      scope(\"uid\")")},
		{name: "lists of one", text: stringData("secret: |\n    AGE-SECRET-KEY-1QQQQ\n  allowlist: |\n    a.test")},
		{name: "a builtin generator's literal", text: "apiVersion: builtin\nkind: SecretGenerator\nmetadata: {name: a}\nliterals: [\"A=b" + fix(`\n`, "") + "\"]\n", finds: newline},

		{name: "an auth with no user", text: docker(`{"auths": {"r.test": {"auth": "` + password6 + `"}}}`), finds: "docker-config error none"},
		{name: "hosts with no auths", text: docker(`{"r.test": {"username": "a"}}`), finds: "docker-config warning none"},
		{name: "configs that work", text: docker(`{"credHelpers": {"r.test": "a"}}`) + "  .dockercfg: " + encode(`{"r.test": {"auth": ""}}`) + "\n"},
	}
}

func envFiles() []fixture {
	const failing = "env-file-syntax error none"
	env := func(name, lines, finds string) fixture {
		uses := []value.Use{{As: value.EnvFile, Object: value.Object{Kind: "Secret", Name: "kiln"}}}
		return fixture{name: name, file: "app.env", uses: uses, text: "A=1\n" + lines + "\nZ=9\n", finds: finds}
	}
	return []fixture{
		env("a space after quotes", "TOKEN="+fix(`"a" `, "a"), "env-file-quotes warning unsafe"),
		env("a comment after quotes", "B="+fix(`'a b' # why`, "a b"), "env-file-quotes warning unsafe"),
		env("a comment after a value", "B=db"+fix("  # why", ""), "env-file-syntax warning unsafe"),
		env("signs that open no comment", "B=a#b\nC=room #1\nD=say \"a # b\"\nE=it's\nF=C:\\", ""),
		env("export", "export B=c", failing),
		env("spaces around the sign", "B = c", failing),
		env("a repeated key", "A=2", failing),
		env("a quoted value over lines", "B=\"one\ntwo words\nthree\"", failing),
		env("a key over lines", "B="+leaf.Key, failing),
		env("a continued line", "B=a \\\n  b", failing),
		env("a long line", "B="+strings.Repeat("a", 65534), failing),
		env("a line that just fits", "B="+strings.Repeat("a", 65533), ""),
		env("a long comment", "#"+strings.Repeat("a", 70000), failing),
	}
}

func TestOnePairOfQuotesIsRemoved(t *testing.T) {
	file := envFiles()[0].faulty()
	file.Text = `ETAG='"abc"'`
	result := checker.Check(file, Options{Fix: rules.Unsafe})
	if result.Repaired != `ETAG="abc"` || grades(result.Findings) != "env-file-quotes warning none" {
		t.Errorf("%+v", result)
	}
}

func TestNoRemedyEncodesBase64Again(t *testing.T) {
	encoded := encode(testkit.Noise("key"))
	for _, damaged := range []string{password6 + "%", "'" + password6 + "'", password6[:9] + "?" + password6[9:], encoded[1:], encoded + ";", encode(ca)[:201]} {
		findings := checker.Check(value.File{Name: "m.yaml", Text: secret("a: " + strconv.Quote(damaged))}, Options{}).Findings
		if len(findings) != 1 || !strings.Contains(findings[0].Remedy, "do not encode") {
			t.Errorf("%s: %+v", damaged, findings)
		}
	}
}

func TestEncryptedValuesAreCounted(t *testing.T) {
	for source, want := range map[string]int{
		secret("a: ENC[a]\n  b: ENC[b]\nsops: {mac: 'ENC[c]'}"):           2,
		"a: !vault |\n  $ANSIBLE_VAULT;1.1\n  12\n":                       1,
		object("SealedSecret", "spec: {encryptedData: {a: AgB, b: AgC}}"): 2,
		secret("a: YQ=="): 0,
	} {
		if got := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{}).Encrypted; got != want {
			t.Errorf("%q has %d", source, got)
		}
	}
}

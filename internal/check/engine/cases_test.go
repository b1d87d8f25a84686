package engine

import (
	"cmp"
	"encoding/pem"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// fixture is a file with the findings that are due. In its text, «faulty»‹repaired› marks a fix.
type fixture struct {
	name, text, finds string
	file              string
	uses              []value.Use
	// needsKind says that the findings rest on the object's type, which it has not as Helm values.
	needsKind bool
}

func (f fixture) side(keep, drop string) value.File {
	s := f.text
	for strings.Contains(s, string([]rune(drop)[0])) {
		before, rest, _ := strings.Cut(s, string([]rune(drop)[0]))
		_, after, _ := strings.Cut(rest, string([]rune(drop)[1]))
		s = before + after
	}
	for _, mark := range keep {
		s = strings.ReplaceAll(s, string(mark), "")
	}
	return value.File{Name: cmp.Or(f.file, "m.yaml"), Text: s, Uses: f.uses}
}

func (f fixture) faulty() value.File   { return f.side("«»", "‹›") }
func (f fixture) repaired() value.File { return f.side("‹›", "«»") }

func fix(faulty, repaired string) string { return "«" + faulty + "»‹" + repaired + "›" }

const (
	drift    = "base64-whitespace warning safe"
	rejected = "base64-whitespace error safe"
	newline  = "value-newline warning unsafe"
	unended  = "pem-final-newline warning safe"
	broken   = "script-continuation warning unsafe"
)

var (
	driftFix = fix(`"`+password6+`\n"`, `"`+password6+`"`)
	strip    = fix("|-", "|") + block("", ca, 4)
)

func fixtures() []fixture {
	var all []fixture
	for _, group := range [][]fixture{
		structures(), base64Fields(), jsonValues(), decodedValues(), scripts(), templates(), ignoreComments(), generated(), embedded(), aliases(), corrections(), envFiles(),
		retypings(), repeats(), folds(), quotes(), references(), substitutions(), servedPairs(),
		needingKinds(droppedKeys(), movedKeys(), otherTypes(), refusedValues()), brokenScripts(),
	} {
		all = append(all, group...)
	}
	return all
}

func structures() []fixture {
	faulty := secret("a: " + driftFix)
	stub := strings.Join(strings.Split(ca, "\n")[:2], "\n") + "\n-----END CERTIFICATE-----\n"
	nested := func(indent int) string { return block("", faulty, indent)[1+indent:] + "\n" }
	return []fixture{
		{name: "list", text: "apiVersion: v1\nkind: List\nitems:\n- " + nested(2), finds: drift},
		{name: "typed list", text: "apiVersion: v1\nkind: SecretList\nitems:\n- data: {a: " + driftFix + "}\n", finds: drift},
		{name: "nested object", text: "apiVersion: x.test/v1\nkind: Policy\nspec:\n  objects:\n  - " + nested(4), finds: drift},
		{name: "object in values", text: "extraObjects:\n- " + nested(2), finds: drift},
		{name: "flow", text: "{apiVersion: v1, kind: 'Secret', data: {a: " + driftFix + ", b: YQ==}}\n", finds: drift},
		{name: "flow PEM", text: "{ca: " + fix(`"`+strings.ReplaceAll(ca, "\n", " ")+`"`, strconv.Quote(ca)) + "}\n", finds: "pem-folded error safe"},
		{name: "JSON", file: "m.JSON", finds: drift,
			text: `{"apiVersion":"v1","kind":"Secret","type":"a\/\ud83d\ude00","data":{"a":` + driftFix + "}}\n"},
		{name: "JSON values in a row", file: "m.json", finds: drift,
			text: "{\"a\": 1}\n" + `{"apiVersion":"v1","kind":"Secret","data":{"a":` + driftFix + "}}\n"},
		{name: "JSON in a YAML file", text: `{"apiVersion":"v1","kind":"Secret","type":"\/","data":{"a":` + driftFix + "}}\n", finds: drift},
		{name: "broken JSON", file: "m.json", text: `{"apiVersion":"v1","kind":"Secret","data":{"a":"` + password6 + "\"\n", finds: "parse-error error none"},
		{name: "kind on its own line", text: "apiVersion: v1\nkind: # why\n  Secret\ndata: {a: " + driftFix + "}\n", finds: drift},
		{name: "kind by alias", text: "x: &k Secret\napiVersion: v1\nkind: *k\ndata: {a: " + driftFix + "}\n", finds: drift},
		{name: "kind in escapes", text: "apiVersion: v1\nkind: \"\\x53ecret\"\ndata: {a: " + driftFix + "}\n", finds: drift},
		{name: "tag and anchor", text: secret("a: !!str &p " + driftFix), finds: drift},
		{name: "alias that wants the same fix", text: secret("a: &p " + driftFix + "\n  b: *p"), finds: drift},
		{name: "alias that would change", text: secret("a: &p \"" + password6 + "\\n\"\ntype: *p"), finds: "base64-whitespace warning none"},
		{name: "anchor outside the field", text: "x: &p \"" + password6 + "\\n\"\n" + secret("a: *p"), finds: "base64-whitespace warning none"},
		{name: "alias in an example", text: "a: &c " + block("|-", ca, 2) + "\nexample: *c\n", finds: "pem-final-newline warning none"},
		{name: "alias as a key", text: secret("a: &p \"" + password6 + "\\n\"\n*p : b"), finds: "base64-whitespace warning none, key-dropped warning none", needsKind: true},
		{name: "merged entries", text: "x: &d {a: 'not base64!'}\n" + secret("<<: *d"), finds: "base64-invalid error none"},
		{name: "shared PEM", text: "a: &c " + strip + "\nb: *c\nm: &m {k: v}\nn: {<<: *m}\n", finds: unended},
		{name: "alias cycle", text: faulty + "x: &x [*x, &y {a: *y, <<: *y}]\n", finds: drift},
		{name: "a bad document hides no other", text: secret("a: [") + "---\n" + faulty, finds: "parse-error error none, " + drift},
		{name: "separators", text: "---# one\na: b\n...\n--- # two\n" + faulty + "---\n" + text.BOM + faulty, finds: drift + ", " + drift},
		{name: "unknown alias", text: secret("a: *" + password), finds: "parse-error error none"},
		{name: "other group", text: "apiVersion: x.test/v1\nkind: Secret\ndata: {a: not base64}\n"},
		{name: "SOPS is never edited", text: secret("a: \"" + password6 + "\\n\"\nsops: {mac: 'ENC[x]', encrypted_regex: ^b$}"), finds: "base64-whitespace warning none"},
		{name: "shadowed values are not checked", text: secret("a: not base64\n  a: YQ=="), finds: "key-shadowed warning none"},
		{name: "section given twice", text: secret("a: YQ==\ndata:\n  b: YQ=="), finds: "key-shadowed warning none"},
		{name: "a patch's instruction", text: secret("$patch: replace\n  (length(@)): 2")},
		{name: "an overridden merge", text: "x: &d {a: 'not base64!'}\n" + secret("<<: *d\n  a: YQ==")},
		{name: "another tool's tag", text: secret("a: !vault x y")},
		{name: "a policy describes a Secret", text: "generate: {apiVersion: v1, kind: Secret, name: a, data: {type: Opaque}}\n"},
		{name: "a SealedSecret's template", text: object("SealedSecret", "spec:\n  template: {apiVersion: v1, kind: Secret, metadata: {}, data: {a: x y}}")},
		{name: "PEM in a schema", text: "description: " + block("|-", "For example:\n"+ca, 2) + "\n"},
		{name: "echo prints its -n", text: tlsSecret(encode("-n "+ca), "''"), finds: "pem-malformed error none"},
		{name: "a script hides no syntax error", text: configMap("a: |\n    $JAVA_HOME/bin/java\n    b: {{ $labels.pod }}\n  c: d\n" + ca), finds: "parse-error error none"},
		{name: "a patch deletes a key", text: secret("a: null\nstringData:\n  a: b")},
		{name: "data and binaryData", text: configMap("a: b\nbinaryData:\n  a: YQ=="), finds: "key-shadowed warning none"},
		{name: "Jinja", text: secret("{% for k in keys %}\n  a: b\n  {% endfor %}")},
		{name: "variables that break the syntax", text: secret("a: [${A}]") + "---\n" + secret("a: @A@")},
		{name: "JSON with comments", file: "settings.json", text: "{\n// why\n\"ca\": " + strconv.Quote(ca) + "}\n"},
		{name: "a snippet is no object", file: "snippets.json", text: "{ // why\n\"a\": [\"apiVersion: v1\", \"kind: Secret\"]}\n"},
		{name: "the start of a certificate", file: "ca.crt", text: stub},
		{name: "the same beside a whole one", file: "ca.crt", text: otherCA + stub, finds: "pem-malformed error none"},
		{name: "broken, and no object", text: "kind: pipeline\n# apiVersion: v1\na: [\n"},
		{name: "broken workload", text: pod("tty: true\n     stdin: true"), finds: "parse-error error none"},
		{name: "broken kustomization", file: "kustomization.yaml", text: "resources: [a\n", finds: "parse-error error none"},
		{name: "Helm trims the first line", file: "templates/m.yaml", text: " " + pod("tty: true")},
		{name: "a CRD's schema is not read", finds: "pem-missing warning none", text: "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  versions:\n  - schema:\n" +
			"      openAPIV3Schema:\n        description: a # b\n\n        type: object\n  conversion: {webhook: {clientConfig: {caBundle: Cg==}}}\n"},
		{name: "a store's bundle", finds: "base64-invalid error safe",
			text: "apiVersion: external-secrets.io/v1\nkind: SecretStore\nspec:\n  provider:\n    vault:\n      caBundle: " + fix(block("|", ca, 8), encode(ca)) + "\n"},
		{name: "a store whose bundle is plain", text: "apiVersion: external-secrets.io/v1\nkind: SecretStore\nspec:\n  provider:\n    conjur:\n      caBundle: " + block("|", ca, 8) + "\n"},
		{name: "certificate file", file: "ca.CRT", text: ca[:len(ca)-1] + fix("", "\n"), finds: unended},
		{name: "indented among headings", file: "ca.pem", text: "Root\n====\n" + fix(" ", "") + ca, finds: "pem-malformed error safe"},
		{name: "DER under a certificate's name", text: secret("a.crt: " + strings.Join(strings.Split(ca, "\n")[1:strings.Count(ca, "\n")-1], ""))},
		{name: "key under any name", file: "id_ed25519", text: sshKey[:len(sshKey)-1] + fix("", "\n"), finds: "pem-final-newline error safe"},
	}
}

func base64Fields() []fixture {
	bundle := encode(ca)
	issuer := "apiVersion: cert-manager.io/v1\nkind: ClusterIssuer\nspec:\n  vault:\n    caBundle: "
	kubeconfig := "apiVersion: v1\nkind: Config\nusers:\n- name: a\n  user:\n    token: " + password + "\n    client-key-data: "
	return []fixture{
		{name: "YAML 1.1 boolean", text: secret("a: yes"), finds: "base64-invalid error none"},
		{name: "null and empty", text: secret("a:\n  b: ''\n  c: ~")},
		{name: "binary tag, encoded once", text: secret("a: !!binary " + encode("open sesame!")), finds: "base64-invalid error none"},
		{name: "trailing bits", text: secret("a: " + fix("YR==", "YQ==")), finds: "base64-padding warning safe"},
		{name: "URL-safe", text: secret("a: " + fix("fn5-Pz8_", "fn5+Pz8/")), finds: "base64-invalid error unsafe"},
		{name: "plain multi-line", text: secret("a: " + fix(text.Wrap(bundle, 76, "\n    "), bundle)), finds: rejected},
		{name: "custom resource", text: issuer + fix("|\n      "+bundle, bundle) + "\n", finds: rejected},
		{name: "kubeconfig", text: kubeconfig + fix(`"`+encode(leaf.Key)+` "`, `"`+encode(leaf.Key)+`"`) + "\n", finds: rejected},
		{name: "APIService", text: "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nspec:\n  caBundle: x y\n", finds: "base64-invalid error none"},
		{name: "Docker config file", file: "config.json", text: `{"auths": {"r.test": {"auth": "` + fix(encode("a:"+password+"\n"), encode("a:"+password)) + "\"}}}\n", finds: newline},
		{name: "two layers in turn", text: secret("a: " + fix(`"`+encode(ca[:len(ca)-1])+`\n"`, `"`+bundle+`"`)), finds: unended + ", " + drift},
		{name: "encoded PEM anywhere", text: "ca: " + fix(encode(ca[:len(ca)-1]), bundle) + "\n", finds: unended},
		{name: "placeholders", text: secret("a: $(A)\n  b: <b>\n  c: $C\n  d: ref+vault://a/b\n  e: " + encode("<path:a#b>\n"))},
	}
}

func jsonValues() []fixture {
	applied := func(json, data string) string {
		return object("ConfigMap", "  annotations:\n    "+lastApplied+": |\n      "+json+"\ndata:\n  "+data)
	}
	const cut = "\n      "
	return []fixture{
		{name: "witness of nothing", text: applied(`{"data":{"a":"hel`+fix(cut, "")+`lo you"}}`, "a: hello you"), finds: "json-line-break error safe"},
		{name: "witness of a newline", text: applied(`{"data":{"a":"one`+fix(cut, `\n`)+`two"}}`, `a: "one\ntwo"`), finds: "json-line-break error safe"},
		{name: "wrapped twice", text: applied(`{"data":{"a":"one`+fix("\n"+cut, " ")+`two"}}`, "a: one two"), finds: "json-line-break error safe"},
		{name: "edited into a false witness", text: applied(`{"data":{"a":"0 3`+fix(cut, " ")+`0 *"}}`, "a: 30 4 1"), finds: "json-line-break error unsafe"},
		{name: "a part of a word is no witness", text: applied(`{"data":{"a":"1`+fix(cut, " ")+`2"}}`, "a: 81  20"), finds: "json-line-break error unsafe"},
		{name: "cut short, with an alert's text", text: applied(`{"data":{"a":"{{ b }}"`, "a: b"), finds: "json-invalid error none"},
		{name: "witnesses disagree", text: applied(`{"data":{"a":"a`+fix(cut, " ")+`b ab"}}`, "a: a b ab"), finds: "json-line-break error unsafe"},
		{name: "broken annotation", text: applied(`{"data":`, "a: b"), finds: "json-invalid error none"},
		{name: "pretty annotation", text: applied("{"+cut+`"a": 1`+cut+"}", "a: b")},
		{name: "wrapped annotation", text: annotated("x.test/routes: |" + cut + `[{"a": "one` + fix(cut, " ") + `two"}]`), finds: "json-line-break error unsafe"},
		{name: "YAML that looks like it", text: configMap("a.yaml: |\n    {\"a\": \"one\n    two\"}")},
		{name: "JSON with comments or in lines", text: configMap("a.json: |\n    {\"a\": 1 // why\n    }\n  b.json: |\n    {\"a\": 1}\n    {\"a\": 2}")},
		{name: "Docker config is an array", text: secret(".dockerconfigjson: " + encode("[]")), finds: "json-invalid error none"},
		{name: "Docker config with a BOM", text: secret(".dockerconfigjson: " + encode(text.BOM+"{}")), finds: "json-invalid error none"},
		{name: "Docker config with a newline", text: secret(".dockerconfigjson: " + encode("{}\n"))},
		{name: "Docker config placeholder", text: stringData(".dockerconfigjson: ${CONFIG}")},
	}
}

func decodedValues() []fixture {
	der, _ := pem.Decode([]byte(leaf.Key))
	crt, key := encode(leaf.Certificate), encode(leaf.Key)
	return []fixture{
		{name: "CRLF from echo", text: secret("a: " + fix(encode(password+"\r\n"), password6)), finds: newline},
		{name: "password with an equals sign", text: secret("password: " + fix(encode("a=b\n"), encode("a=b"))), finds: newline},
		{name: "env value", text: pod("env:\n    - name: HOST\n      value: " + fix("|\n        db.test", "db.test")), finds: newline},
		{name: "quoted env value", text: pod("env: [{name: HOST, value: \"db.test" + fix(`\n`, "") + "\"}]"), finds: newline},
		{name: "blank line in quotes", text: annotated("a: 'word" + fix("\n\n      ", "") + "'"), finds: newline},
		{name: "annotations that are files", text: annotated("a: |\n      {}\n    description: |\n      kiln\n    b: |\n      internal;")},
		{name: "sentences and ConfigMaps", text: stringData("a: |\n    two words") + "---\n" + configMap("a: |\n    word")},
		{name: "no-break space", text: pod("env:\n    - name: A\n      value: a" + fix("\u00a0", "") + "b"), finds: "value-invisible warning unsafe"},
		{name: "BOM in a password", text: secret("a: " + fix(encode(text.BOM+password), password6)), finds: "value-invisible warning unsafe"},
		{name: "key without markers", text: tlsSecret(crt, fix(encode(string(der.Bytes)), key)), finds: "value-encoding error unsafe"},
		{name: "certificate twice", text: tlsSecret(crt, crt), finds: "tls-key-pair error none"},
		{name: "key twice", text: tlsSecret(key, key), finds: "tls-key-pair error none"},
		{name: "encoded twice under another name", text: secret("server.crt: " + fix(encode(crt), crt)), finds: "value-encoding error unsafe"},
		{name: "key encoded twice", text: secret("id_rsa: " + fix(encode(key), key)), finds: "value-encoding error unsafe"},
		{name: "swapped pair", text: tlsSecret(key, crt), finds: "tls-key-pair error none"},
		{name: "stringData wins in a pair", text: tlsSecret(encode(ca), key+"\nstringData:\n  tls.crt: "+block("|", leaf.Certificate, 4)), finds: "key-shadowed warning none"},
		{name: "one cause, one finding", text: tlsSecret(fix(encode(strings.ReplaceAll(leaf.Certificate, "\n", " ")), crt), key), finds: "pem-folded error safe"},
		{name: "a word for a certificate", text: tlsSecret(encode("todo\n"), key), finds: "pem-missing warning none"},
		{name: "any text in an Opaque Secret", text: secret("tls.crt: " + encode("todo"))},
		{name: "Markdown", text: configMap("a.md: \"one  \\ntwo\\n\"")},
	}
}

func scripts() []fixture {
	script := func(header, body string) string {
		return pod("command: [/bin/bash, -ec]\n    args:\n    - " + block(header, body, 6))
	}
	return []fixture{
		{name: "stray flag", text: script(fix(">", "|"), "fire"+fix("\n  ", " ")+"--heat 1200\n"), finds: broken},
		{name: "plain scalar folds", text: pod("command:\n    - sh\n    - -c\n    - " + fix("", "|-\n      ") + "fire \\\n      now"), finds: broken},
		{name: "escapes", text: pod(`command: [sh, -c, "fire \\` + fix(" ", "") + `\n now"]`), finds: broken},
		{name: "entry with a shebang", text: configMap("run: |\n    #!/usr/bin/env bash\n    fire \\" + fix("\t", "") + "\n      now"), finds: broken},
		{name: "after a shift", text: pod("command: [bash, -o, xtrace, -c]\n    args:\n    - |\n      a=$((1<<2))\n      fire \\" + fix(" ", "") + "\n      now"), finds: broken},
		{name: "a step's script", text: object("Task", "spec:\n  steps:\n  - script: |\n      #!/bin/sh\n      fire \\"+fix(" ", "")+"\n      now"), finds: broken},
		{name: "indented continuation survives folding", text: script(">", "fire \\\n  --heat 1200")},
		{name: "quotes, comments and here-documents", text: script("|", "echo 'a \\ \nb' # c \\ \ncat <<'EOF'\nart \\ \nEOF\nls")},
		{name: "case patterns", text: script(">", "case $1 in\n  -h|--help) usage;;\n  --all) all;;\nesac")},
		{name: "no shell", text: pod("command: [python, -c]\n    args:\n    - >\n      a \\\n      b")},
	}
}

func templates() []fixture {
	const head = "{{- if .Values.on }}\napiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}-db\n  labels: {{- include \"l\" . | nindent 4 }}\n    a: b\n"
	template := func(rest string) string { return head + rest + "\n{{- end }}\n" }
	return []fixture{
		{name: "literal in a template", text: template("data:\n  a: " + encode(password+"\n") + "\n  {{- toYaml .Values.more | nindent 2 }}"), finds: "value-newline warning none"},
		{name: "values with actions", text: template("data:\n  a: x{{ .a }}\n  b: {{ .b }} x!\n  c: x! {{ .c }}\n  {{ .d }}: {{ .e | quote }}\n  f: \"{{ index . \"g\" }}\"")},
		{name: "block that an action continues", text: template("stringData:\n  a: " + block("|-", ca, 4) + "\n{{ .Values.more | indent 4 }}")},
		{name: "same key in two branches", text: template("data:\n  {{- if .a }}\n  a: YQ==\n  {{- else }}\n  a: Yg==\n  {{- end }}")},
		{name: "branches in comments", text: secret("# {{ if .a }}\n  a: YQ==\n  # {{ else }}\n  a: Yg==\n  # {{ end }}")},
		{name: "ytt's branches", text: secret("#@ if a:\n  a: YQ==\n  #@ else:\n  a: Yg==\n  #@ end")},
		{name: "a branch picks the type", text: template("{{- if .a }}\ntype: kubernetes.io/tls\n{{- else }}\ndata:\n  ca.crt: YQ==\n{{- end }}")},
		{name: "same key in one branch", text: template("data:\n  a: YQ==\n  a: Yg=="), finds: "key-shadowed warning none"},
		{name: "a branch picks the section", text: template("{{- if .a }}\nstringData:\n{{- else }}\ndata:\n{{- end }}\n  a: not base64")},
		{name: "a branch picks the kind", text: "apiVersion: v1\n{{- if .a }}\nkind: ConfigMap\n{{- else }}\nkind: Secret\n{{- end }}\ndata:\n  a: not base64\n"},
		{name: "a branch picks the key", text: template("data:\n  tls.crt: " + encode(ca) + "\n  {{- if .a }}\n  tls.key: " + encode(leaf.Key) + "\n  {{- end }}")},
		{name: "comment over lines", text: "{{/*\n---\n'\n*/}}\n" + secret("a: not base64"), finds: "base64-invalid error none"},
		{name: "parses by luck", text: secret("a: {{ .a }}\n  b: \"" + password6 + "\\n\""), finds: "base64-whitespace warning none"},
		{name: "another document is a template", text: "a: {{ .a }}\n---\n" + secret("b: \""+password6+"\\n\""), finds: "base64-whitespace warning none"},
		{name: "actions in strings", text: configMap("a: |\n    {{ define \"x\" }}\n    b: {{ .b }}\n    {{ end }}\n  ca: " + strip), finds: unended},
	}
}

func ignoreComments() []fixture {
	const unused = "ignore-unused warning none"
	faulty := "\"" + password6 + "\\n\""
	return []fixture{
		{name: "ignore above", text: secret("# manifest-guard: ignore value-newline,base64-whitespace -- why\n  # more\n  a: \"" + encode("a\n") + "\\n\"")},
		{name: "ignore on the line", text: secret("a: " + faulty + " # manifest-guard: ignore base64-whitespace\n  b: " + driftFix), finds: drift},
		{name: "ignore on a header", text: configMap("ca: " + block("|- # manifest-guard: ignore pem-final-newline", ca, 4))},
		{name: "ignore-file, later on", text: secret("a: "+faulty) + "---\n# manifest-guard: ignore-file\na: b\n"},
		{name: "ignore-file for one rule", text: "# manifest-guard: ignore-file base64-invalid\n" + secret("a: x y\n  b: "+driftFix), finds: drift},
		{name: "ignore a parse error", text: "# manifest-guard: ignore-file parse-error\n" + secret("a: [")},
		{name: "ignore in a certificate file", file: "ca.pem", text: "# manifest-guard: ignore-file pem-final-newline\n" + ca[:len(ca)-1]},
		{name: "ignore another rule", text: secret("# manifest-guard: ignore pem-glued\n  a: " + driftFix), finds: unused + ", " + drift},
		{name: "ignore above an env item", text: pod("env:\n    # manifest-guard: ignore value-newline\n    - name: A\n      value: \"a\\n\"")},
		{name: "ignore above the first of two", text: secret("# manifest-guard: ignore key-shadowed\n  a: YQ==\n  a: Yg==")},
		{name: "ignore above the certificate", text: secret("# manifest-guard: ignore tls-key-pair\n  tls.crt: " + encode(ca) + "\n  tls.key: " + encode(leaf.Key))},
		{name: "a reason without its dashes", text: secret("# manifest-guard: ignore base64-whitespace for some reason\n  a: " + faulty), finds: unused},
		{name: "ignore no rule", text: secret("# manifest-guard: ignore -- why\n  a: " + driftFix), finds: unused + ", " + drift},
		{name: "ignore a misspelt rule", text: "# manifest-guard: ignore pem-glue\na: b\n", finds: unused},
		{name: "ignore inside a string", text: configMap("a: |\n    # manifest-guard: ignore-file\n    x y\n  ca: " + strip), finds: unended},
	}
}

func generated() []fixture {
	use := func(kind, key string) []value.Use {
		if key == "" {
			return []value.Use{{As: value.EnvFile, Object: value.Object{Kind: kind, Name: "kiln"}}}
		}
		return []value.Use{{Object: value.Object{Kind: kind, Name: "kiln"}, Key: key}}
	}
	return []fixture{
		{name: "source file", file: "pw", uses: use("Secret", "password"), text: password + fix("\n", ""), finds: newline},
		{name: "source of two generators", file: "pw", uses: append(use("Secret", "a"), use("Secret", "b")...), text: password + fix("\n", ""), finds: newline},
		{name: "source that a ConfigMap shares", file: "pw", uses: append(use("Secret", "a"), use("ConfigMap", "b")...), text: password + "\n", finds: "value-newline warning none"},
		{name: "source that is YAML", file: "app.yaml", uses: use("Secret", "app.yaml"), text: "user: " + password + "\nca: " + strip + "\n", finds: unended},
		{name: "source that is a certificate", file: "ca.crt", uses: use("ConfigMap", "ca.crt"), text: ca[:len(ca)-1] + fix("", "\n"), finds: unended},
		{name: "env file", file: "app.env", uses: use("Secret", ""), finds: "env-file-quotes warning unsafe",
			text: "# why\nA=" + fix("'"+password+"'", password) + "\nB=\"a\" \"b\"\nC=\"${C}\"\nD\n"},
		{name: "literal", file: "kustomization.yaml", finds: newline,
			text: "secretGenerator:\n- name: a\n  literals:\n  - \"A=" + password + fix(`\n`, "") + "\"\n  - B=\"quoted\"\n"},
		{name: "folded literal", file: "kustomization.yaml", finds: "pem-folded error safe",
			text: "configMapGenerator:\n- name: a\n  literals:\n  - " + fix(">", "|") + block("", "ca.crt="+otherCA, 4) + "\n"},
	}
}

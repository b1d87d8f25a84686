package engine

import "strings"

func folds() []fixture {
	const joined = "text-folded warning unsafe"
	unfolding := func(key, lines string) string { return configMap(key + ": " + fix(">", "|") + block("", lines, 4)) }
	long := "# " + strings.Repeat("fire it slowly ", 5)
	return []fixture{
		{name: "folded script", text: unfolding("run", "#!/bin/sh\nset -e\n\nif a; then\n  b \\\n  c\nfi"), finds: "text-folded error unsafe"},
		{name: "comment takes the next line", text: pod("command: [sh, -c]\n    args:\n    - " + fix(">", "|") + block("", "# heat\nfire", 6)), finds: joined},
		{name: "folded properties", text: unfolding("app.properties", "[oven]\nheat = 1200"), finds: joined},
		{name: "folded YAML is one fault", text: unfolding("app.yaml", "heat: 1200\nsoak: 20"), finds: joined},
		{name: "wrapped by a serialiser", text: configMap("run.sh: " + block(">", "#!/bin/sh\n\n"+long+"to\nthe top\n\nfire", 4))},
		{name: "two comments", text: configMap("run.sh: " + block(">", "# a\n# b\n\nfire", 4))},
		{name: "options that are meant as one line", text: configMap("OPTS: >\n    a=b\n    c=d\n  app.conf: >\n    a=b;\n    c=d;")},
	}
}

func quotes() []fixture {
	const literal = "quotes-literal warning unsafe"
	runs := func(command, args string) string { return pod("command: [" + command + "]\n    args:\n    - " + args) }
	flags := func(first string) string { return pod("args:\n    - " + first + "\n    - --verbose") }
	return []fixture{
		{name: "quotes in a flag", text: runs("/bin/kiln", "--say="+fix(`'a b'`, "a b")), finds: literal},
		{name: "quotes among flags", text: flags("--users=" + fix(`"/etc/users"`, "/etc/users")), finds: literal},
		{name: "quotes that an entrypoint may need", text: flags(`--say="a b"`) + "---\n" + pod(`args: ['--users="a"']`)},
		{name: "quotes for a script", text: runs("/start.sh", `--users="a"`) + "---\n" + runs("bash, -c", `--users="a"`)},
		{name: "quotes around a list", text: runs("kiln", `--tags="a,b"`)},
		{name: "flag and value in one item", text: runs("kiln", "--heat 1200"), finds: "quotes-literal warning none"},
		{name: "flags for another program", text: runs("kiln, x", "--extra-args\n    - --heat 1200") + "---\n" + runs("envoy", "--log-level info")},
		{name: "space after the sign", text: flags("--codecs=" + fix(" ", "") + "gzip"), finds: literal},
		{name: "lone quote", text: configMap("host: kiln.test" + fix(`"`, "")), finds: literal},
		{name: "lone quote after an action", text: configMap(`host: {{ include "domain" . }}"`), finds: "quotes-literal warning none"},
		{name: "quotes that belong", text: configMap("a: job=\"kiln\"\n  b: a tile of 4\"\n  c: the potters'\n  password: x!7#\"")},
	}
}

func references() []fixture {
	const missing = "key-missing error none"
	variables := "env:\n    - {name: STATE, value: /state/$(NODE)}\n    - {name: NODE, value: north}"
	hook := "env: [{name: HOOK, value: a}]\n    command: "
	reads := func(key string) string {
		return "---\n" + pod("env: [{name: A, valueFrom: {secretKeyRef: {name: kiln, key: "+key+"}}}]")
	}
	external := func(spec string) string {
		return "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: kiln}\nspec: " + spec + "\n"
	}
	random := "3q2+7wABAgM="
	return []fixture{
		{name: "variable defined later", text: pod(variables), finds: "env-reference warning none"},
		{name: "variable that envFrom may give", text: pod(variables + "\n    envFrom: [{secretRef: {name: other}}]")},
		{name: "escaped and unknown variables", text: pod(strings.Replace(variables, "$(NODE)", "$$(NODE)$(OTHER)$(STATE)", 1))},
		{name: "braces with no shell", text: pod(hook + "[kiln, '" + fix("${HOOK}/${HOOK}", "$(HOOK)/$(HOOK)") + "/${OTHER}']"), finds: "env-reference warning unsafe"},
		{name: "braces that a program expands", text: pod(hook+"[sh, -c, 'a ${HOOK}']") + "---\n" + pod(hook+"[java, '-Da=${HOOK}']")},

		{name: "key misspelt", text: secret("password: YQ==") + reads("pasword"), finds: missing},
		{name: "key that is there", text: stringData("password: a") + reads("password")},
		{name: "key that is optional", text: secret("password: YQ==") + reads("other, optional: true")},
		{name: "key of a volume", text: configMap("a: b") + "---\n" + mounted("configMap: {name: kiln, items: [{key: c, path: c}]}"), finds: missing},
		{name: "key in another namespace", text: object("ConfigMap", "  namespace: a\n  annotations: {replicator.v1.mittwald.de/replicate-to: z}\ndata: {b: c}") + "---\n" +
			strings.Replace(mounted("configMap: {name: kiln, items: [{key: d}]}"), "spec:", "  namespace: z\nspec:", 1)},
		{name: "key of a SealedSecret", text: object("SealedSecret", "spec: {encryptedData: {password: AgB}}") + reads("user"), finds: missing},
		{name: "key of an ExternalSecret", text: external("{data: [{secretKey: password}]}") + reads("user"), finds: missing},
		{name: "key that a template replaces", text: external("{data: [{secretKey: user}], target: {template: {data: {url: a}}}}") + reads("user"), finds: missing},
		{name: "keys that are not listed", text: external("{data: [{secretKey: a}], dataFrom: [{extract: {key: b}}]}") + reads("user")},
		{name: "key that a controller adds", text: object("Secret", "  annotations: {reflector.v1.k8s.emberstack.com/reflects: a/b}\ndata: {a: YQ==}") + reads("user")},
		{name: "bytes as a variable", text: secret("seed: "+fix(random, encode(random))) + reads("seed"), finds: "value-encoding warning unsafe"},
		{name: "bytes as a file", text: secret("seed: "+random) + "---\n" + mounted("secret: {secretName: kiln, items: [{key: seed, path: a}]}")},
	}
}

func substitutions() []fixture {
	const emptied, known, outside = "flux-substitution warning unsafe", "{substitute: {CLUSTER: north}}", "{substituteFrom: [{kind: Secret, name: vars}]}"
	under := func(name, postBuild, manifest, finds string) fixture {
		sync := "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app}\nspec:\n  path: ./\n  postBuild: " + postBuild
		return fixture{name: name, file: "app.yaml", text: sync + "\n---\n" + manifest, finds: finds}
	}
	script := func(lines string) string { return configMap("run.sh: " + block("|", lines, 4)) }
	escape := fix("", "$")
	return []fixture{
		under("Flux empties a script's variables", outside, script("for f in *; do\n  read -r line\n  a "+escape+"${f%.x} "+escape+"${line:-b} ${DOMAIN}\ndone"), emptied),
		under("Flux empties a container's variable", outside, pod("image: kiln\n    env: [{name: A, value: b}]\n    command: [sh, -c, 'fire "+escape+"${A}']"), emptied),
		under("Flux empties an argument", outside, script("fire "+escape+"${1}"), emptied),
		under("Flux empties a dashboard's variable", outside, configMap(`a.json: '{"panels": ["`+escape+`${ds}"], "templating": [{"name": "ds"}]}'`), emptied),
		under("Flux knows no such variable", known, configMap("a: ${CLUSTER}."+escape+"${REGION}.${ZONE:=a}"), emptied),
		under("a misspelt variable of Flux", known, configMap("a: ${CLUSTRE}.${REGION}"), "flux-substitution warning none"),
		under("Flux cannot parse", outside, script("# "+escape+"${a.b}\nfire"), "flux-substitution error unsafe"),
		under("braces with no shell under Flux", outside, pod("image: kiln\n    env: [{name: A, value: b}]\n    command: [kiln, '"+fix("${A}", "$(A)")+"']"), "env-reference warning unsafe"),
		under("Flux's own variables", outside, script("ZONE=${ZONE}\nA=b\n# as ${A}\nfire ${ZONE} $A $${A}"), ""),
		under("a variable that is passed on", outside, pod("image: kiln\n    env: [{name: A, value: '${A}'}]\n    command: [kiln, '${A}']"), ""),
		under("an exempt object", known, object("ConfigMap", "  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}\ndata: {a: '${b.c}'}"), ""),
		under("no variable at all", "{}", script("fire ${a.b}"), ""),
	}
}

func servedPairs() []fixture {
	const unusable, expired = "tls-unusable error none", "tls-expired note none"
	old := root.ExpiredLeaf("kiln.test").Certificate
	relabelled := strings.ReplaceAll(leaf.Request(), " REQUEST", "")
	service := func(bundle string) string {
		return "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: a}\nspec: {caBundle: " + encode(bundle) + "}\n"
	}
	return []fixture{
		{name: "key with a passphrase", text: tlsSecret(encode(leaf.Certificate), encode(leaf.LockedKey())), finds: unusable},
		{name: "passphrase that a program may have", text: secret("tls.key: " + encode(leaf.LockedKey()))},
		{name: "request in a Route", finds: unusable,
			text: "apiVersion: route.openshift.io/v1\nkind: Route\nmetadata: {name: a}\nspec:\n  tls:\n    certificate: " + block("|", leaf.Request(), 6) + "\n"},
		{name: "request under a certificate's label", text: tlsSecret(encode(relabelled), encode(leaf.Key)), finds: unusable},
		{name: "expired certificate", text: tlsSecret(encode(old+ca), encode(leaf.Key)), finds: expired},
		{name: "expired issuer", text: tlsSecret(encode(leaf.Certificate+old), encode(leaf.Key))},
		{name: "expired bundle", text: service(old + old), finds: expired},
		{name: "bundle with one that is valid", text: service(old + ca)},
	}
}

package engine

import "strings"

const (
	mistyped = "value-type error safe"
	retyped  = "value-retyped warning unsafe"
	shadowed = "key-shadowed warning none"
)

func quoting(s string) string { return fix(s, `"`+s+`"`) }

func mounted(source string) string {
	return object("Pod", "spec:\n  volumes:\n  - name: tls\n    "+source)
}

func patched(target, patch string) string {
	return "patches:\n- target: {kind: " + target + "}\n  patch: " + block("|", patch, 4) + "\n"
}

func retypings() []fixture {
	const kustomization, structure = "kustomization.yaml", "value-type error none"
	return []fixture{
		{name: "number in env", text: pod("env: [{name: A, value: " + quoting("01200") + "}]"), finds: mistyped},
		{name: "old boolean in data", text: configMap("a: " + quoting("yes") + " # why"), finds: mistyped},
		{name: "number as a password", text: stringData("password: " + quoting("8675309123456789")), finds: mistyped},
		{name: "number in a probe", text: pod("livenessProbe: {exec: {command: [sleep, " + quoting("1e3") + "]}}"), finds: mistyped},
		{name: "number in a selector", text: object("Service", "spec:\n  selector: {version: "+quoting("1.10")+"}"), finds: mistyped},
		{name: "number in a custom resource's pod", finds: mistyped,
			text: "apiVersion: x.test/v1\nkind: Oven\nmetadata: {name: a}\nspec:\n  pools:\n  - template: {spec: {containers: [{args: [" + quoting("80") + "]}]}}\n"},
		{name: "number that a port shares", text: pod("ports: [{containerPort: &p 80}]\n    args: [*p]"), finds: "value-type error none"},
		{name: "number in JSON", file: "m.json", text: `{"apiVersion":"v1","kind":"ConfigMap","data":{"a":` + quoting("1.0") + "}}\n", finds: mistyped},
		{name: "number in a JSON patch", file: kustomization, finds: mistyped,
			text: patched("Deployment", "- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: "+quoting("on"))},
		{name: "old boolean in a strategic patch", file: kustomization, text: patched("ConfigMap", "{kind: ConfigMap, metadata: {name: a}, data: {a: on}}"), finds: "value-type note safe"},
		{name: "number as a new tag", file: kustomization, text: "images: [{name: a, newTag: " + quoting("2.20") + "}]\n", finds: mistyped},
		{name: "file without a header", text: configMap("app.yaml:\n    heat: 1200"), finds: structure},
		{name: "argument with a colon", text: pod("args:\n    - echo heat: 1200"), finds: structure},
		{name: "strings that look like numbers", text: pod("args: [12:30, 1.2.3, 0x" + strings.Repeat("ab12", 10) + ", '80', !!str 80]\n    env: [{name: A, value: }]")},
		{name: "another tool's brackets", text: configMap("a: [[ heat ]]\n  b: {$ref: x}")},
		{name: "a selector for nodes", text: "apiVersion: x.test/v1\nkind: Oven\nmetadata: {name: a}\nspec: {nodeSelector: {matchLabels: {a: b}}}\n"},
		{name: "numbers that a chart may quote", text: release("env: [{name: PORT, value: 80}]\ncontainers: [{args: [80]}]")},

		{name: "tag loses its zero", text: release("image: {tag: " + quoting("2.20") + "}"), finds: retyped},
		{name: "account read as octal", file: "values.yaml", text: "aws:\n  accountId: " + quoting("012345670123") + "\n", finds: retyped},
		{name: "version in Argo's values", text: application(block("|", "appVersion: "+quoting("1e3"), 8)), finds: retyped},
		{name: "long tag", text: release("tag: 20260102"), finds: "value-retyped note unsafe"},
		{name: "numbers that stay or are amounts", text: release("tag: 2.19\nratio: 0.50\nmaxBytes: 10485760\nuseTag: yes")},
		{name: "keys that change", text: configMap(quoting("on") + ": a\n  " + quoting("010") + ": b\n  8080: c"), finds: retyped + ", " + retyped},
		{name: "key and value that both change", text: configMap(quoting("no") + ": " + quoting("1")), finds: retyped + ", " + mistyped},
		{name: "date in a patch", file: kustomization, text: patched("ConfigMap", "{kind: ConfigMap, metadata: {name: a}, data: {since: "+quoting("2026-01-02")+"}}"), finds: retyped},
		{name: "date that only kubectl reads", text: configMap("since: 2026-01-02")},

		{name: "mode past the largest", text: mounted("secret: {defaultMode: " + fix("644", "0644") + "}"), finds: "mode-decimal error unsafe"},
		{name: "mode of an item", text: mounted("projected: {sources: [{secret: {items: [{mode: " + fix("440", "0440") + "}]}}]}"), finds: "mode-decimal warning unsafe"},
		{name: "mode in JSON", file: "m.json", finds: "mode-decimal error unsafe",
			text: `{"apiVersion":"v1","kind":"Pod","spec":{"volumes":[{"secret":{"defaultMode":` + fix("755", "493") + "}}]}}\n"},
		{name: "modes that are meant", text: mounted("secret: {defaultMode: 420, items: [{mode: 511}, {mode: 0400}, {mode: 256}, {mode: 0o644}]}")},
	}
}

func repeats() []fixture {
	variables := func(second string) string {
		return pod("env:\n    - {name: A, value: a}\n    - {name: A, " + second + "}")
	}
	return []fixture{
		{name: "list given twice", text: pod("args: [a]\n    tty: true\n    args: [b]"), finds: shadowed},
		{name: "key twice in a values file", file: "values-prod.yaml", text: "a: {b: c, b: d}\n", finds: shadowed},
		{name: "key twice in embedded YAML", text: configMap("app.yaml: |\n    a: b\n    a: c"), finds: shadowed},
		{name: "key twice in another tool's file", file: "compose.yaml", text: "kind: b\nkind: c\n"},
		{name: "missing separator", text: configMap("a: b") + configMap("c: d"), finds: shadowed},
		{name: "keys in two branches", text: pod("{{- if .a }}\n    args: [a]\n    {{- else }}\n    args: [b]\n    {{- end }}")},
		{name: "variable given twice", text: variables("value: b"), finds: shadowed},
		{name: "variable that extends itself", text: variables("value: '$(A):b'")},
		{name: "variable that a patch deletes", text: variables("$patch: delete")},
		{name: "two slips in JSON", text: configMap("a.json: |\n    {\"a\": 1\n     \"b\": [2,]}"), finds: "json-invalid warning none"},
		{name: "two open quotes in YAML", finds: "yaml-invalid warning none",
			text: configMap("a.yaml: |\n    a: \"one\n    b: \"two\"\n    c: \"three\n    d: \"four\"")},
	}
}

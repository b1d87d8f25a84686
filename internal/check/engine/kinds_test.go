package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

const (
	mendedKey = "key-dropped warning unsafe"
	lostKey   = "key-dropped warning none"
)

func needingKinds(groups ...[]fixture) []fixture {
	all := slices.Concat(groups...)
	for i := range all {
		all[i].needsKind = true
	}
	return all
}

func ofKind(apiVersion, kind, rest string) string {
	return strings.Replace(object(kind, rest), "v1", apiVersion, 1)
}

// merging is a kustomization with a strategic patch.
func merging(kind, rest string) string {
	return patched(kind, "kind: "+kind+"\nmetadata: {name: kiln}\n"+rest)
}

func fluxKustomization(spec string) string {
	return ofKind("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "spec:\n  prune: true\n  "+spec)
}

func droppedKeys() []fixture {
	const kustomization = "kustomization.yaml"
	listed := func(rest string) string {
		return "extraObjects:\n- apiVersion: v1\n  kind: Service\n  metadata: {name: kiln}\n  " + rest + "\n"
	}
	return []fixture{
		{name: "a letter is missing", text: pod(fix("imagePulPolicy", "imagePullPolicy") + ": Always # why"), finds: mendedKey},
		{name: "letter case", text: mounted(fix("emptydir", "emptyDir") + ": {}"), finds: mendedKey},
		{name: "a plural in braces", text: pod("resources: {" + fix("limit", "limits") + ": {cpu: 1}}"), finds: mendedKey},
		{name: "a near name of another type", text: object("Pod", "spec:\n  imagePullSecret: registry"), finds: lostKey},
		{name: "a near name that is given too", text: pod("image: a\n    imgae: b"), finds: lostKey},
		{name: "a key like no other", text: pod("glaze: celadon"), finds: lostKey},
		{name: "a description beside spec", text: object("Service", "description: kiln"), finds: lostKey},
		{name: "a mapping that an alias shares", text: pod("resources: &r {limit: {cpu: 1}}\n  - {name: b, resources: *r}"), finds: lostKey},
		{name: "text before apiVersion", text: fix("v1apiVersion", "apiVersion") + ": v1\nkind: Pod\nmetadata: {name: kiln}\n", finds: mendedKey},
		{name: "a key that no Secret may have", text: stringData(`token": a`), finds: "key-dropped error none"},
		{name: "keys that are yet to be filled in", text: configMap("${NAME}.conf: a\n  __KEY__: b\n  9000: c")},
		{name: "status and sops", text: object("Service", "status: {glaze: a}\nsops: {version: 3.9.0}")},
		{name: "a policy's pattern", text: pod("=(tty): false\n    ~.ports: {}\n    '*': a")},
		{name: "a key in a template", text: pod("image: {{ .image }}\n    imagePulPolicy: {{ .policy }}"), finds: lostKey},
		{name: "keys under what an action prints", text: object("Pod", "spec:\n  {{- include \"container\" . | nindent 2 }}\n    image: kiln")},
		{name: "keys of a define above the object", text: "{{- define \"settings\" }}\nheat: high\n{{- end }}\n" + configMap("a: b")},
		{name: "keys of a define below the object", text: pod("image: kiln") + "{{- define \"settings\" }}\n    heat: high\n{{- end }}\n"},
		{name: "an object in a define", text: "{{- define \"pod\" }}\n" + pod("image: kiln\n    imagePulPolicy: Always") + "{{- end }}\n", finds: lostKey},
		{name: "a version for each branch", text: "{{- if .new }}\napiVersion: networking.k8s.io/v1beta1\n{{- else }}\n" +
			ofKind("networking.k8s.io/v1", "Ingress", "{{- end }}\nspec: {backend: {}}")},

		{name: "a near name in a custom resource", text: fluxKustomization(fix("intervall", "interval") + ": 5m"), finds: mendedKey},
		{name: "the last word of a name", finds: lostKey,
			text: ofKind("helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec:\n  valuesFrom: [{kind: Secret, name: a, key: b}]")},
		{name: "a key of the same mapping one object up", finds: lostKey,
			text: ofKind("argoproj.io/v1alpha1", "ApplicationSet", "spec:\n  template: {spec: {syncPolicy: {preserveResourcesOnDeletion: true}}}")},
		{name: "a key in a custom resource's metadata", text: ofKind("cert-manager.io/v1", "Issuer", "  glaze: a"), finds: lostKey},
		{name: "fields of a later release", text: fluxKustomization("quenchInterval: 5m\n  secretRef: {name: a}")},
		{name: "a version that is not known", text: ofKind("kustomize.toolkit.fluxcd.io/v9", "Kustomization", "spek: {}")},
		{name: "a field that keeps unknown keys", text: release("intervall: 5m")},

		{name: "in a strategic patch", file: kustomization, text: merging("Deployment", "spec: {"+fix("replica", "replicas")+": 2}"), finds: mendedKey},
		{name: "a null in a patch", file: kustomization, text: merging("Deployment", "spec: {replica: null, $retainKeys: [a]}")},
		{name: "in a JSON patch's value", file: kustomization, finds: mendedKey,
			text: patched("Deployment", "- op: add\n  path: /spec/template/spec/tolerations/-\n  value: {"+fix("efect", "effect")+": NoSchedule}")},
		{name: "in a JSON patch's path", file: kustomization, finds: lostKey,
			text: patched("Deployment", "- {op: add, path: /spec/template/spec/contaiers/0/tty, value: true}")},
		{name: "a target that may be of any group", file: kustomization, text: merging("Cluster", "spec: {instance: 2}")},
		{name: "an object among values", file: "values.yaml", text: listed(fix("spek", "spec") + ": {}"), finds: mendedKey},
		{name: "settings beside a kind", file: "values.yaml", text: "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nreplicaCount: 1\n" +
			"route: {apiVersion: v1, kind: Service, metadata: {}, enabled: true}\n"},
		{name: "an object in a file named as values", file: "values.yaml", text: object("ConfigMap", "  "+fix("label", "labels")+": {a: b}"), finds: mendedKey},
	}
}

func movedKeys() []fixture {
	const mount = "volumeMounts:\n    - name: a\n    - name: b\n"
	const source = "secretKeyRef: # why\n  name: a\n  optional: true"
	indented := func(lines string, columns int) string { return block("", lines, columns) }
	return []fixture{
		{name: "one level too high", text: pod(mount + fix("    ", "      ") + "readOnly: true"), finds: mendedKey},
		{name: "too high, and not after its list", text: pod(mount + "    tty: true\n    readOnly: true"), finds: lostKey},
		{name: "one level too deep", text: object("ConfigMap", fix("  data:\n    a: |\n      b\n\n      c", "data:\n  a: |\n    b\n\n    c")), finds: mendedKey},
		{name: "up past other keys, with comments", finds: mendedKey,
			text: pod(fix("# why\n    hostPID: true # so\n    tty: true", "tty: true\n  # why\n  hostPID: true # so") + "\n  # next\n  hostname: a")},
		{name: "down to a mapping further on", finds: mendedKey,
			text: pod(fix("privileged: true\n    securityContext:\n      runAsUser: 1", "securityContext:\n      runAsUser: 1\n      privileged: true"))},
		{name: "under a key with nothing after it", finds: mendedKey,
			text: pod("env:\n    - name: A\n      valueFrom:" + fix(indented(source, 6), indented(source, 8)))},
		{name: "two keys in a row", finds: mendedKey,
			text: pod("livenessProbe:\n      httpGet:" + fix(indented("path: /\nport: 80", 6), indented("path: /\nport: 80", 8)))},
		{name: "under a key that is absent", finds: mendedKey,
			text: pod("env:\n    - name: A" + fix(indented(source, 6), "\n      valueFrom:"+indented(source, 8)))},
		{name: "a list at its key's indentation", finds: mendedKey,
			text: pod("tty: true" + fix(indented("tolerations:\n- key: a\n# why\n- key: b", 4), indented("tolerations:\n- key: a\n# why\n- key: b", 2)))},
		{name: "two moves in one object", finds: mendedKey + ", " + mendedKey,
			text: pod(mount + fix("    ", "      ") + "readOnly: true\n  - name: b\n    " + mount + fix("    ", "      ") + "subPath: a")},
		{name: "a move beside another fix", finds: mendedKey + ", " + mistyped,
			text: pod(mount + fix("    ", "      ") + "readOnly: true\n    args: [" + quoting("80") + "]")},
		{name: "an entry beside its empty map", text: object("ConfigMap", "data:\n"+fix("", "  ")+"heat: high"), finds: mendedKey},
		{name: "a label or an annotation", text: object("Service", "  kiln.test/glaze: a"), finds: lostKey},
		{name: "a key that its place has already", text: pod("hostPID: true\n  hostPID: false"), finds: lostKey},
		{name: "the only key of its mapping", text: pod("securityContext:\n      tty: true"), finds: lostKey},
		{name: "into braces", text: fluxKustomization("postBuild: {}\n  substitute: {A: b}"), finds: lostKey},
		{name: "in a patch", file: "kustomization.yaml", finds: mendedKey,
			text: merging("Deployment", "spec:\n  template:\n    spec:\n      hostname: a\n"+fix("  ", "      ")+"hostPID: true")},
		{name: "an env source in values", finds: mendedKey,
			text: release("extraEnv:\n- name: A\n  valueFrom:\n" + fix("  ", "    ") + "secretKeyRef: {name: a}")},
		{name: "a chart's own shape for a source", text: release("extraEnv:\n- name: A\n  secretKeyRef: {name: a}")},
	}
}

func otherTypes() []fixture {
	const structure = "value-type error none"
	return []fixture{
		{name: "mapping for a list", text: pod("env: {A: b}"), finds: structure},
		{name: "list for a mapping", text: pod("resources:\n      limits:\n      - cpu: 1"), finds: structure},
		{name: "string for a list", text: pod("command: fire now"), finds: structure},
		{name: "entry with no space", text: secret("a:" + password6), finds: structure},
		{name: "duration for seconds", text: pod("livenessProbe: {timeoutSeconds: 5s}"), finds: structure},
		{name: "quoted port", text: pod("ports: [{containerPort: " + fix(`"80"`, "80") + "}]"), finds: mistyped},
		{name: "quoted boolean", text: pod("tty: " + fix("'true'", "true")), finds: mistyped},
		{name: "quoted mode", text: mounted("secret: {defaultMode: '400'}"), finds: structure},
		{name: "number for a custom resource's string", text: fluxKustomization("targetNamespace: " + quoting("2026")), finds: mistyped},
		{name: "fraction for a custom resource's quantity", finds: structure,
			text: ofKind("monitoring.coreos.com/v1", "Prometheus", "spec: {resources: {limits: {cpu: 0.5}}}")},
		{name: "types that are taken", text: pod("resources: {limits: {cpu: 0.5, memory: 1e9}}\n    ports: [{containerPort: 80.0}]\n    tty: yes\n    env:")},
		{name: "values that are yet to be filled in", text: pod("tty: ${TTY}\n    stdin: ${{STDIN}}\n    env: '{{env}}'\n    args: ENC[AES256_GCM,data:a]\n" +
			"    ports: [{containerPort: \"${PORT}\", hostPort: REPLACE_ME}]\n    image: [IMAGE]")},
		{name: "an instruction for a list", file: "kustomization.yaml", text: merging("Pod", "spec: {volumes: {$patch: delete}}")},
	}
}

func refusedValues() []fixture {
	const refused = "value-refused error none"
	named := func(kind, name string) string { return strings.Replace(object(kind, ""), "kiln", name, 1) }
	secured := func(level string) string {
		return object("Namespace", "  labels: {pod-security.kubernetes.io/enforce: "+level+"}")
	}
	return []fixture{
		{name: "request above its limit", text: pod("resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}"), finds: refused},
		{name: "the same in values", text: release("resources: {requests: {cpu: '500'}, limits: {cpu: 2}}"), finds: "value-refused warning none"},
		{name: "requests that fit", text: pod("resources: {requests: {cpu: 500m, memory: '${MEMORY}'}, limits: {cpu: 0.5, memory: 1}}")},
		{name: "a chart's limit of none", text: release("resources: {requests: {cpu: 1}, limits: {cpu: 0}}")},
		{name: "unknown unit", text: pod("resources: {limits: {memory: 1GB}}"), finds: refused},
		{name: "underscore in a name", text: named("ConfigMap", "kiln_room"), finds: refused},
		{name: "dot in a Service's name", text: named("Service", "kiln.room"), finds: refused},
		{name: "name of a generated Application", finds: refused,
			text: ofKind("argoproj.io/v1alpha1", "ApplicationSet", "spec: {template: {metadata: {name: kiln_room}}}")},
		{name: "names that are yet to be filled in", text: named("Secret", "APP_NAME-tls") + "---\n" + named("Secret", "${app_name}")},
		{name: "a role takes any name", text: strings.Replace(named("Role", "system:Kiln"), "v1", "rbac.authorization.k8s.io/v1", 1)},
		{name: "misspelled security level", text: secured("privileg"), finds: refused},
		{name: "security levels that may be sound", text: secured("baseline") + "---\n" + secured("'${LEVEL}'")},
	}
}

func brokenScripts() []fixture {
	const invalid, lost = "script-invalid error none", "argument-lost warning none"
	run := func(shell, script string) string {
		return pod("command: [" + shell + ", -c]\n    args:\n    - " + block("|", script, 6))
	}
	argo := func(helm string) string {
		return ofKind("argoproj.io/v1alpha1", "Application", "spec:\n  source:\n    helm: "+helm)
	}
	return []fixture{
		{name: "indented end of a here-document", text: run("sh", "for i in 1; do\n  cat <<END\n  a\n  END\ndone"), finds: invalid},
		{name: "open quote in an entry", text: stringData("run: |\n    #!/bin/bash\n    echo '" + password), finds: invalid},
		{name: "fold before fi", text: pod("command: [sh, -c]\n    args:\n    - if true; then fire\n      fi"), finds: invalid},
		{name: "tests for Bats", text: configMap("test.sh: |\n    #!/usr/bin/env bash\n    @test \"fires\" {\n      kiln\n    }")},
		{name: "another dialect", text: run("zsh", "if [[ a ]] { fire }")},
		{name: "a file that no shell is known to run", text: configMap("a.sh: if a")},

		{name: "argument after the script", text: pod(`lifecycle: {preStop: {exec: {command: [sh, -c, sleep, "5"]}}}`), finds: lost},
		{name: "second command in args", text: pod("command: [bash, -ec]\n    args: [fire, cool]"), finds: lost},
		{name: "args after a whole command", text: pod("command: [sh, -c, fire]\n    args: [--now]"), finds: lost},
		{name: "arguments that the script reads", text: pod(`command: [sh, -c, 'exec fire "$@"', --]` + "\n    args: [--now]")},
		{name: "a name for the script", text: pod("command: [sh, -c, fire, sh]")},

		{name: "values beside valuesObject", text: argo("{values: 'a: b', valuesObject: {}}"), finds: shadowed},
		{name: "empty values beside valuesObject", text: argo("{values: '', valuesObject: {a: b}}")},
		{name: "variable twice under a chart's own name", text: release("extraEnvVars: [{name: A, value: a}, {name: A, value: b}]"), finds: shadowed},
	}
}

func TestADroppedKeyIsToldWhereItFits(t *testing.T) {
	for source, want := range map[string]string{
		pod("imagePulPolicy: Always"):                        "rename it to imagePullPolicy",
		pod("hostPID: true"):                                 "move it up to spec",
		pod("securityContext: {fsGroup: 1}"):                 "move it under securityContext of spec",
		object("Pod", "spec: {containers: [{}], tty: true}"): "move it under containers[]",
		object("Service", "  kiln.test/glaze: a"):            "move it under annotations or under labels",
		pod("resources: {cpu: 1}"):                           "move it under limits or under requests",
		pod("glaze: celadon"):                                "remove it, or look up the field with kubectl explain",
	} {
		findings := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{}).Findings
		if len(findings) != 1 || findings[0].Remedy != want {
			t.Errorf("%q has %+v, want %q", source, findings, want)
		}
	}
}

func TestManyMovesSettle(t *testing.T) {
	container := "  - name: app\n    volumeMounts:\n    - name: a\n" + fix("    ", "      ") + "readOnly: true\n"
	many := fixture{text: object("Pod", "spec:\n  containers:\n"+strings.Repeat(container, 3*maxMoves))}
	if got := repairedText(many.faulty(), Options{Fix: rules.Unsafe}); got != many.repaired().Text {
		t.Errorf("got:\n%s", got)
	}
}

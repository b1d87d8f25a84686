package rules

import "strings"

// Two throwaway certificates for the examples. Their keys were never kept.
const (
	sampleCA = `-----BEGIN CERTIFICATE-----
MIHGMHoCAQEwBQYDK2VwMA8xDTALBgNVBAMMBGNhLWEwIBcNMjYxMjI1MTI0ODMw
WhgPMjEyNjEyMDExMjQ4MzBaMA8xDTALBgNVBAMMBGNhLWEwKjAFBgMrZXADIQCz
qOFmT2lTp3wx/SIyCVvvNZnhy7ADaER+AeE8891ruTAFBgMrZXADQQBkIt9oJITi
96S1pJrtTLF4t2obhZ2q7ZB947CQCY/domHFnVCCVRhwM4laZ68cAsxFjMxuCCEM
xO8OkRx+Bu0I
-----END CERTIFICATE-----
`
	sampleOtherCA = `-----BEGIN CERTIFICATE-----
MIHGMHoCAQIwBQYDK2VwMA8xDTALBgNVBAMMBGNhLWIwIBcNMjYxMjI1MTI0ODMw
WhgPMjEyNjEyMDExMjQ4MzBaMA8xDTALBgNVBAMMBGNhLWIwKjAFBgMrZXADIQBp
bN8vuHjN1eRJQ0i1jV04TdbbANVLP+kKJCGRCgADvjAFBgMrZXADQQCP4YBlStXw
hiI8wSk/m/EaY+q10CF2vmdAtP1FabuuRhdN1nx97ZMdCECyOd9DQPnn6jiHu72+
2hwXsMfxo6cK
-----END CERTIFICATE-----
`
)

// Examples stand these in for a key pair, so that no private key is in the source. Tests fill them in.
const (
	SampleLeaf    = "<base64 of the server's certificate>"
	SampleExpired = "<base64 of its certificate of last year>"
	SampleRequest = "<base64 of its signing request>"
	SampleKey     = "<base64 of its key>"
	SampleOldKey  = "<base64 of an older key>"
)

func sampleObject(kind, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: app\n" + rest
}

func sampleSecret(entries string) string { return sampleObject("Secret", "data:\n  "+entries+"\n") }

func sampleConfigMap(entries string) string {
	return sampleObject("ConfigMap", "data:\n  "+entries+"\n")
}

func sampleTLS(certificate, key string) string {
	return sampleObject("Secret", "type: kubernetes.io/tls\ndata:\n  tls.crt: "+certificate+"\n  tls.key: "+key+"\n")
}

// sampleBundle is a ConfigMap with PEM under the given block header.
func sampleBundle(header, pem string) string {
	return sampleConfigMap("ca.crt: " + header + "\n    " + strings.ReplaceAll(strings.TrimSpace(pem), "\n", "\n    "))
}

// sampleApplied is a ConfigMap whose annotation has gap between two words of a JSON string.
func sampleApplied(header, gap string) string {
	return sampleObject("ConfigMap", "  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: "+header+
		"\n      "+`{"apiVersion":"v1","data":{"cron":"0 30 * ?`+gap+`* *"},"kind":"ConfigMap"}`+"\ndata:\n  cron: 0 30 * ? * *\n")
}

func samplePod(header, rest string) string {
	return sampleContainer("command: [sh, -c]\nargs:\n- " + header + "\n  fire " + rest)
}

func sampleContainer(fields string) string {
	return sampleObject("Pod", "spec:\n  containers:\n  - name: app\n    image: kiln\n    "+strings.ReplaceAll(fields, "\n", "\n    ")+"\n")
}

func sampleReader(key string) string {
	return sampleSecret("password: c3RvbmV3YXJl") + "---\n" + sampleContainer("env:\n- name: PASSWORD\n  valueFrom:\n    secretKeyRef: {name: app, key: "+key+"}")
}

const sampleValues = "ci/test-values.yaml"

func sampleRelease(values string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: app\nspec:\n  values:\n    " + values + "\n"
}

func sampleVolume(mode string) string {
	return sampleObject("Pod", "spec:\n  volumes:\n  - name: tls\n    secret:\n      secretName: tls\n      defaultMode: "+mode+"\n")
}

// sampleSubstituted is a ConfigMap with a script, and the Kustomization of Flux that deploys its folder.
func sampleSubstituted(reference string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: app\nspec:\n  path: ./\n" +
		"  postBuild:\n    substitute: {CLUSTER: north}\n---\n" + sampleConfigMap("probe.sh: |\n    TARGET=db.${CLUSTER}\n    ping "+reference)
}

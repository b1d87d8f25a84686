package rules

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var dockerConfig = &Rule{
	Name:    "docker-config",
	Summary: "A Docker config with no usable credentials",
	Why: "The API server checks only that a pull secret is JSON. The kubelet and Docker require `auth` to be `user:password`, " +
		"and look for registries only under `auths`.",
	Cases:  []*Case{authWithoutUser, hostsWithoutAuths},
	Silent: "An empty `auth`, and placeholders. The older `.dockercfg` format, which lists registries at the top level.",
	Example: Example{
		Bad:  sampleObject("Secret", "stringData:\n  .dockerconfigjson: '{\"registry.test\": {\"auth\": \"cG90dGVyOnNsaXA=\"}}'\n"),
		Good: sampleObject("Secret", "stringData:\n  .dockerconfigjson: '{\"auths\": {\"registry.test\": {\"auth\": \"cG90dGVyOnNsaXA=\"}}}'\n"),
	},
	Value: checkDockerConfig,
}

var (
	authWithoutUser = &Case{
		Severity: Error, When: "an `auth` that decodes to a value with no colon",
		Headline:    "decodes to a value with no colon",
		Consequence: "the kubelet and Docker reject it, so image pulls fail",
		Remedy:      "encode it with: printf %s USER:PASSWORD | base64 -w0",
	}
	hostsWithoutAuths = &Case{
		Severity: Warning, When: "a `.dockerconfigjson` whose registries are not under `auths`",
		Headline:    "has registries that are not under auths",
		Consequence: "the kubelet finds no credentials in it, so private images are not pulled",
		Remedy:      `put the registries under "auths"`,
	}
)

func checkDockerConfig(p *Pass, v *value.Value) {
	if !v.Delivered {
		return
	}
	if v.Type.Decoder == schema.Docker && v.Text != "" && !strings.Contains(v.Text, ":") && !v.Unknown() && !v.Outer.Unknown() {
		p.Report(Finding{Case: authWithoutUser})
	}
	if v.Holds != schema.DockerConfig || v.Name != ".dockerconfigjson" || !v.IsJSON || v.Documents == nil {
		return
	}
	root := v.Documents[0].Tree.Roots[0]
	for _, host := range root.Pairs() {
		if root.Get("auths") == nil && cmp.Or(host.Get("auth"), host.Get("username"), host.Get("password")) != nil {
			p.Report(Finding{Case: hostsWithoutAuths})
			return
		}
	}
}

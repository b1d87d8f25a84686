package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/quantity"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueRefused = &Rule{
	Name:    "value-refused",
	Summary: "A value of the right type that the API server rejects",
	Why: "Schemas do not say that a request must not exceed its limit, or which characters a name may contain. So these mistakes " +
		"pass a schema validator, and fail on apply.",
	Cases: []*Case{requestAboveLimit, requestAboveLimitInPods, badQuantity, badName, badSecurityLevel},
	Silent: "Placeholders, and words in capitals that are meant to be replaced. The names of patches, of kinds that are not " +
		"[known](kinds.md), and of kinds that accept any name, such as roles.",
	Example: Example{
		Bad:  sampleContainer("resources:\n  requests: {cpu: 500}\n  limits: {cpu: 2}"),
		Good: sampleContainer("resources:\n  requests: {cpu: 500m}\n  limits: {cpu: 2}"),
	},
	Field: checkValueRefused,
}

var (
	requestAboveLimit = &Case{
		Severity: Error, When: "a container's request above its limit",
		Headline:    "is above its limit",
		Consequence: "the API server rejects it",
		Remedy:      "check the units of both, then lower the request or raise the limit",
	}
	requestAboveLimitInPods = &Case{
		Severity: Warning, When: "the same in Helm values or a custom resource",
		Headline:    "is above its limit",
		Consequence: "the API server rejects any pod with this request and limit",
		Remedy:      "check the units of both, then lower the request or raise the limit",
	}
	badQuantity = &Case{
		Severity: Error, When: "a quantity with an unknown unit, such as `1GB`",
		Headline:    "is not a valid quantity",
		Consequence: "the API server rejects it",
		Remedy:      "write a number with a unit such as m, Mi, Gi, M or G",
	}
	badName = &Case{
		Severity: Error, When: "an object name with a character that is not allowed",
		Headline:    "has a character that is not allowed in this name",
		Consequence: "the API server rejects it",
		Remedy:      "use only {allowed}",
	}
	badSecurityLevel = &Case{
		Severity: Error, When: "a Namespace's pod security level that does not exist",
		Headline:    "is not a valid pod security level",
		Consequence: "the API server rejects the Namespace",
		Remedy:      "write {levels}",
	}
)

func checkValueRefused(p *Pass, f *value.Field) {
	switch {
	case f.Name == "requests":
		checkRequests(p, f)
	case f.Value == nil || f.Node.Type != document.String || f.Parent == nil:
	case f.Type.Shape.IsQuantity():
		if !quantity.IsValid(f.Node.Value) && !f.Value.IsStandIn() {
			p.Report(Finding{Case: badQuantity, In: f.Value})
		}
	case f.Name == "name" && f.Parent.Name == "metadata":
		checkName(p, f)
	case f.Parent.Name == "labels":
		checkSecurityLevel(p, f)
	}
}

func checkRequests(p *Pass, requests *value.Field) {
	limits, resources := requests.Parent.Get("limits"), requests.Parent
	if limits == nil || !isDeployed(requests) || limits.Key.Branch != requests.Key.Branch {
		return
	}
	c := requestAboveLimitInPods
	if resources.Type.Shape.Name() == "ResourceRequirements" {
		c = requestAboveLimit
	}
	for _, name := range []string{"cpu", "memory", "ephemeral-storage"} {
		request, limit := requests.Get(name), limits.Get(name)
		if request != nil && request.Value != nil && limit != nil && quantity.Exceeds(request.Node.Printed(), limit.Node.Printed()) && !isZero(limit) {
			p.Report(Finding{Case: c, In: request.Value, Related: limit})
		}
	}
}

// isZero reports whether a limit is 0 where some charts and operators take that for none.
func isZero(limit *value.Field) bool {
	return !limit.Type.Shape.IsQuantity() && !quantity.Exceeds(limit.Node.Printed(), "0")
}

// The kinds of Kubernetes whose names are one DNS label, and those whose names are a DNS subdomain, as every custom resource's is.
const (
	labelNamed     = "Namespace Service"
	subdomainNamed = "ConfigMap CronJob DaemonSet Deployment HorizontalPodAutoscaler Ingress IngressClass Job LimitRange NetworkPolicy " +
		"PersistentVolume PersistentVolumeClaim Pod PriorityClass ReplicaSet ResourceQuota Secret ServiceAccount StatefulSet StorageClass"
)

const lowerAlphanumeric = "abcdefghijklmnopqrstuvwxyz" + text.Digits

func checkName(p *Pass, f *value.Field) {
	top := f.Parent.Parent
	if top == nil || !top.Type.Shape.Known() || f.Doc.IsPatch() || (!top.IsObject() && top.Type.Role != schema.ObjectTemplate) {
		return
	}
	isAmong := func(kinds string) bool {
		return top.Type.Shape.IsBuiltin() && slices.Contains(strings.Fields(kinds), f.Object.Kind)
	}
	allowed, words := lowerAlphanumeric+"-", Words{"allowed": "lowercase letters, digits and dashes"}
	switch {
	case isAmong(labelNamed):
	case isAmong(subdomainNamed) || !top.Type.Shape.IsBuiltin():
		allowed, words["allowed"] = allowed+".", "lowercase letters, digits, dashes and dots"
	default:
		return
	}
	if strings.Trim(f.Node.Value, allowed) != "" && !f.Value.IsStandIn() && !awaitsReplacement(f.Node.Value) && !isLocalConfig(f.Object) {
		p.Report(Finding{Case: badName, In: f.Value, Words: words})
	}
}

// isLocalConfig reports whether an object is only for kustomize to read, and is never applied.
func isLocalConfig(o *value.Object) bool {
	return o != nil && o.Field.Node.Get("metadata").Get("annotations").Get("config.kubernetes.io/local-config") != nil
}

var securityLevels = []string{"privileged", "baseline", "restricted"}

func checkSecurityLevel(p *Pass, f *value.Field) {
	mode, isOfPodSecurity := strings.CutPrefix(f.Name, "pod-security.kubernetes.io/")
	if !isOfPodSecurity || !slices.Contains([]string{"enforce", "audit", "warn"}, mode) || slices.Contains(securityLevels, f.Node.Value) {
		return
	}
	if !f.Parent.Type.Shape.Known() || f.Object == nil || f.Object.Kind != "Namespace" || f.Value.IsStandIn() || awaitsReplacement(f.Node.Value) {
		return
	}
	levels := cmp.Or(names.Nearest(f.Node.Value, securityLevels), "privileged, baseline or restricted")
	p.Report(Finding{Case: badSecurityLevel, In: f.Value, Words: Words{"levels": levels}})
}

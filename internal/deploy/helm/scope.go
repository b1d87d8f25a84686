package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// table is the type of the top scope and of .Values. As in Helm, functions that want a plain map need its AsMap.
type table Values

// AsMap is for templates.
func (t table) AsMap() Values { return t }

// addScope makes the dot of a chart's templates, and those of its subcharts.
func (m *machine) addScope(in *instance, values, release Values, cluster capabilities) table {
	m.budget.step(callSteps)
	subcharts := Values{}
	for _, child := range in.children {
		section, _ := values[child.metadata.Name].(Values)
		subcharts[child.metadata.Name] = Values(m.addScope(child, section, release, cluster))
	}
	// A merge can change a map of texts or files, which no record of changes holds, so those are copies.
	files := maps.Clone(m.chart.fileSetOf(in.folder))
	metadata := maps.Clone(m.plan.metadata[in])
	metadata["Annotations"] = maps.Clone(in.metadata.Annotations)
	m.budget.allocateItems(len(files) + len(metadata) + len(in.metadata.Annotations))
	m.markIncomplete(in, values, subcharts)
	m.scopes[in] = table{
		"Capabilities": cluster,
		"Chart":        metadata,
		"Files":        files,
		"Release":      release,
		"Subcharts":    subcharts,
		"Values":       table(values),
	}
	return m.scopes[in]
}

// scopeOf makes a chart's dot that of one of its templates.
func (m *machine) scopeOf(e entry) table {
	top := m.plan.top.metadata.Name + "/"
	m.scopes[e.owner]["Template"] = table{"Name": top + e.name, "BasePath": top + e.prefix + TemplatesFolder}
	return m.scopes[e.owner]
}

// release is the .Release of "helm template".
func (i Install) release() Values {
	return Values{
		"Name": cmp.Or(i.Name, "release-name"), "Namespace": cmp.Or(i.Namespace, "default"),
		"Service": "Helm", "Revision": 1, "IsInstall": true, "IsUpgrade": false,
	}
}

// capabilities is a pointer in Helm, whose address a printed scope would show.
type capabilities struct {
	KubeVersion kubeVersion
	APIVersions versionSet
	HelmVersion helmVersion
}

type kubeVersion struct{ Version, Major, Minor string }

// String is for templates.
func (v kubeVersion) String() string { return v.Version }

// GitVersion is for templates.
func (v kubeVersion) GitVersion() string { return v.Version }

type versionSet []string

// Has is for templates.
func (s versionSet) Has(version string) bool { return slices.Contains(s, version) }

type helmVersion struct {
	Version           string `json:"version,omitempty"`
	GitCommit         string `json:"git_commit,omitempty"`
	GitTreeState      string `json:"git_tree_state,omitempty"`
	GoVersion         string `json:"go_version,omitempty"`
	KubeClientVersion string `json:"kube_client_version"`
}

// newCapabilities is the .Capabilities of Helm 4.2 with no cluster.
func newCapabilities() capabilities {
	return capabilities{
		KubeVersion: kubeVersion{"v1.36.0", "1", "36"},
		APIVersions: strings.Fields(apiVersions),
		HelmVersion: helmVersion{Version: "v4.2.0", GitTreeState: "clean", GoVersion: "go1.26", KubeClientVersion: "v1.36"},
	}
}

const apiVersions = `v1
admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 admissionregistration.k8s.io/v1beta1
internal.apiserver.k8s.io/v1alpha1
apps/v1 apps/v1beta1 apps/v1beta2
authentication.k8s.io/v1 authentication.k8s.io/v1alpha1 authentication.k8s.io/v1beta1
authorization.k8s.io/v1 authorization.k8s.io/v1beta1
autoscaling/v1 autoscaling/v2
batch/v1 batch/v1beta1
certificates.k8s.io/v1 certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1
coordination.k8s.io/v1alpha2 coordination.k8s.io/v1beta1 coordination.k8s.io/v1
discovery.k8s.io/v1 discovery.k8s.io/v1beta1
events.k8s.io/v1 events.k8s.io/v1beta1
extensions/v1beta1
flowcontrol.apiserver.k8s.io/v1 flowcontrol.apiserver.k8s.io/v1beta1
flowcontrol.apiserver.k8s.io/v1beta2 flowcontrol.apiserver.k8s.io/v1beta3
networking.k8s.io/v1 networking.k8s.io/v1beta1
node.k8s.io/v1 node.k8s.io/v1alpha1 node.k8s.io/v1beta1
policy/v1 policy/v1beta1
rbac.authorization.k8s.io/v1 rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1
resource.k8s.io/v1 resource.k8s.io/v1beta2 resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3
scheduling.k8s.io/v1alpha2 scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1
storage.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1
storagemigration.k8s.io/v1beta1
apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1`

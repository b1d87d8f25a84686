package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// gvk is a group, a version and a kind. As a filter, each that is empty takes any.
type gvk struct{ group, version, kind string }

func gvkOf(filter *document.Node) gvk {
	return gvk{filter.Get("group").Text(), filter.Get("version").Text(), filter.Get("kind").Text()}
}

func (filter gvk) takes(other gvk) bool {
	return (filter.kind == "" || filter.kind == other.kind) && (filter.group == "" || filter.group == other.group) &&
		(filter.version == "" || filter.version == other.version)
}

// id tells the objects of a build apart.
type id struct {
	gvk
	name string
	// namespace is default where none is given, and noNamespace for a kind that has none.
	namespace string
}

const noNamespace = "_non_namespaceable_"

// clusterScoped are the kinds that kustomize knows to have no namespace, with their versions.
// Its list is that of Kubernetes 1.21.
var clusterScoped = map[string]string{
	"ComponentStatus": "v1", "Namespace": "v1", "Node": "v1", "PersistentVolume": "v1",
	"MutatingWebhookConfiguration": "admissionregistration.k8s.io", "ValidatingWebhookConfiguration": "admissionregistration.k8s.io",
	"CustomResourceDefinition": "apiextensions.k8s.io", "APIService": "apiregistration.k8s.io",
	"CertificateSigningRequest": "certificates.k8s.io", "IngressClass": "networking.k8s.io", "RuntimeClass": "node.k8s.io",
	"FlowSchema": "flowcontrol.apiserver.k8s.io/v1beta1", "PriorityLevelConfiguration": "flowcontrol.apiserver.k8s.io/v1beta1",
	"PodSecurityPolicy": "policy/v1beta1", "PriorityClass": "scheduling.k8s.io",
	"ClusterRole": "rbac.authorization.k8s.io", "ClusterRoleBinding": "rbac.authorization.k8s.io",
	"CSIDriver": "storage.k8s.io", "CSINode": "storage.k8s.io", "StorageClass": "storage.k8s.io", "VolumeAttachment": "storage.k8s.io",
}

func idOf(root *document.Node) id {
	apiVersion, metadata := root.Get("apiVersion").Text(), root.Get("metadata")
	group, version, isGrouped := strings.Cut(apiVersion, "/")
	if !isGrouped {
		group, version = "", apiVersion
	}
	found := id{gvk{group, version, root.Get("kind").Text()}, metadata.Get("name").Text(), cmp.Or(metadata.Get("namespace").Text(), "default")}
	if in, known := clusterScoped[found.kind]; known && (in == apiVersion || (in == group && (version == "v1" || version == "v1beta1"))) {
		found.namespace = noNamespace
	}
	return found
}

// resource is an object on its way through kustomizations. It is copied, and its lists are never changed in place.
type resource struct {
	*deploy.Object
	id id
	// former are the ids that it has had, the first first.
	former             []id
	prefixes, suffixes []string
	// untagged are the plain scalars that a step has written with no type. Each gets the one that YAML reads in its last text.
	untagged []*document.Node
	// entry lists it in the kustomization at hand.
	entry               *document.Node
	needsHash, fromHelm bool
	// mayBeRenamed says that a transformer which is not applied may have given it another id.
	mayBeRenamed bool
}

func newResource(o *deploy.Object, entry *document.Node) resource {
	return resource{Object: o, id: idOf(o.Root), entry: entry}
}

func (r *resource) set(root *document.Node, parts ...deploy.Part) {
	if changed := r.With(root, parts...); changed != r.Object {
		r.Object, r.id = changed, idOf(root)
	}
}

// remember notes the id before a step that may change it.
func (r *resource) remember() { r.former = append(slices.Clip(r.former), r.id) }

func (r *resource) untag(n *document.Node) { r.untagged = append(slices.Clip(r.untagged), n) }

// rewritten is a scalar with the text that an entry gives it. kustomize keeps its style, and not its type.
func (r *resource) rewritten(n *document.Node, text string, entry *document.Node) *document.Node {
	n = n.Rewritten(text, document.String, entry)
	if n.Style == document.Plain {
		r.untag(n)
	}
	return n
}

func (r *resource) original() id {
	if len(r.former) > 0 {
		return r.former[0]
	}
	return r.id
}

// hasID asks of the present id, and of each former one.
func (r *resource) hasID(matches func(id) bool) bool {
	return matches(r.id) || slices.ContainsFunc(r.former, matches)
}

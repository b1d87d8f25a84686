package deploy

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Reference is one object's use of another.
type Reference struct {
	ID
	// Namespace is empty if the deployer decides.
	Namespace string
	From      *Object
	// At spells the name.
	At *document.Node
	// Keys are those of a Secret or a ConfigMap that it asks for.
	Keys []*document.Node
	// AsEnv says that the values become variables. With no Keys, all do.
	AsEnv, Optional bool
	// IsIndirect says that it stands in Helm values or a custom resource, whose consumer may give it another meaning.
	IsIndirect bool
}

// IsOfFlux reports whether a controller of Flux resolves the reference.
func (r Reference) IsOfFlux() bool {
	return strings.HasSuffix(r.From.Group(), fluxDomain) && !r.IsIndirect
}

// IsToFlux reports whether it is to a source, a Kustomization or a HelmRelease, which other units mostly deploy.
func (r Reference) IsToFlux() bool {
	return r.IsOfFlux() && r.Kind != "Secret" && r.Kind != "ConfigMap"
}

// PodSpec is that of a built-in workload, or nil.
func (o *Object) PodSpec() *document.Node {
	if !schema.Builtin(o.APIVersion(), o.Kind()).Known() {
		return nil
	}
	spec := o.Root.Get("spec")
	if o.Kind() == "Pod" {
		return spec
	}
	return cmp.Or(spec.At("jobTemplate", "spec"), spec).At("template", "spec")
}

// References lists those of the build's objects.
func (b *Build) References() []Reference {
	return Derived(b, func(b *Build) (all []Reference) {
		for _, o := range b.Output().Objects {
			all = append(all, o.References()...)
		}
		return all
	})
}

// References lists those of a pod's spec at any depth, and those of routes and of Flux.
func (o *Object) References() []Reference {
	if o.Kind() == "CustomResourceDefinition" {
		return nil
	}
	f := finder{object: o, namespace: o.Namespace(), isIndirect: !schema.Builtin(o.APIVersion(), o.Kind()).Known()}
	f.search(o.Root)
	f.isIndirect = false
	f.addRoutes()
	f.addFlux()
	return f.found
}

type finder struct {
	object     *Object
	namespace  string
	isIndirect bool
	found      []Reference
}

// add takes a reference whose name stands under a key of a mapping.
func (f *finder) add(kind string, holder *document.Node, nameKey string, r Reference) {
	r.At = holder.Get(nameKey)
	if kind == "" || r.At.Text() == "" {
		return
	}
	r.ID, r.From, r.IsIndirect = ID{kind, r.At.Value}, f.object, f.isIndirect
	r.Namespace = cmp.Or(holder.Get("namespace").Text(), f.namespace)
	optional := holder.Get("optional")
	r.Optional = !optional.IsAbsent() && optional.Printed() != "false"
	f.found = append(f.found, r)
}

func (f *finder) search(n *document.Node) {
	for i, child := range n.Children {
		if len(child.Children) == 0 {
			continue
		}
		if n.Kind == document.Mapping && i%2 == 1 {
			f.addPodField(n, n.Children[i-1].Value, child)
		}
		f.search(child)
	}
}

func (f *finder) addPodField(parent *document.Node, name string, field *document.Node) {
	switch name {
	case "valueFrom":
		for kind, source := range sourcesIn(field, "secretKeyRef", "configMapKeyRef") {
			f.add(kind, source, "name", Reference{Keys: []*document.Node{source.Get("key")}, AsEnv: true})
		}
	case "envFrom":
		for _, item := range field.Items() {
			for kind, source := range sourcesIn(item, "secretRef", "configMapRef") {
				f.add(kind, source, "name", Reference{AsEnv: true})
			}
		}
	case "volumes":
		for _, volume := range field.Items() {
			f.addVolume(volume)
			for _, source := range volume.At("projected", "sources").Items() {
				f.addVolume(source)
			}
		}
	case "containers":
		if parent.Get("serviceAccountName").Text() != "default" {
			f.add("ServiceAccount", parent, "serviceAccountName", Reference{})
		}
	}
}

// sourcesIn yields a Secret's source and a ConfigMap's, in that order.
func sourcesIn(n *document.Node, secretKey, configMapKey string) func(func(kind string, source *document.Node) bool) {
	return func(yield func(string, *document.Node) bool) {
		if yield("Secret", n.Get(secretKey)) {
			yield("ConfigMap", n.Get(configMapKey))
		}
	}
}

func (f *finder) addVolume(volume *document.Node) {
	f.add("PersistentVolumeClaim", volume.Get("persistentVolumeClaim"), "claimName", Reference{})
	for kind, source := range sourcesIn(volume, "secret", "configMap") {
		var r Reference
		for _, item := range source.Get("items").Items() {
			r.Keys = append(r.Keys, item.Get("key"))
		}
		f.add(kind, source, "secretName", r)
		f.add(kind, source, "name", r)
	}
}

func (f *finder) addRoutes() {
	o, spec := f.object, f.object.Root.Get("spec")
	switch {
	case o.Is("networking.k8s.io", "Ingress"):
		f.add("Service", spec.At("defaultBackend", "service"), "name", Reference{})
		for _, rule := range spec.Get("rules").Items() {
			for _, path := range rule.At("http", "paths").Items() {
				// The AWS controller takes such a name for an action in an annotation.
				if service := path.At("backend", "service"); service.At("port", "name").Text() != "use-annotation" {
					f.add("Service", service, "name", Reference{})
				}
			}
		}
	case o.Is("route.openshift.io", "Route"):
		f.add("Service", spec.Get("to"), "name", Reference{})
	case o.Group() == "gateway.networking.k8s.io" && strings.HasSuffix(o.Kind(), "Route"):
		for _, rule := range spec.Get("rules").Items() {
			for _, backend := range rule.Get("backendRefs").Items() {
				if cmp.Or(backend.Get("kind").Text(), "Service") == "Service" {
					f.add("Service", backend, "name", Reference{})
				}
			}
		}
	}
}

// The API groups of Flux.
const (
	fluxDomain    = ".toolkit.fluxcd.io"
	FluxKustomize = "kustomize" + fluxDomain
	FluxHelm      = "helm" + fluxDomain
	FluxSource    = "source" + fluxDomain
)

func (f *finder) addFlux() {
	o, spec := f.object, f.object.Root.Get("spec")
	if !o.Is(FluxKustomize, "Kustomization") && !o.Is(FluxHelm, "HelmRelease") {
		return
	}
	for _, source := range []*document.Node{spec.Get("sourceRef"), spec.At("chart", "spec", "sourceRef"), spec.Get("chartRef")} {
		f.add(source.Get("kind").Text(), source, "name", Reference{})
	}
	for _, dependency := range spec.Get("dependsOn").Items() {
		f.add(o.Kind(), dependency, "name", Reference{})
	}
	for _, source := range spec.At("postBuild", "substituteFrom").Items() {
		f.add(source.Get("kind").Text(), source, "name", Reference{})
	}
	for _, source := range spec.Get("valuesFrom").Items() {
		f.add(source.Get("kind").Text(), source, "name", Reference{Keys: []*document.Node{ValuesKey(source)}})
	}
}

// ValuesKey is the key that an item of a HelmRelease's valuesFrom reads.
func ValuesKey(source *document.Node) *document.Node {
	return cmp.Or(source.Get("valuesKey"), document.NewString("values.yaml", source.Get("name")))
}

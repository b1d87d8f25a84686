package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// ID is an object as others refer to it.
type ID struct{ Kind, Name string }

func (id ID) String() string { return id.Kind + "/" + id.Name }

// Provided is what an object puts in the cluster: itself, or the Secret that a controller makes of it.
type Provided struct {
	ID
	// Namespace is empty if the deployer decides.
	Namespace string
	By        *Object
	// Keys are those of a Secret or a ConfigMap. Open says that it may get others.
	Keys []string
	Open bool
}

// IsIn reports whether it may be in a namespace.
func (p Provided) IsIn(namespace string) bool {
	return p.Namespace == namespace || p.Namespace == "" || namespace == "" || !isKnownText(p.Namespace) || !isKnownText(namespace)
}

// Provides lists the object itself, and then what a controller makes of it.
func (o *Object) Provides() []Provided {
	self := Provided{ID: ID{o.Kind(), o.Name()}, Namespace: o.Namespace(), By: o, Open: o.Open || isFilledIn(o.Root)}
	secret, spec := self, o.Root.Get("spec")
	secret.Kind = "Secret"
	switch {
	case o.Is("", "Secret") || o.Is("", "ConfigMap"):
		self.Keys = keysOf(o.Root.Get("data"), o.Root.Get("stringData"), o.Root.Get("binaryData"))
		self.Open = self.Open || o.Root.Get("type").Text() == "kubernetes.io/service-account-token"
		return []Provided{self.judged()}
	case self.Kind == "SealedSecret":
		secret.Keys = keysOf(spec.Get("encryptedData"), spec.At("template", "data"))
		secret.Open = secret.Open || isFilledIn(spec.Get("template"))
	case o.Is("external-secrets.io", "ExternalSecret"):
		keys, isOpen := externalKeys(spec)
		secret.Name = cmp.Or(spec.At("target", "name").Text(), self.Name)
		secret.Keys, secret.Open = keys, secret.Open || isOpen
	case o.Is("cert-manager.io", "Certificate"):
		secret.Name, secret.Open = spec.Get("secretName").Text(), true
	default:
		return []Provided{self}
	}
	return []Provided{self, secret.judged()}
}

// judged leaves open an object with no keys, which is there for something else to fill, and one with a key that is a placeholder.
func (p Provided) judged() Provided {
	p.Open = p.Open || len(p.Keys) == 0 || slices.ContainsFunc(p.Keys, func(key string) bool { return key == "" || !text.Alphanumeric(key, "-_.") })
	return p
}

func keysOf(mappings ...*document.Node) (keys []string) {
	for _, mapping := range mappings {
		for key := range mapping.Pairs() {
			keys = append(keys, key.Text())
		}
	}
	return keys
}

// externalKeys follows External Secrets, where a template's entries replace the fetched ones unless it merges.
func externalKeys(spec *document.Node) (keys []string, isOpen bool) {
	target := spec.Get("target")
	template := target.Get("template")
	leavesOthers := slices.Contains([]string{"Merge", "CreateOrMerge", "None"}, target.Get("creationPolicy").Text())
	keys = keysOf(template.Get("data"))
	isOpen = leavesOthers || template.Get("templateFrom") != nil || target.Get("manifest") != nil || isFilledIn(template)
	if len(keys) > 0 && template.Get("mergePolicy").Text() != "Merge" {
		return keys, isOpen
	}
	for _, item := range spec.Get("data").Items() {
		keys = append(keys, item.Get("secretKey").Text())
	}
	return keys, isOpen || spec.Get("dataFrom") != nil
}

// isFiller reports whether a label or an annotation has a controller add keys, or keeps the keys that one added.
func isFiller(key string) bool {
	key = strings.ToLower(key)
	_, afterSealed, _ := strings.Cut(key, "sealedsecrets")
	return strings.Contains(afterSealed, "/patch") || strings.HasSuffix(key, "/ssa") ||
		text.ContainsAny(key, "inject", "reflects", "replicate-from", "generat", "cert-manager", "service-account", "sync-from", "origin")
}

func isFilledIn(object *document.Node) bool {
	metadata := object.Get("metadata")
	kind := object.Get("kind").Text()
	mayHaveKeys := kind == "" || kind == "ConfigMap" || strings.HasSuffix(kind, "Secret")
	return mayHaveKeys && slices.ContainsFunc(keysOf(metadata.Get("labels"), metadata.Get("annotations")), isFiller)
}

// Catalogue is what some objects provide, by kind and by name.
type Catalogue map[string]map[string][]Provided

// Catalogue lists what the output's objects provide.
func (out *Output) Catalogue() Catalogue {
	c := Catalogue{}
	for _, o := range out.Objects {
		for _, p := range o.Provides() {
			if c[p.Kind] == nil {
				c[p.Kind] = map[string][]Provided{}
			}
			c[p.Kind][p.Name] = append(c[p.Kind][p.Name], p)
		}
	}
	return c
}

// Find lists what may be meant by a reference from a namespace.
func (c Catalogue) Find(id ID, namespace string) []Provided {
	return slices.DeleteFunc(slices.Clone(c[id.Kind][id.Name]), func(p Provided) bool { return !p.IsIn(namespace) })
}

// Catalogue is that of the build's output.
func (b *Build) Catalogue() Catalogue {
	return Derived(b, func(b *Build) Catalogue { return b.Output().Catalogue() })
}

// IsKnown reports whether a scalar is what its consumer gets, and has no placeholder or ciphertext.
func IsKnown(n *document.Node) bool { return n != nil && !n.Templated && isKnownText(n.Value) }

func isKnownText(s string) bool { return !text.ContainsAny(s, "${", "$(", "{{", "ENC[", "<path:") }

// Provides lists what the objects of a file provide, as they are written.
func (s *Stream) Provides() (ids []ID) {
	objects, _ := s.Objects()
	for _, o := range objects {
		for _, p := range o.Provides() {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

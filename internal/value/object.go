package value

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Object is a Kubernetes object: at the top of a document, nested in it, or made by a generator.
type Object struct {
	Group, Kind     string
	Version         string // empty if it is not known
	Name, Namespace string
	Type            string // of a Secret
	// Kustomization is the path of the file whose generator makes the object.
	Kustomization string
	// Field is the object's top.
	Field *Field
}

// String names the object as kubectl does, and is empty for nil.
func (o *Object) String() string {
	switch {
	case o == nil:
		return ""
	case o.Name == "":
		return o.Kind
	}
	return o.Kind + "/" + o.Name
}

// IsSecret reports whether the object is a core Secret.
func (o *Object) IsSecret() bool { return o != nil && o.Group == "" && o.Kind == "Secret" }

// IsConfigMap reports whether the object is a core ConfigMap.
func (o *Object) IsConfigMap() bool { return o != nil && o.Group == "" && o.Kind == "ConfigMap" }

// IsKustomization reports whether the object is one of kustomize, which need not say its kind.
func (o *Object) IsKustomization() bool {
	return o == nil || ((o.Kind == "Kustomization" || o.Kind == "Component") && (o.Group == "" || o.Group == "kustomize.config.k8s.io"))
}

// Entry is the field that a Secret's consumer gets for a key, or nil.
func (o *Object) Entry(key string) *Field {
	return cmp.Or(o.Field.Get("stringData").Get(key), o.Field.Get("data").Get(key))
}

// typeIn is the object's type in a schema. labels may be nil.
func (o *Object) typeIn(s *schema.Schema, labels *document.Node) (t schema.Type, known bool) {
	return s.Object(o.Group, o.Kind, func(name, value string) bool {
		switch name {
		case "type":
			return o.Type == value
		case "name":
			return o.Name == value
		}
		return labels.Get(name).Text() == value
	})
}

// entryType is the type of what a generator puts under a key.
func (o *Object) entryType(s *schema.Schema, key string) schema.Type {
	t, _ := o.typeIn(s, nil)
	if o.IsSecret() {
		return t.Key("stringData").Key(key)
	}
	return t.Key("data").Key(key)
}

// Generated is the Secret or ConfigMap that a generator makes: an item of a kustomization, or a builtin plugin's object.
func Generated(kind string, generator *document.Node) Object {
	identity := cmp.Or(generator.Get("metadata"), generator)
	return Object{Kind: kind, Name: identity.Get("name").Text(), Namespace: identity.Get("namespace").Text(), Type: generator.Get("type").Text()}
}

// IsImmutable reports whether a field is in a part of its object that the API server lets nobody change.
func (f *Field) IsImmutable() bool {
	for ; f.Doc != nil; f = f.Up() {
		switch {
		case f.Object == nil:
		case f.Type.Role.IsEntry() && f.Object.Field.Node.Get("immutable").IsTrue():
			return true
		case f.Name == "template" && f.Object.Kind == "Job" && f.Object.Name != "" && !isRecreated(f.Object):
			return true
		}
	}
	return false
}

// isRecreated reports whether a deployer replaces an object, as it does a hook.
func isRecreated(o *Object) bool {
	for key := range o.Field.Node.Get("metadata").Get("annotations").Pairs() {
		if text.ContainsAny(key.Value, "/hook", "/force") {
			return true
		}
	}
	return o.Field.Node.Get("spec").Get("ttlSecondsAfterFinished") != nil
}

// unknownGroup is the group of an object whose apiVersion is neither v1 nor GROUP/VERSION.
const unknownGroup = "?"

// identify reads a mapping as an object. list is the typed list that it is an item of, if any.
func identify(n *document.Node, list *Object) *Object {
	kind := n.Get("kind")
	if kind == nil && list == nil {
		return nil
	}
	o := &Object{Kind: kind.Text()}
	if kind == nil {
		o.Kind = strings.TrimSuffix(list.Kind, "List")
		o.Group, o.Version = list.Group, list.Version
	}
	if o.Kind == "" || strings.Contains(o.Kind, "{{") || (kind != nil && branchDecides(n, "kind")) {
		return nil
	}
	version, metadata := n.Get("apiVersion"), n.Get("metadata")
	// With a name of its own and no metadata, it refers to an object or describes one, as Kyverno's generate does.
	if metadata == nil && list == nil && (version == nil || n.Get("name") != nil) {
		return nil
	}
	group, _, grouped := strings.Cut(version.Text(), "/")
	switch {
	case grouped || group == "builtin":
		o.Group = group
	case group != "v1" && group != "":
		o.Group = unknownGroup
	}
	if version != nil && !branchDecides(n, "apiVersion") {
		o.Version = version.Text()[strings.IndexByte(version.Text(), '/')+1:]
	}
	o.Name, o.Namespace = metadata.Get("name").Text(), metadata.Get("namespace").Text()
	if secretType := n.Get("type"); secretType != nil && (kind == nil || secretType.Branch == kind.Branch) {
		o.Type = secretType.Text()
	}
	return o
}

// branchDecides reports whether a template gives a key another value in another branch.
func branchDecides(n *document.Node, name string) bool {
	last := n.Get(name)
	for key, value := range n.Pairs() {
		if key.Value == name && value.Value != last.Value && value.Branch != last.Branch {
			return true
		}
	}
	return false
}

// listOf is the List that has the field among its items, or nil.
func listOf(f *Field) *Object {
	items := f.Parent
	if f.Key == nil && items != nil && items.Name == "items" && items.Parent != nil && items.Parent.IsObject() && strings.HasSuffix(items.Object.Kind, "List") {
		return items.Object
	}
	return nil
}

// Outermost is the object of the field's document that is applied by itself: the one at the top, or an item of a List.
func (f *Field) Outermost() *Object {
	o := f.Object
	for o != nil && o.Field.Parent != nil && o.Field.Parent.Object != nil && listOf(o.Field) == nil {
		o = o.Field.Parent.Object
	}
	return o
}

// Package kube finds the Kubernetes objects in a document, and knows which field holds what.
package kube

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/layer"
)

// Object is a Kubernetes object, at the top of a document or nested in it.
type Object struct {
	Group, Kind     string
	Name, Namespace string
	Type            string // of a Secret
	Node            *document.Node

	// Certificate is the tls.crt of a Secret that kustomize generates from another file.
	Certificate string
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

// UnreadSection names a section of a Secret or a ConfigMap that is text where entries belong, if there is one.
func (o *Object) UnreadSection() string {
	for _, section := range []string{"data", "stringData", "binaryData"} {
		if (o.IsSecret() || o.IsConfigMap()) && o.Node.Get(section).Text() != "" {
			return section
		}
	}
	return ""
}

// unknownGroup is the group of an object that does not give one.
const unknownGroup = "?"

// identify reads a mapping as an object. list is the typed list that it is an item of, if any.
func identify(n *document.Node, list *Object) *Object {
	kindNode := n.Get("kind")
	o := &Object{Kind: kindNode.Text(), Node: n}
	if kindNode == nil && list != nil {
		o.Kind, o.Group = strings.TrimSuffix(list.Kind, "List"), list.Group
	}
	if o.Kind == "" || strings.Contains(o.Kind, "{{") || kindNode != nil && kindNode.Branch != 0 && branchDecidesKind(n, kindNode) {
		return nil
	}
	version, metadata := n.Get("apiVersion"), n.Get("metadata")
	// With a name of its own and no metadata, it refers to an object or describes one, as Kyverno's generate does.
	if metadata == nil && list == nil && (version == nil || n.Get("name") != nil) {
		return nil
	}
	group, _, grouped := strings.Cut(version.Text(), "/")
	switch {
	case grouped:
		o.Group = group
	case version.Text() != "v1" && version.Text() != "":
		o.Group = unknownGroup
	}
	o.Name, o.Namespace = metadata.Get("name").Text(), metadata.Get("namespace").Text()
	if secretType := n.Get("type"); secretType != nil && (kindNode == nil || secretType.Branch == kindNode.Branch) {
		o.Type = secretType.Text()
	}
	return o
}

// branchDecidesKind reports whether a template gives the object another kind in another branch.
func branchDecidesKind(n, kind *document.Node) bool {
	for key, value := range n.Pairs() {
		if key.Value == "kind" && value.Value != kind.Value {
			return true
		}
	}
	return false
}

// Encrypted reports whether a mapping is a SOPS document, whose MAC covers its clear values too.
func Encrypted(n *document.Node) bool { return n.Get("sops").Get("mac") != nil }

// Entry finds the value that a Secret's consumer gets for a key, and who decodes it.
// It is nil when there is none, or when a template decides which one it is.
func (o *Object) Entry(name string, branch int32) (*document.Node, layer.Decoder) {
	var found *document.Node
	decoder := layer.NoDecoder
	for _, section := range []string{"data", "stringData"} {
		entries := o.Node.Get(section)
		for key, value := range entries.Pairs() {
			if key.Text() == name && (key.Branch != branch || value.Templated) {
				return nil, decoder
			}
		}
		if value := entries.Get(name); value != nil {
			if found, decoder = value, layer.NoDecoder; section == "data" {
				decoder = layer.APIServer
			}
		}
	}
	return found, decoder
}

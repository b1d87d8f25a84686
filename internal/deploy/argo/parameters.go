package argo

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// parameters are what a generator gives for one Application.
type parameters struct {
	// tree is a mapping. Unless the templates are Go's, it is flat, with dots in its keys.
	tree *document.Node
	// entries are the list elements and the files that they come from, and read the paths.
	entries []*document.Node
	read    []string
	// isOpen says that there are more than are known, and isUnsure that the controller may not make this Application.
	isOpen, isUnsure bool
}

// with joins the sources of two sets of parameters.
func (p *parameters) with(other *parameters, tree *document.Node) *parameters {
	return &parameters{
		tree: tree, entries: slices.Concat(p.entries, other.entries), read: slices.Concat(p.read, other.read),
		isOpen: p.isOpen || other.isOpen, isUnsure: p.isUnsure || other.isUnsure,
	}
}

func (p *parameters) places() (places []deploy.Place) {
	for _, entry := range p.entries {
		places = append(places, deploy.At(entry))
	}
	return places
}

// spell is the same for two sets of parameters that agree in some keys.
func (p *parameters) spell(keys []string) (spelling string) {
	for _, key := range keys {
		spelling += fmt.Sprintf("%#v,", p.tree.Get(key).Data())
	}
	return spelling
}

// flattened has each scalar of a tree as a string, under its keys and indexes with dots between them.
func flattened(tree *document.Node) *document.Node {
	flat := document.NewMapping(tree)
	var add func(prefix string, n *document.Node)
	add = func(prefix string, n *document.Node) {
		for key, value := range n.Pairs() {
			add(prefix+"."+key.AsKey(), value)
		}
		for i, item := range n.Items() {
			add(prefix+"."+strconv.Itoa(i), item)
		}
		if n.Is(document.Scalar) && prefix != "" {
			flat.Children = append(flat.Children, document.NewString(prefix[1:], n), asString(n))
		}
	}
	add("", tree)
	return flat
}

func asString(n *document.Node) *document.Node {
	if n.Type == document.String {
		return n
	}
	return n.Rewritten(fmt.Sprint(n.Data()), document.String)
}

// size counts the nodes of a tree.
func size(tree *document.Node) (nodes int) {
	tree.Walk(func(*document.Node) bool {
		nodes++
		return true
	})
	return nodes
}

// selects applies a generator's label selector. What is not known is taken to match.
func (p *parameters) selects(selector *document.Node) bool {
	labels := flattened(p.tree)
	holds := func(key string, values []string, operator string) bool {
		label := labels.Get(key)
		if (label == nil && p.isOpen) || isUnknown(label) || isUnknown(selector) {
			p.isUnsure = true
			return true
		}
		isIn := label != nil && slices.Contains(values, label.Value)
		return map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": label != nil, "DoesNotExist": label == nil}[operator]
	}
	for key, value := range selector.Get("matchLabels").Pairs() {
		if !holds(key.Value, []string{value.Value}, "In") {
			return false
		}
	}
	return !slices.ContainsFunc(selector.Get("matchExpressions").Items(), func(e *document.Node) bool {
		return !holds(e.Get("key").Text(), e.Get("values").Texts(), e.Get("operator").Text())
	})
}

package kustomize

import (
	"errors"
	"reflect"
	"slices"
	"strconv"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// This file is the JSON patch, as version 4 of evanphx/json-patch applies it for kustomize.

var (
	errNoParent    = errors.New("the path's parent does not exist")
	errNoField     = errors.New("the path does not exist")
	errNoItem      = errors.New("the list has no such item")
	errNoOperation = errors.New("its op must be add, remove, replace, move, copy or test")
	errNoPath      = errors.New("its path is missing, or does not start with /")
	errTestFails   = errors.New("the test fails")
)

// maxCopied bounds the nodes that copy may make, since each can double an object.
const maxCopied = 100_000

// applyOperations notes the object's id first, unless it is for patchesJson6902.
func (a *accumulation) applyOperations(r *resource, patch deploy.Part, remembers bool) {
	if remembers {
		r.remember()
	}
	root := r.Root
	// kustomize keeps its notes in annotations, so a patch may add one where the object has none.
	if hasNotes := r.former != nil || r.Generated || r.fromHelm; hasNotes && root.At("metadata", "annotations").IsAbsent() {
		root = root.WithAt([]string{"metadata", "annotations"}, document.NewMapping(patch.Root))
	}
	for _, operation := range patch.Root.Children {
		changed, err := applyOperation(root, operation)
		if err == nil && operation.Get("op").Text() == "copy" && exceeds(changed, maxCopied) {
			a.Skip(deploy.Gap{Path: deploy.At(operation).Path, Reason: "a JSON patch makes an object of over 100,000 nodes", Limit: true})
			a.Opaque = true
			return
		}
		if err != nil {
			a.failOperation(r, patch, operation, err)
			return
		}
		root = changed
	}
	r.untagged = nil
	r.set(withText(root.MapScalars(speltNull), "annotations"), patch)
}

// speltNull is what the way through JSON makes of an empty value. A strategic patch then no longer drops it.
func speltNull(n *document.Node) *document.Node {
	if n.Type != document.Null || n.Value != "" {
		return n
	}
	return n.Rewritten("null", document.Null)
}

func (a *accumulation) failOperation(r *resource, patch deploy.Part, operation *document.Node, err error) {
	// A plugin may have made the field, and a CRD's schemas are not read.
	isUnsure := a.Opaque || r.Open || r.id.kind == "CustomResourceDefinition" || !deploy.IsKnown(operation.Get("path"))
	at := deploy.At(operation)
	if path := operation.Get("path"); path != nil {
		at = deploy.At(path)
	}
	fault := deploy.Fault{
		At: at, Via: []deploy.Place{deploy.At(patch.Entry), {Path: r.Place().Path}},
		Problem: "the JSON patch cannot be applied to " + r.String() + ": " + err.Error(), Remedy: "correct the operation, or add what it needs first",
	}
	if isUnsure {
		fault.Excuse = "a JSON patch targets a field whose value is not known"
	}
	a.Fail(fault)
	if len(a.Faults) > 0 {
		a.Leave(at, r.Parts[0], patch)
	}
	a.Opaque = true
}

func exceeds(n *document.Node, limit int) bool {
	n.Walk(func(*document.Node) bool {
		limit--
		return limit >= 0
	})
	return limit < 0
}

func applyOperation(root, operation *document.Node) (*document.Node, error) {
	path, isPointer := value.Pointer(operation.Get("path"))
	if !isPointer {
		return nil, errNoPath
	}
	content := asJSON(operation)
	switch op := operation.Get("op").Text(); op {
	case "add":
		return edit(root, path, adding(content))
	case "replace":
		return edit(root, path, replacing(content))
	case "remove":
		return edit(root, path, removing)
	case "test":
		if !reflect.DeepEqual(lookUp(root, path).Data(), content.Data()) {
			return nil, errTestFails
		}
		return root, nil
	case "copy", "move":
		return transfer(root, operation, path, op == "move")
	}
	return nil, errNoOperation
}

// asJSON is an operation's value. A JSON patch is read as YAML 1.1, where yes is true.
func asJSON(operation *document.Node) *document.Node {
	content := operation.Get("value")
	if content == nil {
		return document.NewPlain("null", operation)
	}
	return content.MapScalars(func(n *document.Node) *document.Node {
		if n.IsOldBoolean() {
			return n.Rewritten(n.Printed(), document.Boolean)
		}
		return n
	})
}

func transfer(root, operation *document.Node, to []string, removes bool) (_ *document.Node, err error) {
	from, isPointer := value.Pointer(operation.Get("from"))
	content := lookUp(root, from)
	// A copy of a key that a mapping lacks is null.
	if isPointer && content == nil && !removes && lookUp(root, from[:len(from)-1]).Is(document.Mapping) {
		content = document.NewPlain("null", operation)
	}
	if !isPointer || content == nil {
		return nil, errNoField
	}
	if removes {
		root, err = edit(root, from, removing)
	}
	if err != nil {
		return nil, err
	}
	return edit(root, to, adding(content))
}

// change is what an operation makes of the collection that its path ends in.
type change func(parent *document.Node, token string) (*document.Node, error)

func edit(n *document.Node, path []string, last change) (*document.Node, error) {
	if n == nil || n.Kind == document.Scalar {
		return nil, errNoParent
	}
	if len(path) == 1 {
		return last(n, path[0])
	}
	edited, err := edit(lookUp(n, path[:1]), path[1:], last)
	if err != nil {
		return nil, err
	}
	return withChild(n, path[0], edited)
}

func lookUp(n *document.Node, path []string) *document.Node {
	for _, token := range path {
		if i, isItem := indexIn(n, token, 0); isItem {
			n = n.Children[i]
		} else {
			n = n.Get(token)
		}
	}
	return n
}

// indexIn reads an index, which counts from the end if it is negative. beyond is 1 where it may be that of a new last item.
func indexIn(list *document.Node, token string, beyond int) (index int, isItem bool) {
	if !list.Is(document.Sequence) {
		return 0, false
	}
	size := len(list.Children) + beyond
	index, err := strconv.Atoi(token)
	if index < 0 {
		index += size
	}
	return index, err == nil && index >= 0 && index < size
}

func withChild(parent *document.Node, token string, child *document.Node) (*document.Node, error) {
	if parent.Kind == document.Mapping {
		return parent.With(token, child), nil
	}
	i, isItem := indexIn(parent, token, 0)
	if !isItem {
		return nil, errNoItem
	}
	return parent.WithChildren(slices.Replace(slices.Clone(parent.Children), i, i+1, child)), nil
}

func adding(content *document.Node) change {
	return func(parent *document.Node, token string) (*document.Node, error) {
		if parent.Kind == document.Mapping {
			return replacing(content)(parent, token)
		}
		if token == "-" {
			token = "-1"
		}
		i, isItem := indexIn(parent, token, 1)
		if !isItem {
			return nil, errNoItem
		}
		return parent.WithChildren(slices.Insert(slices.Clone(parent.Children), i, content)), nil
	}
}

// replacing adds a key that is missing, where the standard would fail.
func replacing(content *document.Node) change {
	return func(parent *document.Node, token string) (*document.Node, error) {
		return withChild(parent, token, content.Replacing(lookUp(parent, []string{token})))
	}
}

func removing(parent *document.Node, token string) (*document.Node, error) {
	if i, isItem := indexIn(parent, token, 0); isItem {
		return parent.WithChildren(slices.Delete(slices.Clone(parent.Children), i, i+1)), nil
	}
	if parent.Get(token) == nil {
		return nil, errNoField
	}
	return parent.With(token, nil), nil
}

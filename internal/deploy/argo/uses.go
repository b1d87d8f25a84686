package argo

import (
	"slices"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// uses collects the parameters that a Go template reads.
type uses struct {
	*parameters
	found []*document.Node
	// isUnknown says that it may read one that is not known.
	isUnknown bool
}

// parametersOf takes each field for one of the top, though a with or a range may have moved the dot.
func parametersOf(tree *parse.Tree, p *parameters) (used []*document.Node, isKnown bool) {
	u := &uses{parameters: p}
	if tree != nil {
		u.visit(tree.Root)
	}
	return u.found, !u.isUnknown
}

func (u *uses) visit(node parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			u.visitAll(node.Nodes...)
		}
	case *parse.PipeNode:
		if node != nil {
			for _, command := range node.Cmds {
				u.visitAll(command.Args...)
			}
		}
	case *parse.ActionNode:
		u.visit(node.Pipe)
	case *parse.TemplateNode:
		u.visit(node.Pipe)
	case *parse.IfNode:
		u.visitAll(node.Pipe, node.List, node.ElseList)
	case *parse.WithNode:
		u.visitAll(node.Pipe, node.List, node.ElseList)
	case *parse.RangeNode:
		u.visitAll(node.Pipe, node.List, node.ElseList)
	case *parse.ChainNode:
		u.visit(node.Node)
	case *parse.DotNode:
		u.read(nil)
	case *parse.FieldNode:
		u.read(node.Ident)
	case *parse.VariableNode:
		if node.Ident[0] == "$" {
			u.read(node.Ident[1:])
		}
	case *parse.StringNode:
		// dig, get and index take a parameter's name as a string.
		u.add(u.tree.Get(node.Text))
	}
}

func (u *uses) visitAll(nodes ...parse.Node) {
	for _, node := range nodes {
		u.visit(node)
	}
}

func (u *uses) read(keys []string) {
	n := u.tree.At(keys...)
	mayBeMore := u.isOpen && (n == nil || n == u.tree)
	u.isUnknown = u.isUnknown || mayBeMore || isUnknown(n)
	if n != u.tree {
		u.add(n)
	}
}

func (u *uses) add(n *document.Node) {
	if n != nil && !slices.Contains(u.found, n) {
		u.found = append(u.found, n)
	}
}

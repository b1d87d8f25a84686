package reads

import (
	"slices"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
)

// frame is one template with one dot.
type frame struct {
	*analysis
	file string
	// cells have all that is ever assigned to each variable, by its declaration.
	cells map[*parse.VariableNode]set
	ranIn int

	top, dot set
	declared []*parse.VariableNode
	guards   []guard
	// literals are the strings that the running command spells.
	literals []string
}

// guard is an open if or with that tests one value.
type guard struct {
	Site
	subject set
}

func (f *frame) list(list *parse.ListNode) {
	defer f.leave()
	if !f.enter() || list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if result := f.pipeline(node.Pipe); len(node.Pipe.Decl) == 0 {
				f.use(result)
			}
		case *parse.TemplateNode:
			f.include(node.Name, f.pipeline(node.Pipe))
		case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
			f.branch(helm.BranchOf(node))
		}
	}
}

// use is for things that are printed, or given to a function that may do anything with them.
func (f *frame) use(things set) {
	f.escape(things)
	for _, g := range f.guards {
		for _, t := range things {
			if t.kind == input && slices.Contains(g.subject, t) && !slices.Contains(t.guards, g.Site) {
				t.guards = append(t.guards, g.Site)
			}
		}
	}
}

func (f *frame) branch(node *parse.BranchNode) {
	dot, declared, guards := f.dot, len(f.declared), f.guards
	subject := f.commands(node.Pipe)
	if node.NodeType == parse.NodeRange {
		subject = f.field(subject, anyName)
	} else if len(node.Pipe.Cmds) == 1 && len(node.Pipe.Cmds[0].Args) == 1 && node.ElseList == nil && f.file != "" {
		f.guards = append(slices.Clip(guards), guard{Site{f.file, int(node.Pos)}, subject})
	}
	f.bind(node.Pipe, subject)
	if node.NodeType != parse.NodeIf {
		f.dot = subject
	}
	inScope := len(f.declared)
	f.list(node.List)
	f.dot, f.declared, f.guards = dot, f.declared[:inScope], guards
	f.list(node.ElseList)
	f.declared = f.declared[:declared]
}

// bind gives the value to a pipeline's last variable. One before that is the key of a range.
func (f *frame) bind(pipe *parse.PipeNode, value set) {
	for i, variable := range pipe.Decl {
		given := value
		if i < len(pipe.Decl)-1 {
			given = f.unknown
		}
		if !pipe.IsAssign {
			f.declared = append(f.declared, variable)
			f.cells[variable] = f.union(f.cells[variable], given)
		} else if declaration := f.declarationOf(variable.Ident[0]); declaration != nil {
			f.cells[declaration] = f.grown(f.cells[declaration], given)
		} else {
			f.top = f.grown(f.top, given)
		}
	}
}

// declarationOf is nil for $.
func (f *frame) declarationOf(name string) *parse.VariableNode {
	f.steps += len(f.declared) / 16
	for _, declaration := range slices.Backward(f.declared) {
		if declaration.Ident[0] == name {
			return declaration
		}
	}
	return nil
}

func (f *frame) pipeline(pipe *parse.PipeNode) set {
	if pipe == nil {
		return nil
	}
	result := f.commands(pipe)
	f.bind(pipe, result)
	return result
}

func (f *frame) commands(pipe *parse.PipeNode) (piped set) {
	defer f.leave()
	if !f.enter() {
		return nil
	}
	for i, command := range pipe.Cmds {
		var operands []set
		for _, node := range command.Args[1:] {
			operands = append(operands, f.operand(node))
		}
		if i > 0 {
			operands = append(operands, piped)
		}
		f.literals = literalsOf(command)
		piped = f.command(command.Args[0], operands)
	}
	return piped
}

func literalsOf(command *parse.CommandNode) (literals []string) {
	for _, node := range command.Args {
		if literal, ok := node.(*parse.StringNode); ok {
			literals = append(literals, literal.Text)
		}
	}
	return literals
}

func (f *frame) command(head parse.Node, operands []set) set {
	if function, isCall := head.(*parse.IdentifierNode); isCall {
		return f.call(function, operands)
	}
	if operands == nil {
		return f.operand(head)
	}
	// It is a method, such as .Files.Get.
	receiver, fields := f.split(head)
	f.use(f.fields(receiver, fields[:max(len(fields)-1, 0)]))
	f.use(slices.Concat(operands...))
	return f.unknown
}

func (f *frame) operand(node parse.Node) set { return f.fields(f.split(node)) }

// split parts an operand into its start and the fields after that.
func (f *frame) split(node parse.Node) (start set, fields []string) {
	f.steps++
	switch node := node.(type) {
	case *parse.StringNode:
		return f.word(node.Text), nil
	case *parse.NumberNode:
		return f.word(node.Text), nil
	case *parse.PipeNode:
		return f.pipeline(node), nil
	case *parse.IdentifierNode:
		return f.call(node, nil), nil
	case *parse.DotNode:
		return f.dot, nil
	case *parse.FieldNode:
		return f.dot, node.Ident
	case *parse.ChainNode:
		return f.operand(node.Node), node.Field
	case *parse.VariableNode:
		if declaration := f.declarationOf(node.Ident[0]); declaration != nil {
			return f.cells[declaration], node.Ident[1:]
		}
		return f.top, node.Ident[1:]
	}
	return f.unknown, nil
}

func (f *frame) fields(things set, names []string) set {
	for _, name := range names {
		switch name {
		case "AsMap": // both are methods of .Values
		case "YAML":
			f.use(things)
		default:
			things = f.field(things, name)
		}
	}
	return things
}

package dataflow

import "text/template/parse"

func (f *frame) pipeline(pipe *parse.PipeNode) *term {
	if pipe == nil {
		return constantOf(nil)
	}
	result := f.commands(pipe)
	f.bind(pipe, result)
	return result
}

func (f *frame) commands(pipe *parse.PipeNode) *term {
	if !f.enter() {
		return anything
	}
	defer f.leave()
	var piped *term
	for _, command := range pipe.Cmds {
		piped = f.command(command, piped)
	}
	return piped
}

func (f *frame) command(command *parse.CommandNode, piped *term) *term {
	f.steps += len(command.Args)
	name, isCall := command.Args[0].(*parse.IdentifierNode)
	switch {
	case isCall:
		return f.call(name, command.Args[1:], piped)
	case len(command.Args) == 1 && piped == nil:
		return f.operand(command.Args[0])
	case len(command.Args) == 2 && f.operand(command.Args[0]) == getFile:
		return callOf(getFile.function, f.operand(command.Args[1]))
	}
	return anything
}

func (f *frame) call(name *parse.IdentifierNode, operands []parse.Node, piped *term) *term {
	t := &term{kind: call, function: name.Ident, parts: make([]part, 0, len(operands)+1)}
	add := func(argument *term, operand parse.Node) {
		p := part{term: argument}
		if argument.kind != constant {
			p.step = &Step{Function: name.Ident, File: f.file, Offset: int(name.Pos), Operand: operand}
		}
		t.parts = append(t.parts, p)
	}
	for _, operand := range operands {
		add(f.operand(operand), operand)
	}
	if piped != nil {
		add(piped, nil)
	}
	if name.Ident == "fail" {
		f.stops[f.file] = append(f.stops[f.file], use{int(name.Pos), all(f.when)})
	}
	if result := f.simplify(t); result != t {
		return f.read(name, result, nil)
	}
	return t
}

func (f *frame) operand(node parse.Node) *term {
	switch node := node.(type) {
	case *parse.StringNode:
		return constantOf(node.Text)
	case *parse.BoolNode:
		return constantOf(node.True)
	case *parse.NumberNode:
		return constantOf(node.Float64)
	case *parse.NilNode:
		return constantOf(nil)
	case *parse.PipeNode:
		return f.pipeline(node)
	case *parse.IdentifierNode:
		return f.simplify(callOf(node.Ident))
	case *parse.DotNode:
		return f.read(node, f.dot, nil)
	case *parse.FieldNode:
		return f.read(node, f.dot, node.Ident)
	case *parse.ChainNode:
		return f.read(node, f.operand(node.Node), node.Field)
	case *parse.VariableNode:
		if v := f.variable(node.Ident[0]); v != nil {
			return f.read(node, v.value, node.Ident[1:])
		}
	}
	return anything
}

func (f *frame) read(node parse.Node, t *term, fields []string) *term {
	f.steps += len(fields)
	for _, name := range fields {
		t = f.field(t, name)
	}
	if t.kind != unknown && t.kind != constant && t != f.root {
		f.uses[f.file] = append(f.uses[f.file], use{int(node.Position()), t})
	}
	return t
}

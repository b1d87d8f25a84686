package helm

import (
	"slices"
	"strings"
	"text/template/parse"
)

// The names of the functions that only programs call.
const (
	hookPrefix  = "_"
	printHook   = hookPrefix + "print"
	rangeHook   = hookPrefix + "range"
	operandHook = hookPrefix + "operand"
	absentValue = hookPrefix + "absent"
)

// call is the last command of a pipeline of the untouched tree, which the others are piped into.
type call []*parse.CommandNode

func (c call) words() []parse.Node { return c[len(c)-1].Args }

// name is that of the function, or empty for another command.
func (c call) name() string {
	if c == nil {
		return ""
	}
	if function, ok := c.words()[0].(*parse.IdentifierNode); ok {
		return function.Ident
	}
	return ""
}

func (c *compiler) pipe(pipe *parse.PipeNode) *parse.PipeNode {
	defer c.nest()()
	c.variables += len(pipe.Decl)
	c.words += len(pipe.Decl)
	compiled := *pipe
	compiled.Cmds = nil
	for i := range pipe.Cmds {
		c.machine.budget.retain(times(4+2*len(pipe.Cmds[i].Args), itemBytes))
		compiled.Cmds = append(compiled.Cmds, c.command(pipe.Cmds[:i+1])...)
	}
	return &compiled
}

func (c *compiler) command(original call) []*parse.CommandNode {
	head := original.words()[0]
	var operands []parse.Node
	for _, word := range original.words()[1:] {
		operands = append(operands, c.operand(word))
	}
	receiver, method := splitField(head)
	isPiped := len(original) > 1
	hasOperands := len(operands) > 0 || isPiped
	name := original.name()
	switch {
	case strings.HasPrefix(name, hookPrefix):
		return []*parse.CommandNode{command(identifier("reserved"))}
	case c.machine.provides(name):
		return []*parse.CommandNode{c.call(original, name, operands)}
	case c.machine.absences.isIndexedBy(original):
		return []*parse.CommandNode{c.call(original, absentValue, operands)}
	case isMethod(method, hasOperands):
		return []*parse.CommandNode{c.call(original, hookPrefix+method, slices.Insert(operands, 0, c.operand(receiver)))}
	case name == "and" || name == "or" || name == "not" || name == "len":
		c.words += callSteps / nodeSteps
		return []*parse.CommandNode{command(slices.Insert(operands, 0, head)...)}
	case name != "" || hasOperands:
		return c.weighed(original, operands)
	}
	return []*parse.CommandNode{command(c.value(head))}
}

// call makes the command that calls one of the machine's functions.
func (c *compiler) call(original call, name string, operands []parse.Node) *parse.CommandNode {
	c.machine.provides(name)
	number := &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(len(c.program.calls))}
	c.program.calls = append(c.program.calls, original)
	return command(append([]parse.Node{identifier(name), number}, operands...)...)
}

// weighed is for methods and text/template's own functions, which the machine cannot wrap: it pays for their operands.
func (c *compiler) weighed(original call, operands []parse.Node) []*parse.CommandNode {
	c.words += callSteps / nodeSteps
	words := []parse.Node{c.value(original.words()[0])}
	for i, operand := range operands {
		isIndexed := i == 0 && original.name() == "index"
		if !isIndexed && !isConstant(operand) {
			c.words += callSteps / nodeSteps
			operand = pipeline(command(identifier(operandHook), operand))
		}
		words = append(words, operand)
	}
	if len(original) > 1 {
		return []*parse.CommandNode{command(identifier(operandHook)), command(words...)}
	}
	return []*parse.CommandNode{command(words...)}
}

func isConstant(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil}, node.Type())
}

// operand compiles a word that has no operands of its own, though it may be a call.
func (c *compiler) operand(word parse.Node) parse.Node {
	_, method := splitField(word)
	if word.Type() == parse.NodeIdentifier || isMethod(method, false) {
		return c.pipe(pipeline(command(word)))
	}
	return c.value(word)
}

func (c *compiler) value(word parse.Node) parse.Node {
	fields := fieldsOf(word)
	c.words++
	for _, field := range fields {
		c.words += 1 + len(field)/bytesPerStep
	}
	switch word := word.(type) {
	case *parse.PipeNode:
		return c.pipe(word)
	case *parse.StringNode:
		c.words += len(word.Text) / (4 * bytesPerStep)
	case *parse.VariableNode:
		c.words += len(word.Ident[0]) / bytesPerStep
	case *parse.ChainNode:
		chain := *word
		chain.Node = c.operand(word.Node)
		return &chain
	}
	if at := c.machine.absences.section(fields); at >= 0 {
		operands := []parse.Node{withFields(word, fields[:at])}
		for _, field := range fields[at:] {
			operands = append(operands, literal(field))
		}
		return pipeline(c.call(call{command(word)}, absentValue, operands))
	}
	return word
}

// fieldsOf lists the names after the dots of a word.
func fieldsOf(word parse.Node) []string {
	switch word := word.(type) {
	case *parse.FieldNode:
		return word.Ident
	case *parse.VariableNode:
		return word.Ident[1:]
	case *parse.ChainNode:
		return word.Field
	}
	return nil
}

// splitField cuts the last field off a word. The field is empty if there is none.
func splitField(word parse.Node) (receiver parse.Node, field string) {
	fields := fieldsOf(word)
	if len(fields) == 0 {
		return word, ""
	}
	return withFields(word, fields[:len(fields)-1]), fields[len(fields)-1]
}

// withFields is a word that has fields, with these in their place.
func withFields(word parse.Node, fields []string) parse.Node {
	switch word := word.(type) {
	case *parse.VariableNode:
		return &parse.VariableNode{NodeType: parse.NodeVariable, Ident: slices.Concat(word.Ident[:1], fields)}
	case *parse.ChainNode:
		if len(fields) == 0 {
			return word.Node
		}
		return &parse.ChainNode{NodeType: parse.NodeChain, Node: word.Node, Field: fields}
	}
	if len(fields) == 0 {
		return &parse.DotNode{NodeType: parse.NodeDot}
	}
	return &parse.FieldNode{NodeType: parse.NodeField, Ident: fields}
}

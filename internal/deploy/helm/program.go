package helm

import (
	"encoding/binary"
	"slices"
	"sync"
	"text/template"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// program is a definition rewritten so that text/template tells the machine of each thing that it does.
// Each literal text gives way to a signal, and there are more around each action and block.
// Each function call gets its own number as a first argument.
type program struct {
	template *template.Template
	sites    []*site
	calls    []call
	// depth is that of the deepest block or parenthesis.
	depth int
}

// site is one node of the untouched tree: a text, an action or a block.
type site struct {
	file *file
	node parse.Node
	pipe *parse.PipeNode
	// branch is set for if, with and range.
	branch *parse.BranchNode
	steps  int
	// span is that of an action, from its first use.
	span     text.Span
	findSpan sync.Once
}

// event is what a signal says has happened at a site.
type event byte

const (
	wroteText event = iota
	beganAction
	assigned
	enteredBody
	enteredElse
	leftBlock
)

func readSignal(signal []byte) (event, int) {
	return event(signal[0]), int(binary.BigEndian.Uint32(signal[1:]))
}

// compiler makes a program. It changes no node of the tree that it reads.
type compiler struct {
	machine *machine
	file    *file
	program *program
	depth   int
	// words and variables count what has been seen so far.
	words, variables int
}

func (m *machine) compile(d *definition) *program {
	if d.program != nil {
		return d.program
	}
	c := compiler{machine: m, file: d.file, program: &program{}}
	tree := *d.tree
	tree.Root = c.list(d.tree.Root)
	// All programs take one name, since they call each other through the machine alone.
	c.program.template, _ = m.functions.AddParseTree(bodyName, &tree)
	d.program = c.program
	return d.program
}

// nest goes one level down, and returns the way back.
func (c *compiler) nest() func() {
	c.depth++
	c.machine.budget.allowNesting(c.depth)
	c.program.depth = max(c.program.depth, c.depth)
	return func() { c.depth-- }
}

func (c *compiler) list(list *parse.ListNode, first ...parse.Node) *parse.ListNode {
	defer c.nest()()
	nodes := first
	for _, node := range list.Nodes {
		nodes = append(nodes, c.node(node)...)
	}
	return &parse.ListNode{NodeType: parse.NodeList, Nodes: nodes}
}

func (c *compiler) node(node parse.Node) []parse.Node {
	c.machine.budget.retain(8 * itemBytes)
	at := &site{file: c.file, node: node}
	number := len(c.program.sites)
	c.program.sites = append(c.program.sites, at)
	signal := func(e event) parse.Node {
		return &parse.TextNode{NodeType: parse.NodeText, Text: binary.BigEndian.AppendUint32([]byte{byte(e)}, uint32(number))}
	}
	switch node := node.(type) {
	case *parse.TextNode:
		return []parse.Node{signal(wroteText)}
	case *parse.ActionNode:
		return c.action(at, node.Pipe, signal)
	case *parse.TemplateNode:
		return c.action(at, asInclude(node), signal)
	case *parse.IfNode:
		return around(&parse.IfNode{BranchNode: c.branch(at, &node.BranchNode, signal)}, signal)
	case *parse.WithNode:
		return around(&parse.WithNode{BranchNode: c.branch(at, &node.BranchNode, signal)}, signal)
	case *parse.RangeNode:
		return around(&parse.RangeNode{BranchNode: c.branch(at, &node.BranchNode, signal)}, signal)
	}
	// A break or continue is a panic inside text/template, which is slow.
	at.steps = 4 * callSteps
	return []parse.Node{signal(beganAction), node}
}

func around(block parse.Node, signal func(event) parse.Node) []parse.Node {
	return []parse.Node{signal(beganAction), block, signal(leftBlock)}
}

func (c *compiler) action(at *site, pipe *parse.PipeNode, signal func(event) parse.Node) []parse.Node {
	action := &parse.ActionNode{NodeType: parse.NodeAction, Pipe: c.pipeOf(at, pipe)}
	if len(pipe.Decl) > 0 {
		return []parse.Node{signal(beganAction), action, signal(assigned)}
	}
	action.Pipe.Cmds = append(action.Pipe.Cmds, command(identifier(printHook)))
	at.steps += callSteps
	return []parse.Node{signal(beganAction), action}
}

func (c *compiler) branch(at *site, branch *parse.BranchNode, signal func(event) parse.Node) parse.BranchNode {
	at.branch = branch
	compiled := *branch
	compiled.Pipe = c.pipeOf(at, branch.Pipe)
	if branch.NodeType == parse.NodeRange {
		compiled.Pipe.Cmds = append(compiled.Pipe.Cmds, command(identifier(rangeHook)))
	}
	compiled.List = c.list(branch.List, signal(enteredBody))
	if branch.ElseList != nil {
		compiled.ElseList = c.list(branch.ElseList, signal(enteredElse))
	}
	return compiled
}

// pipeOf compiles a site's pipeline, and sets its price.
func (c *compiler) pipeOf(at *site, pipe *parse.PipeNode) *parse.PipeNode {
	before := c.words
	compiled := c.pipe(pipe)
	at.pipe = pipe
	// text/template looks for a variable among all that are declared.
	at.steps = times(c.words-before, nodeSteps+c.variables/bytesPerStep)
	return compiled
}

// asInclude spells a template action as the include that does the same.
func asInclude(node *parse.TemplateNode) *parse.PipeNode {
	var data parse.Node = &parse.NilNode{NodeType: parse.NodeNil}
	if node.Pipe != nil {
		data = node.Pipe
	}
	return pipeline(command(identifier("include"), literal(node.Name), data))
}

func identifier(name string) *parse.IdentifierNode { return parse.NewIdentifier(name) }

func literal(s string) *parse.StringNode {
	return &parse.StringNode{NodeType: parse.NodeString, Text: s}
}

func command(words ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: slices.Clip(words)}
}

func pipeline(commands ...*parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: commands}
}

// BranchOf is nil for a node that is no if, with or range.
func BranchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	}
	return nil
}

package helm

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// marks follow gaps through one running program.
type marks struct {
	dot       Cause
	variables map[string]Cause
	// control is the gap of the conditions that led here, in callers too.
	control Cause
	blocks  []block
	// notes and touched are for the running action. touched is the gap of the changed maps that it has read.
	notes   map[parse.Node]note
	touched Cause
}

// block is a running if, with or range.
type block struct {
	site  *site
	start int
	// dot, control and shadowed are what to restore at its end.
	dot, control Cause
	shadowed     map[string]Cause
	isDecided    bool
	cause        Cause
}

// assign gives a gap to the variables that a pipeline declares or sets.
func (m *machine) assign(pipe *parse.PipeNode, cause Cause) {
	for _, variable := range pipe.Decl {
		name := variable.Ident[0]
		if m.variables[name] == cause {
			continue
		}
		if !pipe.IsAssign && len(m.blocks) > 0 {
			m.blocks[len(m.blocks)-1].shadow(name, m.variables[name])
		}
		m.setVariable(name, cause)
	}
}

func (b *block) shadow(name string, outer Cause) {
	if b.shadowed == nil {
		b.shadowed = map[string]Cause{}
	}
	if _, ok := b.shadowed[name]; !ok {
		b.shadowed[name] = outer
	}
}

func (f *marks) setVariable(name string, cause Cause) {
	if f.variables == nil {
		f.variables = map[string]Cause{}
	}
	f.variables[name] = cause
}

// enter starts an arm of a block, or one round of it.
func (m *machine) enter(at *site, isBody bool) {
	b := m.unwindTo(at)
	m.control = b.control | b.cause
	m.dot = b.dot
	if isBody && at.branch.NodeType != parse.NodeIf {
		m.dot = b.cause
	}
}

func (m *machine) leave(at *site) {
	m.unwindTo(at)
	m.closeBlock()
}

// unwindTo closes the blocks that a break or continue has left, and makes sure that the site's has its cause.
func (m *machine) unwindTo(at *site) *block {
	for m.blocks[len(m.blocks)-1].site != at {
		m.closeBlock()
	}
	b := &m.blocks[len(m.blocks)-1]
	if !b.isDecided {
		b.isDecided, b.cause = true, m.gapOfAction()
		m.assign(at.pipe, b.cause)
	}
	return b
}

func (m *machine) closeBlock() {
	b := m.blocks[len(m.blocks)-1]
	m.blocks = m.blocks[:len(m.blocks)-1]
	m.dot, m.control = b.dot, b.control
	if b.cause != 0 {
		m.budget.allocateItems(1)
		m.output.addGap(text.Span{Start: b.start, End: m.written.Len()}, b.cause)
		m.markEffects(b.site.node, b.cause, false)
	}
	maps.Copy(m.variables, b.shadowed)
}

// markEffects marks all that a node could have changed, in the arms that did not run too.
func (m *machine) markEffects(node parse.Node, cause Cause, isInLoop bool) {
	m.budget.step(1)
	switch node := node.(type) {
	case *parse.ActionNode:
		m.markAssignments(node.Pipe, cause)
	case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
		m.markArms(BranchOf(node), cause, isInLoop || node.Type() == parse.NodeRange)
	case *parse.BreakNode, *parse.ContinueNode:
		if !isInLoop {
			m.markLoop(cause)
		}
	}
}

func (m *machine) markArms(branch *parse.BranchNode, cause Cause, isInLoop bool) {
	for _, arm := range []*parse.ListNode{branch.List, branch.ElseList} {
		if arm == nil {
			continue
		}
		for _, node := range arm.Nodes {
			m.markEffects(node, cause, isInLoop)
		}
	}
}

// markLoop marks the innermost running range.
func (m *machine) markLoop(cause Cause) {
	for i, b := range slices.Backward(m.blocks) {
		if b.site.branch.NodeType == parse.NodeRange {
			m.blocks[i].cause |= cause
			return
		}
	}
}

func (m *machine) markAssignments(pipe *parse.PipeNode, cause Cause) {
	m.budget.step(len(pipe.Cmds))
	for _, variable := range pipe.Decl {
		if pipe.IsAssign {
			m.setVariable(variable.Ident[0], m.variables[variable.Ident[0]]|cause)
		}
	}
	for i := range pipe.Cmds {
		if c := call(pipe.Cmds[:i+1]); changesMap(c.name()) {
			m.markTarget(c, cause)
		}
	}
}

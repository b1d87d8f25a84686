package dataflow

import (
	"bytes"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
)

// frame is one invocation of a template. Its conditions leave out those of its caller.
type frame struct {
	*Walker
	name, file string
	dot        *term
	variables  []variable
	when       []*term
	lead       []byte
	out        *term
}

type variable struct {
	name  string
	value *term
	// conditions is how many held at its declaration.
	conditions int
}

// include is the output of a template.
func (w *Walker) include(name string, dot *term) *term {
	key := invocation{name, dot}
	if out := w.outputs[key]; out != nil {
		return out
	}
	tree, file := w.chart.Tree(name)
	if tree == nil || tree.Root == nil || w.active[name] {
		return anything
	}
	w.active[name] = true
	defer delete(w.active, name)
	if w.includes[name] == nil {
		w.includes[name] = map[string]bool{}
	}
	f := frame{Walker: w, name: name, file: file, dot: dot, variables: []variable{{name: "$", value: dot}}, out: &term{kind: output}}
	f.list(tree.Root)
	w.outputs[key] = f.out
	return f.out
}

func (f *frame) include(name string, dot *term) *term {
	f.includes[f.name][name] = true
	return f.Walker.include(name, dot)
}

func (f *frame) list(list *parse.ListNode) {
	if list == nil || !f.enter() {
		return
	}
	defer f.leave()
	for _, node := range list.Nodes {
		f.steps++
		switch node := node.(type) {
		case *parse.TextNode:
			f.text(node.Text)
		case *parse.ActionNode:
			result := f.pipeline(node.Pipe)
			if len(node.Pipe.Decl) == 0 {
				f.print(result, node)
			}
		case *parse.TemplateNode:
			f.print(f.include(node.Name, f.pipeline(node.Pipe)), node)
		case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
			f.branch(helm.BranchOf(node))
		}
	}
}

// maxWord is as much of a text as is kept. A condition compares a helper's output only with a word.
const maxWord = 64

func (f *frame) text(literal []byte) {
	f.steps += len(literal) / bytesPerStep
	f.lead = literal[bytes.LastIndexByte(literal, '\n')+1:]
	if word := bytes.TrimSpace(literal); len(word) > 0 {
		f.out.parts = append(f.out.parts, part{term: constantOf(string(word[:min(len(word), maxWord)])), when: f.when})
	}
}

func (f *frame) print(t *term, action parse.Node) {
	step := &Step{File: f.file, Offset: int(action.Position()), Lead: string(f.lead[max(len(f.lead)-maxWord, 0):])}
	f.out.parts = append(f.out.parts, part{term: t, when: f.when, step: step})
	f.lead = nil
}

func (f *frame) branch(node *parse.BranchNode) {
	dot, when, declared, lead := f.dot, f.when, len(f.variables), f.lead
	subject := f.commands(node.Pipe)
	switch node.NodeType {
	case parse.NodeRange:
		f.bindElement(node.Pipe, subject)
	case parse.NodeWith:
		f.dot = subject
		fallthrough
	default:
		f.bind(node.Pipe, subject)
	}
	inScope := len(f.variables)
	f.when = and(when, subject)
	f.list(node.List)
	if node.ElseList != nil {
		f.dot = dot
		f.when = and(when, not(subject))
		f.variables = f.variables[:inScope]
		f.lead = lead
		f.list(node.ElseList)
	}
	f.dot, f.when, f.variables = dot, when, f.variables[:declared]
}

// counters are what the first variable of a range over a list is called.
var counters = []string{"$i", "$j", "$n", "$_", "$idx", "$index"}

func (f *frame) bindElement(pipe *parse.PipeNode, collection *term) {
	named := len(pipe.Decl) == 2 && !slices.Contains(counters, strings.ToLower(pipe.Decl[0].Ident[0]))
	key, value := f.element(collection, named)
	f.dot = value
	switch len(pipe.Decl) {
	case 1:
		f.declare(pipe.Decl[0], value)
	case 2:
		f.declare(pipe.Decl[0], key)
		f.declare(pipe.Decl[1], value)
	}
}

func (f *frame) declare(name *parse.VariableNode, value *term) {
	f.variables = append(f.variables, variable{name.Ident[0], value, len(f.when)})
}

func (f *frame) bind(pipe *parse.PipeNode, value *term) {
	for _, name := range pipe.Decl {
		if v := f.variable(name.Ident[0]); pipe.IsAssign && v != nil {
			v.value = replaced(v.value, value, f.when[v.conditions:])
		} else {
			f.declare(name, value)
		}
	}
}

// replaced is a variable after an assignment under some conditions.
func replaced(old, assigned *term, when []*term) *term {
	if len(when) == 0 {
		return assigned
	}
	return either(all(when), assigned, old)
}

func (f *frame) variable(name string) *variable {
	for i := len(f.variables) - 1; i >= 0; i-- {
		f.steps++
		if f.variables[i].name == name {
			return &f.variables[i]
		}
	}
	return nil
}

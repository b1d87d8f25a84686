// Package dataflow reads a chart's templates without running them. It says which values each prints,
// through which functions and under which conditions, and finds values that make those conditions true.
// All of that is a proposal, for a render to decide.
package dataflow

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Chart gives the parse trees.
type Chart interface {
	// Tree is a template or a helper with the file that has it, or nil.
	Tree(name string) (tree *parse.Tree, file string)
}

// Flow is one way in which a value reaches a template's output.
type Flow struct {
	Key Key
	// Steps lead from the value to the output.
	Steps []*Step

	when []*term
	// shared counts the last steps, which may carry text of another sort in the value's place.
	shared int
}

// Shares reports whether a step may carry other text than an input's or a plain word, such as what lookup gives, or $(PASSWORD).
func (f *Flow) Shares(step *Step) bool { return slices.Contains(f.Steps[len(f.Steps)-f.shared:], step) }

// Step is a function that a value goes through, or an action that prints it.
type Step struct {
	// Function is empty for an action that prints.
	Function string
	File     string
	// Offset is that of the function's name, or one in the action.
	Offset int
	// Operand is the argument that brings the value, unless a pipe does.
	Operand parse.Node
	// Lead is the text before an action on its line.
	Lead string
}

// Calls reports whether the value goes through one of the functions.
func (f *Flow) Calls(functions ...string) bool {
	return slices.ContainsFunc(f.Steps, func(s *Step) bool { return slices.Contains(functions, s.Function) })
}

// Walker reads the templates of one chart.
type Walker struct {
	chart    Chart
	defaults Mapping
	root     *term

	budget
	// searched counts the steps of all searches for settings.
	searched int
	outputs  map[invocation]*term
	// active are the templates that are being read. A recursion is not followed.
	active map[string]bool
	// includes has the names that each template has been seen to include.
	includes map[string]map[string]bool
	// uses are the operands of each file, and stops its calls of fail.
	uses, stops map[string][]use
}

type invocation struct {
	name string
	dot  *term
}

type use struct {
	offset int
	*term
}

// NewWalker starts on a chart with the given default values.
func NewWalker(c Chart, defaults Mapping) *Walker {
	root := &term{kind: dict, isPartial: true, fields: map[string]*term{
		"Values": {kind: input},
		// What a template joins to this path is a name that Chart knows.
		"Template": {kind: dict, isPartial: true, fields: map[string]*term{"BasePath": constantOf(helm.TemplatesFolder)}},
		"Files":    {kind: dict, isPartial: true, fields: map[string]*term{"Get": getFile}},
	}}
	return &Walker{
		chart: c, defaults: defaults, root: root, budget: budget{limit: maxSteps},
		outputs: map[invocation]*term{}, active: map[string]bool{}, includes: map[string]map[string]bool{},
		uses: map[string][]use{}, stops: map[string][]use{},
	}
}

// Flows are those of the wanted keys to a template's output, in the order of the text.
func (w *Walker) Flows(template string, wanted func(Key) bool) []*Flow {
	c := collector{Walker: w, wanted: wanted, barren: map[*term]bool{}}
	c.collect(w.include(template, w.root), nil, nil, 0)
	return c.flows
}

// Read makes a template known to KeysAt.
func (w *Walker) Read(template string) { w.include(template, w.root) }

// Included lists a template that has been read, and the names that it may include, to any depth.
func (w *Walker) Included(template string) []string {
	names, seen := []string{template}, map[string]bool{template: true}
	for i := 0; i < len(names); i++ {
		for name := range w.includes[names[i]] {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}

type collector struct {
	*Walker
	wanted func(Key) bool
	flows  []*Flow
	barren map[*term]bool
}

// collect is given the steps from the output inwards.
func (c *collector) collect(t *term, when []*term, steps []*Step, shared int) {
	if t.kind == constant || c.barren[t] || len(c.flows) >= MaxFlows || !c.enter() {
		return
	}
	defer c.leave()
	before := len(c.flows)
	if t.kind == input && len(t.key) > 0 && c.wanted(t.key) {
		f := &Flow{Key: t.key, Steps: slices.Clone(steps), when: slices.Clone(when), shared: shared}
		slices.Reverse(f.Steps)
		c.flows = append(c.flows, f)
	}
	isMixed := t.kind == choice && !c.isPlain(t)
	for _, p := range t.carried() {
		c.steps++
		shared := shared
		// Where a helper prints the value under a condition, it may print anything otherwise.
		if isMixed || (t.kind == output && len(p.when) > 0) {
			shared = len(steps)
		}
		further := steps
		if p.step != nil {
			further = append(steps, p.step) //nolint:gocritic // a stack, which each Flow copies
		}
		c.collect(p.term, append(when, p.when...), further, shared)
	}
	if len(c.flows) == before && t.kind != input {
		c.barren[t] = true
	}
}

// isPlain reports whether each alternative of a term is an input, or letters and digits.
func (w *Walker) isPlain(t *term) bool {
	if !w.enter() {
		return false
	}
	defer w.leave()
	switch t.kind {
	case choice:
		return !slices.ContainsFunc(t.parts, func(p part) bool { return !w.isPlain(p.term) })
	case constant:
		word, _ := t.text()
		return word == "" || text.Alphanumeric(word, "-_")
	}
	return t.kind == input || strings.HasPrefix(t.function, "randAlpha")
}

// KeysAt are the keys that a part of a file reads, in the templates that Read or Flows was given.
func (w *Walker) KeysAt(file string, span text.Span) []Key {
	c := collector{Walker: w, wanted: func(Key) bool { return true }, barren: map[*term]bool{}}
	w.steps += len(w.uses[file]) / usesPerStep
	for _, u := range w.uses[file] {
		if span.Holds(u.offset) {
			c.collect(u.term, nil, nil, 0)
		}
	}
	var keys []Key
	seen := map[string]bool{}
	for _, f := range c.flows {
		if name := f.Key.String(); !seen[name] {
			seen[name] = true
			keys = append(keys, f.Key)
		}
	}
	return keys
}

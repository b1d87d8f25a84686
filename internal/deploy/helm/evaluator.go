package helm

import (
	"errors"
	"maps"
	"text/template"
	"text/template/parse"
)

// Evaluator runs the Go templates of another tool that has sprig's functions. They all share the limits of one chart.
type Evaluator struct{ chart *Chart }

// ErrVaries is the error of a template whose text depends on chance, the clock or a cluster.
var ErrVaries = errors.New("its text differs from one run to the next")

// NewEvaluator takes that tool's own functions, which must make little more than they are given, and text/template's option missingkey.
func NewEvaluator(functions template.FuncMap, missingKey string) *Evaluator {
	chart, _ := Load(Files{MetadataFile: "apiVersion: v2\nname: text\nversion: 0.1.0\n"}) // it is constant
	maps.Copy(chart.machine.library, functions)
	chart.machine.functions.Option("missingkey=" + missingKey)
	return &Evaluator{chart}
}

// textPath is where the chart keeps the template that is being run.
const textPath = "text"

// Evaluate leaves the data as it was. Its error is a *Failure, ErrVaries or a limit.
func (e *Evaluator) Evaluate(source string, data Values) (printed string, err error) {
	c, m := e.chart, e.chart.machine
	defer m.reset()
	err = c.budget.run(func() error {
		f, err := e.parsed(source)
		if err != nil {
			return err
		}
		c.files[textPath] = f
		m.render = render{chart: c, plan: c.complete, definitions: []map[string]*definition{f.definitions}}
		out, err := m.execute(f.body, data, 0)
		if err == nil && len(out.gaps) > 0 {
			return ErrVaries
		}
		printed = out.text
		return err
	})
	return printed, err
}

func (e *Evaluator) parsed(source string) (*file, error) {
	texts := e.chart.machine.texts
	// tpl keeps its own under their bare sources.
	key := bodyName + source
	if texts[key] == nil {
		texts[key] = newFile(textPath, source)
	}
	return texts[key], texts[key].parse(e.chart.budget)
}

// Tree is that of a template, or nil if it does not parse.
func (e *Evaluator) Tree(source string) (tree *parse.Tree) {
	_ = e.chart.budget.run(func() error {
		f, err := e.parsed(source)
		if err == nil {
			tree = f.body.tree
		}
		return err
	})
	return tree
}

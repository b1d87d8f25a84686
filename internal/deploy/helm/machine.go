package helm

import (
	"reflect"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// machine runs programs. It outlives a render, since the programs are bound to its functions.
type machine struct {
	budget *budget
	// functions is the template that holds the functions of all programs.
	functions *template.Template
	// library is every function by name, stubs those that stand in, and provided those that functions has been given.
	library, stubs template.FuncMap
	provided       map[string]bool
	// absences are those of the complete plan.
	absences absences
	// texts holds what tpl has parsed, and patterns what the regular expressions cost.
	texts    map[string]*file
	patterns map[string]*pattern
	encoded  recent[string]
	decoded  recent[Values]

	render
	execution
}

// execution is the state of rendering one file.
type execution struct {
	entry  entry
	frames []*frame
	// frame is the last of frames.
	*frame
	nesting      int
	failure      *Failure
	missing      []MissingFile
	replacements []Replacement
	// read holds the files that .Files.Get has given, by their content.
	read map[string]*file
	// hasGaps is false until something is in a gap, which saves looking.
	hasGaps bool

	lookups map[string]*definition
	// changed are the maps that it has changed. changedMore says that it has marked some, or changed one of another type.
	changed     map[identity]bool
	changedMore bool
}

// frame is the state of one running program.
type frame struct {
	program *program
	// isHidden says that the program runs for a value given to tpl, to which no origin leads.
	isHidden bool
	written  strings.Builder
	output   *output
	// site is the action that is being evaluated, call the function in it, and included what its calls rendered.
	site     *site
	call     call
	included []*output
	// isPrinting says that the next write is an action's output, and no signal.
	isPrinting bool
	marks
}

func newMachine(b *budget) *machine {
	m := &machine{budget: b, provided: map[string]bool{}, texts: map[string]*file{}, patterns: map[string]*pattern{}}
	m.library = m.newLibrary()
	m.functions = template.New("").Option("missingkey=zero")
	m.functions.Funcs(template.FuncMap{printHook: m.beforePrinting, rangeHook: m.beforeRange, operandHook: m.weighOperand})
	return m
}

// execute runs a definition. gap is that of its data.
func (m *machine) execute(d *definition, data datum, gap Cause) (*output, error) {
	f := &frame{program: m.compile(d), output: &output{}, isHidden: d.file.path == ""}
	if gap != 0 {
		f.dot = gap
		f.setVariable("$", gap)
	}
	caller := m.frame
	if caller != nil {
		f.isHidden = f.isHidden || caller.isHidden
		f.control = caller.control
	}
	m.budget.allocateItems(callSteps)
	m.nesting += f.program.depth
	m.budget.allowNesting(m.nesting)
	m.frames = append(m.frames, f)
	m.frame = f
	defer func() {
		m.frames, m.frame = m.frames[:len(m.frames)-1], caller
		m.nesting -= f.program.depth
	}()
	err := f.program.template.Execute(m, data)
	if err != nil {
		// text/template has counted the file's lines, and spelt out the action.
		m.budget.read(len(d.file.source))
		m.fail(err)
		err = m.failure
	}
	return f.finish(), err
}

func (f *frame) finish() *output {
	f.output.text = f.written.String()
	f.output.isHidden = f.isHidden
	return f.output
}

// Write takes all that text/template writes.
func (m *machine) Write(p []byte) (int, error) {
	if m.isPrinting {
		m.isPrinting = false
		m.print(p)
		return len(p), nil
	}
	happened, number := readSignal(p)
	at := m.program.sites[number]
	m.budget.step(nodeSteps)
	switch happened {
	case wroteText:
		m.emit(piece{site: at}, at.node.(*parse.TextNode).Text)
	case beganAction:
		m.begin(at)
	case assigned:
		m.assign(at.pipe, m.gapOfAction())
	case enteredBody, enteredElse:
		m.enter(at, happened == enteredBody)
	case leftBlock:
		m.leave(at)
	}
	return len(p), nil
}

func (m *machine) begin(at *site) {
	m.budget.step(at.steps)
	m.site, m.included, m.notes, m.touched = at, nil, nil, 0
	if at.branch != nil {
		m.blocks = append(m.blocks, block{site: at, start: m.written.Len(), dot: m.dot, control: m.control})
	}
}

// emit adds a piece to the output, and returns its span.
func (m *machine) emit(next piece, content []byte) text.Span {
	next.Span = text.Span{Start: m.written.Len(), End: m.written.Len() + len(content)}
	if len(content) == 0 {
		return next.Span
	}
	m.budget.allowText(next.End)
	m.budget.allocate(2*itemBytes + len(content))
	m.written.Write(content)
	m.output.pieces = append(m.output.pieces, next)
	m.output.parts++
	return next.Span
}

func (m *machine) print(content []byte) {
	next := piece{site: m.site}
	for _, inner := range m.included {
		if !inner.isHidden && len(next.included) < maxAlignedCalls && m.payForAligning(inner, content) {
			m.output.parts += inner.parts
			next.included = append(next.included, inner)
		}
	}
	m.markPrinted(m.emit(next, content))
}

// payForAligning pays for origins, which are found after the render. It is false if that would cost too much.
func (m *machine) payForAligning(inner *output, printed []byte) bool {
	runs := len(printed)
	if onlyLaysOut(m.site.pipe.Cmds) {
		runs = strings.Count(inner.text, "\n")
	} else if len(printed) > maxDecodedBytes {
		return false
	}
	m.budget.allocateItems(inner.parts + runs)
	m.budget.read(2 * (len(printed) + len(inner.text)))
	return true
}

func (m *machine) beforePrinting(value reflect.Value) reflect.Value {
	m.isPrinting = true
	return m.weighOperand(value)
}

func (m *machine) weighOperand(value reflect.Value) reflect.Value {
	if value.IsValid() {
		m.weigh(value.Interface())
	}
	return value
}

// beforeRange pays for sorting a map's keys. The rounds are paid for as they come.
func (m *machine) beforeRange(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Map {
		m.weighKeys(value)
	}
	if value.Kind() == reflect.String && m.gapOfAction()&Absent != 0 {
		return reflect.Value{}
	}
	return value
}

// here is the origin of the action that is being evaluated.
func (m *machine) here() Origin {
	var callers *caller
	for _, f := range m.frames {
		if !f.isHidden && f.site != nil {
			callers = &caller{f.site, callers}
		}
	}
	if callers == nil {
		return Origin{File: m.entry.path}
	}
	m.budget.allocateItems(2 * len(m.frames))
	return segment{site: callers.site, callers: callers.outer}.origin(0)
}

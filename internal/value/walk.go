package value

import (
	"cmp"
	"math"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// An alias is followed as if it were written out, until a file's repeats have used up repeatBudget bytes
// beyond its own size. From then on a node is visited once for each type, so that no bomb goes off.
const (
	repeatBudget = 4 << 20
	fieldCost    = 64
)

// reader holds what the documents of one file share.
type reader struct {
	schema *schema.Schema
	part   Part
	budget int
	// nodes are those that may yet be parsed in the strings of a rendering. Any other file has no such limit.
	nodes int
}

func newReader(s *schema.Schema, file *File) *reader {
	r := &reader{schema: s, part: file.Part, budget: repeatBudget + len(file.Text), nodes: math.MaxInt}
	if file.Part == ChartRendering {
		r.nodes = document.MaxRenderedNodes
	}
	return r
}

// affords pays for parsing a string.
func (w *walker) affords(v *Value) bool {
	if w.nodes != math.MaxInt {
		w.nodes -= document.CountNodes(v.Text)
		w.doc.TooLarge = w.nodes < 0
	}
	return !w.doc.TooLarge
}

// walker makes the fields of one document.
type walker struct {
	*reader
	doc   *Document
	arena *arena
	// eager tries every scalar as base64, and not only those that show an encoded PEM marker.
	eager bool
	// opaque leaves the documents in a value unread.
	opaque bool

	// isOwn is set in a built object.
	isOwn func(*document.Node) bool
	// target is set in a patch.
	target     *Object
	targetType schema.Type

	entered map[*document.Node]bool // anchored nodes on the way down
	seen    map[visit]bool
	repeats int // how many of entered were seen before
}

type visit struct {
	node   *document.Node
	as     schema.ID
	unread bool
}

func (r *reader) walker(d *Document) *walker { return &walker{reader: r, doc: d, arena: &arena{}} }

func (w *walker) roots() []*document.Node {
	if w.doc.Tree == nil {
		return nil
	}
	return w.doc.Tree.Roots
}

// walkDocument reads a document whose place gives it the type t.
func (w *walker) walkDocument(t schema.Type) {
	for _, n := range w.roots() {
		base := schema.AnyYAML
		if w.doc.Tree.Format == document.JSON {
			base = schema.AnyJSON
		}
		w.visit(&Field{Node: n, Type: t.Inner(base.Type())})
	}
}

// walkItems reads some items of a large List, and returns the index of the next.
func (w *walker) walkItems(list *Field, index int) int {
	items := w.roots()
	if len(items) > 0 && w.doc.Tree.Format != document.JSON {
		items = items[0].Items()
	}
	for i, n := range items {
		w.visit(w.item(list, index+i, n))
	}
	return index + len(items)
}

// walkGenerated reads a generator's source as entries of the object that it makes.
func (w *walker) walkGenerated(use Use) {
	key := func(name string) *document.Node { return &document.Node{Style: document.Verbatim, Value: name} }
	top := &Field{Doc: w.doc, Node: &document.Node{Kind: document.Mapping}, Object: &use.Object}
	use.Object.Field = top
	data := w.entry(top, key("data"), top.Node)
	data.Doc = w.doc
	w.doc.Fields = append(w.doc.Fields, data)
	add := func(key, n *document.Node) {
		f := w.entry(data, key, n)
		f.Type = use.Object.entryType(w.schema, f.Name)
		f.Unread = use.As == EnvFile && IsPadding(n.Value)
		w.adopt(f)
	}
	if use.As == Entry {
		add(key(use.Key), w.roots()[0])
	}
	for key, n := range w.roots()[0].Pairs() {
		add(key, n)
	}
	if use.As == EnvFile {
		markContinued(data.Children)
	}
}

// child is a field in another.
func (w *walker) child(f *Field, n *document.Node) *Field {
	child := w.arena.fields.next()
	*child = Field{}
	child.Node, child.Parent, child.Object, child.Unread = n, f, f.Object, f.Unread
	return child
}

func (w *walker) entry(f *Field, key, n *document.Node) *Field {
	child := w.child(f, n)
	child.Key, child.Name = key, key.Text()
	child.Type = f.Type.Key(child.Name)
	// A key such as $patch or (length(@)) is an instruction to some tool, and a schema's values are only described.
	child.Unread = f.Unread || text.Is(child.Name, 0, "$(") || (!child.Type.Known() && describes(child.Name))
	return child
}

func describes(key string) bool {
	return key == "openAPIV3Schema" || key == "description" || key == "example" || key == "examples"
}

func (w *walker) item(f *Field, index int, n *document.Node) *Field {
	child := w.child(f, n)
	child.Index, child.Type = index, f.Type.Item(index)
	return child
}

// adopt visits a field as a child of its parent.
func (w *walker) adopt(f *Field) {
	if w.visit(f) {
		f.Parent.Children = append(f.Parent.Children, f)
	}
}

// visit adds a field and all that it holds, and reports whether it did.
func (w *walker) visit(f *Field) bool {
	f.Doc, f.Node = w.doc, f.Node.Resolved()
	return w.within(f.Node, f, func() {
		w.doc.Fields = append(w.doc.Fields, f)
		if w.repeats > 0 {
			w.budget -= fieldCost + len(f.Node.Value)
		}
		switch f.Node.Kind {
		case document.Scalar:
			w.scalar(f)
		case document.Sequence:
			w.sequence(f)
		default:
			w.findObject(f)
			w.mapping(f, f.Node, nil)
		}
	})
}

// within runs walk, unless the node would then hold itself or be repeated past the budget.
func (w *walker) within(n *document.Node, as *Field, walk func()) bool {
	if !n.Anchored {
		walk()
		return true
	}
	if w.seen == nil {
		w.entered, w.seen = map[*document.Node]bool{}, map[visit]bool{}
	}
	v := visit{n, as.Type.ID(), as.Unread}
	repeated := w.seen[v]
	if w.entered[n] || (repeated && w.budget < 0) {
		w.doc.Abridged = w.doc.Abridged || !w.entered[n]
		return false
	}
	if repeated {
		w.budget -= fieldCost
		w.repeats++
		defer func() { w.repeats-- }()
	}
	w.entered[n], w.seen[v] = true, true
	walk()
	delete(w.entered, n)
	return true
}

func (w *walker) findObject(f *Field) {
	o := identify(f.Node, listOf(f))
	// An object in an annotation is a copy of its own, or an example.
	if o == nil || f.Type.Role == schema.Lookalike || w.doc.Outer.Type.Role == schema.Annotation {
		return
	}
	t, known := o.typeIn(w.schema, f.Node.Get("metadata").Get("labels"))
	// Inside an object, an apiVersion and a kind alone mostly select others.
	if f.Object != nil && !known && f.Node.Get("metadata") == nil {
		return
	}
	o.Field, f.Object = f, o
	if !w.isTypedByTarget(f) {
		t.Shape = w.shapeOf(f)
		f.Type = t
	}
}

// shapeOf is that of an object, where it is certain that the API server gets all its keys.
func (w *walker) shapeOf(f *Field) schema.Shape {
	shape := w.schema.Shape(f.Object.Group, f.Object.Version, f.Object.Kind)
	isNested := f.Parent != nil && listOf(f) == nil
	switch {
	case isNested && f.Type.Shape.IsClosed():
		return f.Type.Shape
	// A chart takes settings of its own beside a kind, and passes on only the items of a list such as extraObjects.
	case f.Type.InValues && (f.Key != nil || (f.Parent == nil && !w.isOnlyNamedValues(f, shape))):
		return schema.Shape{}
	case isNested && (f.Node.Get("metadata") == nil || (f.Key != nil && w.doc.Values)):
		return schema.Shape{}
	}
	// What is left is a patch's target, for one that gives no version of its own.
	return cmp.Or(shape, f.Type.Shape)
}

// isOnlyNamedValues reports whether a file that is named as Helm values holds an object, such as a ConfigMap with them.
func (w *walker) isOnlyNamedValues(top *Field, shape schema.Shape) bool {
	for key := range top.Node.Pairs() {
		if !shape.Has(key.Value) {
			return false
		}
	}
	return w.part != ChartValues && w.doc.Layer == "" && top.Object.Name != ""
}

func (w *walker) sequence(f *Field) {
	script := scriptIndex(f)
	f.Children = w.arena.children.take(len(f.Node.Children))[:0]
	for i, n := range f.Node.Children {
		item := w.item(f, i, n)
		if i == script {
			item.Type.Role, item.Type.Holds = schema.Script, schema.Shell
		}
		w.adopt(item)
	}
}

// scriptIndex is the item of a container's command or args that a shell runs after -c, or less than 0.
func scriptIndex(f *Field) int {
	if f.Type.Role != schema.CommandLine || f.Parent == nil {
		return -1
	}
	var command []string
	if f.Name == "args" {
		command = f.Parent.Node.Get("command").Texts()
	}
	return shell.ScriptIndex(append(command, f.Node.Texts()...)) - len(command)
}

func (w *walker) scalar(f *Field) {
	f.Unread = f.Unread || f.Node.Templated
	f.Foreign = w.isOwn != nil && !w.isOwn(f.Node)
	switch {
	case f.Type.Role == schema.EnvValue && f.Key != nil && f.Name == "value":
		f.Name = f.Parent.Node.Get("name").Text()
	case f.Type.Decoder == schema.Kustomize:
		w.typeLiteral(f)
	}
	f.Value = w.arena.values.next()
	*f.Value = Value{
		Text: f.Node.Value, Field: f, Decoder: f.Type.Decoder, Holds: f.Type.Holds, Delivered: f.Type.Decoder == schema.NoDecoder,
		Outer: w.doc.Outer, Link: (*scalarLink)(f), Layer: w.doc.Layer,
	}
	if !f.Unread && f.Node.Type != document.Null {
		w.open(f.Value, w.eager || f.Type.Decoder != schema.NoDecoder)
	}
}

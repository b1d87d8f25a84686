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
	doc *Document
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

func (r *reader) walker(d *Document) *walker { return &walker{reader: r, doc: d} }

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
		w.visit(list.item(index+i, n))
	}
	return index + len(items)
}

// walkGenerated reads a generator's source as entries of the object that it makes.
func (w *walker) walkGenerated(use Use) {
	key := func(name string) *document.Node { return &document.Node{Style: document.Verbatim, Value: name} }
	top := &Field{Doc: w.doc, Node: &document.Node{Kind: document.Mapping}, Object: &use.Object}
	use.Object.Field = top
	data := top.entry(key("data"), top.Node)
	data.Doc = w.doc
	w.doc.Fields = append(w.doc.Fields, data)
	add := func(key, n *document.Node) {
		f := data.entry(key, n)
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

func (f *Field) entry(key, n *document.Node) *Field {
	child := &Field{Node: n, Key: key, Name: key.Text(), Parent: f, Object: f.Object}
	child.Type = f.Type.Key(child.Name)
	// A key such as $patch or (length(@)) is an instruction to some tool, and a schema's values are only described.
	child.Unread = f.Unread || text.Is(child.Name, 0, "$(") || (!child.Type.Known() && describes(child.Name))
	return child
}

func describes(key string) bool {
	return key == "openAPIV3Schema" || key == "description" || key == "example" || key == "examples"
}

func (f *Field) item(index int, n *document.Node) *Field {
	return &Field{Node: n, Index: index, Parent: f, Object: f.Object, Type: f.Type.Item(index), Unread: f.Unread}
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
	for i, n := range f.Node.Children {
		item := f.item(i, n)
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

// mapping adds the entries of n to f: its own node, or one that it merges. taken has the keys that win over n's.
func (w *walker) mapping(f *Field, n *document.Node, taken map[string]bool) {
	encrypted := n.Get("sops").Get("mac") != nil
	w.doc.Encrypted = w.doc.Encrypted || encrypted
	entries, merged := entriesOf(f, n)
	for _, entry := range entries {
		entry.Unread = entry.Unread || taken[entry.Name] || (encrypted && entry.Name == "sops")
		w.typeOperation(entry)
		w.adopt(entry)
		if entry.Key.Kind == document.Alias {
			// A fix to the anchor would change this key.
			w.visit(&Field{Node: entry.Key, Parent: f, Unread: true})
		}
	}
	if taken == nil && merged == nil {
		return
	}
	if taken == nil {
		taken = map[string]bool{}
	}
	for _, entry := range entries {
		taken[entry.Name] = true
	}
	for _, source := range merged {
		source = source.Resolved()
		w.within(source, f, func() { w.mapping(f, source, taken) })
	}
}

// entriesOf makes fields of a mapping's own entries, and lists the mappings that its << brings in.
// Of two equal keys the later wins, unless they are in different branches of a template.
func entriesOf(f *Field, n *document.Node) (entries []*Field, merged []*document.Node) {
	type slot struct {
		name   string
		branch int32
	}
	last := map[slot]*Field{}
	entries = make([]*Field, 0, len(n.Children)/2)
	for key, value := range n.Pairs() {
		if key.IsMerge() {
			merged = append(merged, value.MergeSources()...)
			continue
		}
		entry := f.entry(key, value)
		if earlier := last[slot{entry.Name, key.Branch}]; earlier != nil && entry.Name != "" {
			entry.Overrides, earlier.Unread = earlier, true
		}
		last[slot{entry.Name, key.Branch}] = entry
		entries = append(entries, entry)
	}
	return entries, merged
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
	f.Value = &Value{
		Text: f.Node.Value, Field: f, Decoder: f.Type.Decoder, Holds: f.Type.Holds, Delivered: f.Type.Decoder == schema.NoDecoder,
		Outer: w.doc.Outer, Link: (*scalarLink)(f), Layer: w.doc.Layer,
	}
	if !f.Unread && f.Node.Type != document.Null {
		w.open(f.Value, w.eager || f.Type.Decoder != schema.NoDecoder)
	}
}

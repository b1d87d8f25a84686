package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// Field is one use of a scalar. Through aliases, a scalar may have several.
type Field struct {
	Object *Object // nil outside any
	Path   *Path
	Key    *document.Node // nil for a list item
	Node   *document.Node
	// Name is the key that the consumer sees: of the entry, the annotation or the variable.
	Name   string
	Place  Place
	Expect layer.Expect
	// Owner is the mapping that the field, or its list, is in.
	Owner *document.Node
	// Secret marks a value that must not be printed.
	Secret bool
	// Unread marks a value that is not to be checked: it is shadowed, templated, an example or SOPS's own.
	Unread bool
}

// Contents is what a document holds.
type Contents struct {
	Objects []*Object
	Fields  []Field
	// Encrypted says that SOPS has signed some part of it.
	Encrypted bool
}

// cursor is a row whose first steps have matched.
type cursor struct {
	row   *Row
	depth int
}

// context is what the way down to a node says about it.
type context struct {
	object  *Object
	list    *Object // the typed list whose item the node may be
	cursors []cursor
	path    *Path
	key     *document.Node
	owner   *document.Node // the nearest mapping
	privacy privacy
	script  bool
	unread  bool
}

// visit is an anchored node in a context. Each is walked once, so no alias is ever expanded.
type visit struct {
	node    *document.Node
	context string
}

type walker struct {
	table *Table
	Contents
	seen map[visit]bool
}

// Read lists the objects and the scalar values of a document.
func (t *Table) Read(doc *document.Document) *Contents {
	w := &walker{table: t, seen: map[visit]bool{}}
	top := slices.DeleteFunc(t.start(&Object{}), func(c cursor) bool {
		return c.row.Expect.Decoder == layer.Docker && doc.Format != document.JSON // Docker reads no YAML
	})
	for _, root := range doc.Roots {
		w.walk(root, context{cursors: top})
	}
	return &w.Contents
}

func (t *Table) start(o *Object) []cursor {
	var cursors []cursor
	for i := range t.rows {
		if row := &t.rows[i]; row.Kind == o.Kind && (row.Group == anyName || row.Group == o.Group) {
			cursors = append(cursors, cursor{row: row})
		}
	}
	return cursors
}

func (w *walker) walk(n *document.Node, c context) {
	if n = n.Resolved(); n.Kind == document.Scalar {
		w.Fields = append(w.Fields, c.field(n))
		return
	}
	if w.repeats(n, c) {
		return
	}
	if n.Kind == document.Sequence {
		w.items(n, c)
		return
	}
	// A SealedSecret's template looks like a Secret, and has plain text in its data.
	if o := identify(n, c.list); o != nil && (c.object == nil || c.object.Kind != "SealedSecret" && (n.Get("metadata") != nil || len(w.table.start(o)) > 0)) {
		w.Objects = append(w.Objects, o)
		c.object, c.path, c.cursors = o, nil, w.table.start(o)
	}
	c.privacy = c.privacy.of(n, &c)
	w.pairs(n, c, nil)
}

func (w *walker) repeats(n *document.Node, c context) bool {
	if !n.Anchored {
		return false
	}
	secretType := c.object != nil && c.object.Type == "kubernetes.io/tls"
	v := visit{n, fmt.Sprint(c.cursors, c.privacy, c.unread, c.object != nil, secretType, c.key.Text() == "args")}
	repeated := w.seen[v]
	w.seen[v] = true
	return repeated
}

func (w *walker) items(n *document.Node, c context) {
	script := -1
	if c.object != nil {
		script = scriptIndex(c.owner, c.key.Text())
	}
	for i, item := range n.Children {
		next := c
		next.key, next.script, next.path = nil, i == script, &Path{parent: c.path, index: i, item: item}
		next.cursors = advance(c.cursors, func(step string) bool { return step == anyItem || step == "["+strconv.Itoa(i)+"]" })
		if i > 0 && isCredentialFlag(n.Children[i-1].Text()) {
			next.privacy = private
		}
		w.walk(item, next)
	}
}

// pairs walks a mapping's entries. If the mapping is merged into another, overriding has that one's own keys.
func (w *walker) pairs(n *document.Node, c context, overriding map[string]bool) {
	encrypted := Encrypted(n)
	w.Encrypted = w.Encrypted || encrypted
	shadowed := map[*document.Node]bool{}
	for _, repeat := range Repeats(n) {
		shadowed[repeat.Earlier] = true
	}
	for key, value := range n.Pairs() {
		if key.IsMerge() {
			w.merge(n, value, c)
			continue
		}
		name := key.Resolved().Value
		if key.Kind == document.Alias && key.Resolved().Kind == document.Scalar {
			w.Fields = append(w.Fields, Field{Node: key.Resolved(), Unread: true})
		}
		next := c
		next.key, next.owner, next.path, next.script, next.list = key, n, c.path.Key(name), false, nil
		if key.Templated {
			name, next.path.key = "", "{{…}}"
		} else if c.privacy == private && !IsEntryName(name) {
			next.path.key = "…"
		}
		next.cursors = advance(c.cursors, func(step string) bool { return step == anyName || step == name })
		for i := range w.table.anywhere {
			if row := &w.table.anywhere[i]; c.object != nil && row.Steps[0] == name {
				next.cursors = append(next.cursors, cursor{row, 1})
			}
		}
		if name == "items" && c.path == nil && c.object != nil && strings.HasSuffix(c.object.Kind, "List") {
			next.list = c.object
		}
		next.privacy = c.privacy.under(name, c.object != nil)
		// A key such as $patch or (length(@)) is an instruction to some tool, and a schema's values are only described.
		next.unread = c.unread || shadowed[key] || overriding[name] || encrypted && name == "sops" ||
			text.Is(name, 0, "$(") || len(next.cursors) == 0 && describes(name)
		w.walk(value, next)
	}
}

func describes(key string) bool {
	return key == "openAPIV3Schema" || key == "description" || key == "example" || key == "examples"
}

// merge walks the mappings that "<<" brings in, as a part of the mapping that has it.
func (w *walker) merge(into, value *document.Node, c context) {
	own := map[string]bool{}
	for key := range into.Pairs() {
		own[key.Text()] = true
	}
	for _, from := range value.MergeSources() {
		if from = from.Resolved(); from.Kind != document.Mapping {
			w.walk(from, c)
		} else if !w.repeats(from, c) {
			w.pairs(from, c, own)
		}
	}
}

func advance(cursors []cursor, matches func(step string) bool) []cursor {
	var next []cursor
	for _, c := range cursors {
		if c.depth < len(c.row.Steps) && matches(c.row.Steps[c.depth]) {
			next = append(next, cursor{c.row, c.depth + 1})
		}
	}
	return next
}

func (c context) field(n *document.Node) Field {
	f := Field{Object: c.object, Path: c.path, Key: c.key, Node: n, Owner: c.owner, Name: c.key.Text(), Unread: c.unread || n.Templated}
	for _, cursor := range c.cursors {
		if cursor.depth == len(cursor.row.Steps) {
			f.Place, f.Expect = cursor.row.Place, cursor.row.Expect
			break
		}
	}
	switch {
	case f.Expect.Decoder == layer.Kustomize:
		f.Name, _, _ = strings.Cut(n.Value, "=")
		f.Path.key = f.Name
		f.Expect.Content = contentOf(f.Place, c.owner.Get("type").Text(), f.Name)
	case f.Place == SecretEntry || f.Place == ConfigEntry || f.Place == BinaryEntry:
		f.Expect.Content = contentOf(f.Place, c.object.Type, f.Name)
	case f.Place == Annotation && f.Name == LastAppliedKey:
		f.Expect.Content = layer.LastApplied
	case c.script:
		f.Place, f.Expect.Content = Script, layer.ShellScript
	case f.Name == "value" && len(c.owner.Children) <= 8:
		// The name beside a value, as in an env list, says whether it is a credential.
		f.Name = c.owner.Get("name").Text()
	}
	f.Secret = c.privacy.hides(&f)
	return f
}

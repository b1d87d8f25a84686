package value

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Field is one use of a node. Through aliases and generators, a node may have several.
type Field struct {
	Doc  *Document
	Node *document.Node
	Key  *document.Node // nil for an item, and at the top
	// Name is the key that the consumer sees: of the entry, the annotation or the variable.
	Name   string
	Index  int // of an item
	Type   schema.Type
	Object *Object // the nearest in the same document, or nil

	Parent   *Field // nil at the top of a document
	Children []*Field
	Value    *Value // of a scalar

	// PointsInto is the shape of the target, for the path of a JSON patch's operation.
	PointsInto schema.Shape

	// Overrides is the earlier entry of the same mapping with the same key.
	Overrides *Field
	// Unread marks a field that is not to be checked: it is overridden, templated, an example or SOPS's own.
	Unread bool
	// Foreign marks a scalar of a built object that comes from another document.
	Foreign bool

	aligned *document.Alignment
}

// Get is the entry that a mapping's consumer gets for a key. It is nil if there is none, or if a template decides.
func (f *Field) Get(key string) *Field {
	if f == nil {
		return nil
	}
	var found *Field
	for _, child := range f.Children {
		if child.Key.Text() != key {
			continue
		}
		if child.Key.Branch != f.branch() || child.Node.Templated {
			return nil
		}
		if !child.Unread {
			found = child
		}
	}
	return found
}

// branch is the arm of a template that a mapping's entries are in, unless a condition of their own holds them.
func (f *Field) branch() int32 {
	if f.Key != nil {
		return f.Key.Branch
	}
	return f.Node.Branch
}

// IsObject reports whether the field is the top of an object.
func (f *Field) IsObject() bool { return f.Object != nil && f.Object.Field == f }

// HasEntries reports whether the field is a section of a Secret or a ConfigMap, such as data.
func (f *Field) HasEntries() bool {
	return f.Parent != nil && f.Parent.IsObject() && f.Type.Known() && f.Type.Key("any").Role.IsEntry()
}

// Up is the collection that has the field, or at the top of a document the field of the text that has that.
// It is nil for a file.
func (f *Field) Up() *Field {
	switch {
	case f.Parent != nil:
		return f.Parent
	case f.Doc != nil:
		return f.Doc.Outer.Field
	}
	return nil
}

// Host is the field of the file's own document that is, or holds, this one.
func (f *Field) Host() *Field {
	for f.Doc != nil && f.Doc.Layer != "" {
		f = f.Doc.Outer.Field
	}
	return f
}

// OutsideJSON is the field whose text is the outermost JSON around this one, or the field itself if it is in none.
func (f *Field) OutsideJSON() *Field {
	for outer := f; outer.Doc != nil; outer = outer.Doc.Outer.Field {
		if outer.Doc.Layer == JSON {
			f = outer.Doc.Outer.Field
		}
	}
	return f
}

// maxPath keeps a hostile document from giving each of many findings a huge path.
const maxPath = 64

// Path lists the entries and items that lead to the field from its Host's object, or from the top of the file.
// It leads through embedded YAML, and stops at JSON, whose keys are often a part of a secret.
func (f *Field) Path() []*Field {
	var steps []*Field
	for f = f.OutsideJSON(); f.Doc != nil && len(steps) < maxPath; f = f.Up() {
		if f.IsObject() && f.Doc.Layer == "" {
			break
		}
		if f.Parent != nil {
			steps = append(steps, f)
		}
	}
	slices.Reverse(steps)
	return steps
}

func (f *Field) alignment() *document.Alignment {
	if f.aligned == nil {
		f.aligned = f.Doc.Tree.Align(f.Node)
	}
	return f.aligned
}

// IsShared reports whether an alias may stand for the field, or for one around it.
func (f *Field) IsShared() bool {
	for ; f.Parent != nil; f = f.Parent {
		isMerged := f.Key != nil && !slices.Contains(f.Parent.Node.Children, f.Key)
		if isMerged || f.Parent.Node.Anchored {
			return true
		}
	}
	return false
}

// KeyValue is the field's key as a value, which a change can be made to.
func (f *Field) KeyValue() *Value {
	key := &Field{Doc: f.Doc, Node: f.Key.Resolved(), Key: f.Key, Name: f.Name, Object: f.Object, Parent: f.Parent}
	key.Value = &Value{Text: key.Node.Value, Field: key, Outer: f.Doc.Outer, Link: (*scalarLink)(key), Layer: f.Doc.Layer}
	uses := f.Doc.Uses(key.Node)
	f.Doc.uses[key.Node] = append(uses, key)
	return key.Value
}

package value

import (
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// walkPatch reads a document as a strategic merge patch or a JSON patch, with the types of its target.
func (w *walker) walkPatch(target Object) {
	w.target = &target
	w.doc.Targets = append(w.doc.Targets, target)
	w.targetType, _ = target.typeIn(w.schema, nil)
	w.targetType.Shape = w.schema.TargetShape(target.Group, target.Version, target.Kind)
	for _, n := range w.roots() {
		top := &Field{Node: n}
		if n.Kind == document.Mapping {
			top.Type = w.targetType
		}
		w.visit(top)
	}
}

// isTypedByTarget reports whether an object is a patch whose own kind does not count, since it has a target of another.
func (w *walker) isTypedByTarget(f *Field) bool {
	return w.target != nil && f.Parent == nil && w.target.Kind != "" && w.target.Kind != f.Object.Kind
}

// typeOperation gives the value of a JSON patch's operation the type of the place that its path names.
func (w *walker) typeOperation(entry *Field) {
	operation := entry.Parent
	if w.target == nil || operation.Key != nil || operation.Parent == nil || operation.Parent.Parent != nil {
		return
	}
	if entry.Name == "path" {
		entry.PointsInto = w.targetType.Shape
	}
	if entry.Name != "value" {
		return
	}
	entry.Type = w.targetType
	tokens, _ := Pointer(operation.Node.Get("path"))
	for _, token := range tokens {
		entry.Name = token
		index, err := strconv.Atoi(token)
		if item := entry.Type.Item(max(index, 0)); (err == nil || token == "-") && (item.Known() || item.Shape.Known()) {
			entry.Type = item
		} else {
			entry.Type = entry.Type.Key(token)
		}
	}
	// A test compares its value, which has to stay as the target has it. The other operations ignore theirs.
	op := operation.Node.Get("op").Text()
	entry.Unread = entry.Unread || (op != "add" && op != "replace")
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Pointer reads the path of a JSON patch's operation. It is not valid unless it starts with a slash.
func Pointer(path *document.Node) (tokens []string, isValid bool) {
	rest, isValid := strings.CutPrefix(path.Text(), "/")
	for token := range strings.SplitSeq(rest, "/") {
		tokens = append(tokens, pointerEscapes.Replace(token))
	}
	return tokens, isValid
}

// IsPatch reports whether the document is read as one.
func (d *Document) IsPatch() bool { return len(d.Targets) > 0 }

// IsJSONPatch reports whether the document is a list of operations.
func (d *Document) IsJSONPatch() bool {
	return d.IsPatch() && d.Tree != nil && len(d.Tree.Roots) > 0 && d.Tree.Roots[0].Kind == document.Sequence
}

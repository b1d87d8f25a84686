package probe

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// landing is a place at which the plain marker arrives.
type landing struct {
	// document counts the documents of the rendering.
	document int
	field    *value.Field
	// layers lead from the document to the text that has the marker.
	layers []layer
	// before and after are the rest of that text.
	before, after string
	// wrapped says that the text is the marker's base64, and not the marker.
	wrapped bool
	// offset is where the rendering has the marker, or its encoding.
	offset int
	// start is where the rendering has the field's document.
	start int
	// flow is the way that the marker took, if that can be told.
	flow *dataflow.Flow
}

// layer is one decoding on a consumer's way to a value: base64 if it has no tree.
type layer struct {
	tree *document.Document
	node *document.Node
	// path has the index of each child on the way to node, starting with that of a root.
	path []int
}

func (l *landing) isWhole() bool { return l.before == "" && l.after == "" }

// isAlone reports whether the text has nothing but the marker and white space.
func (l *landing) isAlone() bool { return strings.TrimSpace(l.before+l.after) == "" }

// isAt reports whether two landings, in two renderings, are the same place.
func (l *landing) isAt(other *landing) bool {
	paths := func(l *landing) (all []int) {
		for _, y := range l.layers {
			all = append(all, y.path...)
		}
		return all
	}
	return l.document == other.document && slices.Equal(paths(l), paths(other))
}

// isEntry reports whether the marker's text is all of a Secret's entry, as against a value embedded in one.
func (l *landing) isEntry() bool {
	return l.field.Type.Role == schema.SecretEntry && !l.isEmbedded()
}

func (l *landing) isEmbedded() bool {
	return slices.ContainsFunc(l.layers[1:], func(y layer) bool { return y.tree != nil })
}

// isUndecoded reports whether the marker stands as it is where base64 belongs.
func (l *landing) isUndecoded() bool { return l.field.Type.Decoder.IsBase64() && len(l.layers) == 1 }

// isDelivered reports whether the place is one from which a program gets its settings.
func (l *landing) isDelivered() bool {
	role := l.field.Type.Role
	return role.IsEntry() || role == schema.EnvValue || role == schema.Argument || role == schema.Script || l.field.Type.Holds.IsPEM()
}

// DocumentsOf reads the documents of a rendering.
func DocumentsOf(rendered string, s *schema.Schema) []*value.Document {
	root := value.Open(&value.File{Name: "rendered.yaml", Text: rendered, Part: value.ChartRendering}, s)
	return slices.Collect(root.Documents(func(string) bool { return true }))
}

// received joins what the consumers of a rendering get.
func (p *prober) received(rendered string) string {
	var values strings.Builder
	for _, d := range DocumentsOf(rendered, p.schema) {
		for _, f := range d.Fields {
			if v := f.Value.Received(); v != nil {
				values.WriteString(v.Text + "\n")
			}
		}
	}
	return values.String()
}

// landings finds the plain marker. broken says that some document does not parse.
func landings(rendered string, s *schema.Schema) (found []*landing, broken bool) {
	spans := document.SplitRendering(rendered)
	for i, span := range spans {
		if !showsMarker(span.Of(rendered)) {
			continue
		}
		for _, d := range DocumentsOf(span.Of(rendered), s) {
			broken = broken || d.Err != nil
			for _, f := range d.Fields {
				if len(found) < maxLandings && f.Value != nil && !f.Unread && showsMarker(f.Node.Value) {
					found = append(found, landingsIn(f, i, span.Start+d.Span.Start)...)
				}
			}
		}
	}
	return found[:min(len(found), maxLandings)], broken
}

// markerForms are what a text shows if it has the plain marker under up to two layers of base64, at any alignment.
var markerForms = slices.Concat([]string{plainMarker}, encodedForms(plainMarker), encodedForms(encodedForms(plainMarker)...))

func encodedForms(texts ...string) []string {
	var forms []string
	for _, s := range texts {
		for skipped := range 3 {
			forms = append(forms, b64.Encode(s[skipped:len(s)-(len(s)-skipped)%3]))
		}
	}
	return forms
}

func showsMarker(s string) bool { return text.ContainsAny(s, markerForms...) }

func landingsIn(f *value.Field, index, start int) []*landing {
	outermost := layer{tree: f.Doc.Tree, node: f.Node}
	for n, route := range f.Doc.Tree.Leaves() {
		if n == f.Node {
			outermost.path = slices.Clone(route)
			break
		}
	}
	if outermost.path == nil {
		return nil
	}
	layers, received := []layer{outermost}, f.Node.Value
	if decoded, ok := decode(received); ok && f.Type.Decoder.IsBase64() && showsMarker(decoded) {
		layers = append(layers, layer{})
		received = decoded
	}
	found := search(received, layers, f.Name)
	for _, l := range found {
		l.document, l.field, l.start = index, f, start
		l.offset = start + outerOffset(l.layers, len(l.before)+len(plainMarker)/2)
	}
	return found
}

func decode(s string) (decoded string, ok bool) {
	reading := b64.Read(s, false)
	return reading.Decoded, reading.Certain()
}

// search finds the marker in the text that layers lead to, which stands under a name.
func search(s string, layers []layer, name string) []*landing {
	if strings.TrimSpace(s) == b64.Encode(plainMarker) {
		return []*landing{{layers: layers, wrapped: true}}
	}
	tree := embedded(s, name)
	if tree == nil || len(layers) >= maxLayers {
		before, after, found := strings.Cut(s, plainMarker)
		if !found {
			return nil
		}
		return []*landing{{layers: layers, before: before, after: after}}
	}
	var found []*landing
	for n, route := range tree.Leaves() {
		if strings.Contains(n.Value, plainMarker) && len(found) < maxLandings {
			inner := append(slices.Clip(layers), layer{tree, n, slices.Clone(route)})
			found = append(found, search(n.Value, inner, keyOf(tree, route))...)
		}
	}
	return found
}

// embedded reads a text that is JSON, or YAML by its name or by its nesting. Lines of "a: b" alone may be any syntax.
func embedded(s, name string) *document.Document {
	if document.CountNodes(s) > document.MaxRenderedNodes {
		return nil
	}
	format := document.Embedded
	extension := strings.ToLower(path.Ext(name))
	if document.OpensAsJSON(s) && !value.IsYAMLFile(name) {
		format = document.JSON
	} else if extension != "" && !value.IsYAMLFile(name) {
		return nil
	}
	tree, err := document.Parse(s, format)
	if err != nil || len(tree.Roots) == 0 || !isCollection(tree.Roots[0]) {
		return nil
	}
	if format == document.Embedded && extension == "" && !slices.ContainsFunc(tree.Roots[0].Children, isCollection) {
		return nil
	}
	return tree
}

func isCollection(n *document.Node) bool {
	return n.Kind == document.Mapping || n.Kind == document.Sequence
}

// outerOffset carries an offset in the innermost text out through the layers.
func outerOffset(layers []layer, at int) int {
	for _, y := range slices.Backward(layers) {
		if y.tree == nil {
			at = at * 4 / 3
			continue
		}
		at = min(at, len(y.node.Value)-1)
		at = y.tree.Align(y.node).Source(text.Span{Start: at, End: at + 1}).Start
	}
	return at
}

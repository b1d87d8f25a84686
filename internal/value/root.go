package value

import (
	"cmp"
	"iter"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Root is the value of a file.
type Root struct {
	Value
	file   *File
	schema *schema.Schema
	// asEntry is the type of the YAML entry that a generator makes of the file, if one does.
	asEntry schema.Type
}

// Open makes the root of a file's values. Nothing is parsed yet.
func Open(file *File, s *schema.Schema) *Root {
	root := &Root{Value: Value{Text: file.Text, Field: &Field{Name: file.Name}}, file: file, schema: s}
	if file.IsSecret() {
		root.Type.Privacy = schema.Secret
	}
	for _, use := range file.Uses {
		if use.As == Patch {
			root.Holds = schema.Patch
		} else if entry := use.Object.entryType(s, use.Key); entry.Holds.IsYAML() {
			root.Holds = cmp.Or(root.Holds, entry.Holds)
			root.asEntry = entry
		}
	}
	return root
}

// Documents yields the file's documents whose text keep accepts, and then what generators make of the file.
// Each is read when it is asked for, so that a large file's trees are never all in memory.
func (root *Root) Documents(keep func(source string) bool) iter.Seq[*Document] {
	return func(yield func(*Document) bool) {
		r := newReader(root.schema, root.file)
		if root.file.Bare {
			yield(root.bare(r))
			return
		}
		if root.file.hasDocuments() && !root.manifests(r, keep, yield) {
			return
		}
		if !keep(root.Text) {
			return
		}
		if root.file.IsPEM() && !root.file.IsGenerated() && !yield(root.certificate(r)) {
			return
		}
		for _, as := range []Reading{Entry, EnvFile} {
			if uses := root.file.usedAs(as); len(uses) > 0 && !yield(root.generated(r, uses)) {
				return
			}
		}
	}
}

// IsSecondReading reports whether a document is what a generator makes of a file that is read as a manifest too.
func (root *Root) IsSecondReading(d *Document) bool {
	return root.file.hasDocuments() && d.Tree != nil && (d.Tree.Format == document.Raw || d.Tree.Format == document.Env)
}

func (root *Root) manifests(r *reader, keep func(string) bool, yield func(*Document) bool) bool {
	if !keep(root.Text) {
		return true
	}
	format := document.YAML
	if extension(root.file.Name) == ".json" {
		format = document.JSON
	}
	spans, blanked := root.split()
	for _, span := range spans {
		source := span.Of(root.Text)
		if !keep(source) {
			continue
		}
		if items, itemFormat := document.SplitList(source); items != nil && blanked == nil {
			if !root.list(r, span, items, itemFormat, yield) {
				return false
			}
			continue
		}
		d := root.document(span, format, blanked)
		d.Declared, d.Values = root.isKnown(), root.file.isValues()
		d.Manifest = d.Err != nil && root.isManifest(d)
		root.walk(r.walker(d))
		if !yield(d) {
			return false
		}
	}
	return true
}

func (root *Root) document(span text.Span, format document.Format, blanked *template.Template) *Document {
	if root.file.Tree != nil && format == document.YAML && blanked == nil {
		if tree := root.file.Tree(span); tree != nil && tree.Source == span.Of(root.Text) {
			return &Document{Outer: &root.Value, Span: span, Tree: tree}
		}
	}
	return newDocument(&root.Value, span, format, blanked)
}

func (root *Root) split() ([]text.Span, *template.Template) {
	switch root.file.Part {
	case ChartRendering:
		return document.SplitRendering(root.Text), nil
	case ChartTemplate:
		return split(root.Text, document.SplitRendering)
	}
	return split(root.Text, document.Split)
}

func (root *Root) walk(w *walker) {
	patches := root.file.usedAs(Patch)
	for _, use := range patches {
		w.walkPatch(use.Object)
	}
	switch {
	case len(patches) > 0:
	case IsKustomization(path.Base(root.file.Name)):
		w.walkDocument(schema.Kustomization.Type())
	case root.file.isValues():
		w.walkDocument(schema.HelmValues.Type())
	default:
		w.walkDocument(root.asEntry)
	}
}

// list yields a large List without its items, and then the items.
func (root *Root) list(r *reader, span text.Span, items []text.Span, format document.Format, yield func(*Document) bool) bool {
	envelope := &Document{Outer: &root.Value, Span: span}
	envelope.Items = envelope.InOuter(text.Span{Start: items[0].Start, End: items[len(items)-1].End})
	envelope.Tree, envelope.Err = document.Parse(document.Envelope(envelope.Source(), items), format)
	r.walker(envelope).walkDocument(schema.Type{})
	if !yield(envelope) {
		return false
	}
	parent, index := envelope.Fields[0].Get("items"), 0
	rest := text.Span{End: items[len(items)-1].End}
	for _, item := range items {
		d := newDocument(&root.Value, item.Shift(span.Start), format, nil)
		rest.Start = item.Start
		if d.Err != nil && format == document.YAML {
			// The cut may have gone through a string. A real fault stops the parser at the same place again.
			d = newDocument(&root.Value, rest.Shift(span.Start), format, nil)
		}
		d.Manifest, d.Encrypted = true, envelope.Encrypted
		index = r.walker(d).walkItems(parent, index)
		if !yield(d) {
			return false
		}
		if d.Span.End == span.Start+rest.End {
			break
		}
	}
	return true
}

func (root *Root) certificate(r *reader) *Document {
	d := newDocument(&root.Value, text.Whole(root.Text), document.Raw, nil)
	r.walker(d).visit(&Field{Node: d.Tree.Roots[0], Type: schema.Type{Traits: schema.Traits{Holds: schema.PEMFile}}})
	return d
}

// aroundBare is what a shell or a jsonpath in quotes leaves around a value.
const aroundBare = text.Spaces + `'"` + text.BOM

// IsBare reports whether a text is nothing but base64.
func IsBare(s string) bool {
	s = strings.Trim(s, aroundBare)
	return s != "" && text.Alphanumeric(s, "+/="+text.Breaks)
}

func (root *Root) bare(r *reader) *Document {
	start := len(root.Text) - len(strings.TrimLeft(root.Text, aroundBare))
	d := newDocument(&root.Value, text.Span{Start: start, End: len(strings.TrimRight(root.Text, aroundBare))}, document.Raw, nil)
	entry := schema.Traits{Role: schema.SecretEntry, Decoder: schema.APIServer, Privacy: schema.Secret}
	r.walker(d).visit(&Field{Node: d.Tree.Roots[0], Type: schema.Type{Traits: entry}})
	return d
}

// generated reads the file as the entries of Secrets and ConfigMaps. All uses read it the same way.
func (root *Root) generated(r *reader, uses []Use) *Document {
	format := document.Raw
	if uses[0].As == EnvFile {
		format = document.Env
	}
	d := newDocument(&root.Value, text.Whole(root.Text), format, nil)
	d.Encrypted = strings.Contains(root.Text, "ENC[AES256_GCM,")
	w := r.walker(d)
	w.opaque = root.file.hasDocuments()
	for _, use := range uses {
		w.walkGenerated(use)
	}
	return d
}

package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Stream is the documents of a text, as a build reads them.
type Stream struct {
	// Roots have no aliases, and leave out the empty documents.
	Roots []*document.Node
	// Broken says that some document does not parse, or is a template. The check of its file reports that.
	Broken bool
	// Trees are by their spans in the text.
	Trees map[text.Span]*document.Document

	locate func(text.Span) (string, text.Span)
}

// ParseStream reads a text that split cuts into documents. locate carries a span of the text to the file that has it.
func ParseStream(source string, split func(string) []text.Span, locate func(text.Span) (string, text.Span)) *Stream {
	s := &Stream{Trees: map[text.Span]*document.Document{}, locate: locate}
	for _, span := range split(source) {
		doc, err := document.Parse(span.Of(source), document.YAML)
		if err != nil {
			s.Broken = true
			continue
		}
		s.Trees[span] = doc
		// Through this each node keeps its stream at hand.
		doc.Adopt(func(inner text.Span) (string, text.Span) { return s.locate(inner.Shift(span.Start)) })
		roots, ok := doc.Expanded()
		if !ok || isTemplate(doc) {
			s.Broken = true
			continue
		}
		s.Roots = append(s.Roots, slices.DeleteFunc(slices.Clone(roots), (*document.Node).IsAbsent)...)
	}
	return s
}

func isTemplate(doc *document.Document) bool {
	return strings.Contains(doc.Source, "{{") && template.IsTemplate(doc.Source)
}

// Stream parses a file, once for all builds that have its nodes at the same time.
func (r *Repository) Stream(path string) *Stream {
	slot := r.streams.Get(path, func() *repo.Weak[Stream] {
		content, err := repo.ReadPlain(r, path)
		return Parsed(r, fmt.Sprint(path, err), content, func() *repo.Weak[Stream] { return &repo.Weak[Stream]{} })
	})
	return slot.Get(func() *Stream { return r.parse(path) })
}

// maxStream keeps the trees of one file under 200 MB. The check of a larger one holds a document at a time.
const maxStream = 8 << 20

func (r *Repository) parse(path string) *Stream {
	source, err := r.Decoded(path)
	if err != nil || len(source) > maxStream {
		return &Stream{Broken: true}
	}
	return ParseStream(source, r.split, func(span text.Span) (string, text.Span) { return path, span })
}

// Embedded parses the YAML in a string. Its nodes lead to their own lines, unless a step has rewritten the string.
func Embedded(host *document.Node) *Stream {
	if host.IsRewritten() {
		return embeddedLike(host, Embedded(host.Origin.Replaces))
	}
	locate := func(text.Span) (string, text.Span) {
		at := At(host)
		return at.Path, at.Span
	}
	if origin := host.Origin; origin != nil && origin.Doc.Spells(host) {
		alignment := origin.Doc.Align(host)
		locate = func(span text.Span) (string, text.Span) { return origin.Locate(alignment.Source(span)) }
	}
	return ParseStream(host.Value, document.Split, locate)
}

// embeddedLike gives the nodes of a rewritten string the places of those that it had before, where both have the same shape.
func embeddedLike(host *document.Node, before *Stream) *Stream {
	at := At(host)
	s := ParseStream(host.Value, document.Split, func(text.Span) (string, text.Span) { return at.Path, at.Span })
	if len(s.Roots) == len(before.Roots) {
		for i, root := range s.Roots {
			s.Roots[i] = placedLike(root, before.Roots[i], host.Origin.Via)
		}
	}
	return s
}

func placedLike(n, before *document.Node, via []*document.Node) *document.Node {
	if n.Kind != before.Kind || len(n.Children) != len(before.Children) {
		return n
	}
	if n.Kind != document.Scalar {
		return before.MapChildren(func(i int, child *document.Node) *document.Node { return placedLike(n.Children[i], child, via) })
	}
	if n.Value == before.Value {
		return before
	}
	return before.Rewritten(n.Value, n.Type, via...)
}

// Objects are those of the documents, with the items of each List in its place. others are the documents that are no objects.
func (s *Stream) Objects() (objects []*Object, others []*document.Node) {
	for roots := slices.Clone(s.Roots); len(roots) > 0; roots = roots[1:] {
		root := roots[0]
		kind, items := root.Get("kind").Text(), root.Get("items")
		switch {
		case strings.HasSuffix(kind, "List") && items != nil:
			roots = append(roots, items.Items()...)
		case kind != "":
			objects = append(objects, NewObject(root))
		case root.Kind != document.Mapping || len(root.Children) > 0:
			others = append(others, root)
		}
	}
	return objects, others
}

// ReadStep takes the objects of some files as they are. entry is what names the files.
func (r *Repository) ReadStep(entry Place, paths ...string) Step {
	return readStreams(entry, r.Stream, paths...)
}

func readStreams(entry Place, streamOf func(path string) *Stream, paths ...string) Step {
	return func(b *Build) {
		for _, path := range paths {
			b.Add(Input{Path: path, Entry: entry})
		}
		b.Then(func(out *Output) {
			for _, path := range paths {
				stream := streamOf(path)
				objects, _ := stream.Objects()
				out.Objects, out.Partial = append(out.Objects, objects...), out.Partial || stream.Broken
			}
		})
	}
}

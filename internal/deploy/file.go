package deploy

import (
	"path"
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// File is all that the builds say of one file. Rules read it, and so need to know no deployer's layout.
type File struct {
	Path   string
	Inputs []*Input
	// Builds are those that the file has a part in. A chart's own files are left to the check of that chart.
	Builds []*Build

	repository *Repository
	stream     func() *Stream
	deliveries func() map[partKey][]Delivery
}

// File makes a file that no build takes objects from a unit of its own.
func (r *Repository) File(path string) *File {
	f := &File{Path: path, Inputs: r.inputs[path], repository: r}
	f.stream = func() *Stream { return r.Stream(path) }
	for _, b := range r.readers[path] {
		if b.Release == nil || b.Release.Installed {
			f.Builds = append(f.Builds, b)
		}
	}
	if !slices.ContainsFunc(f.Inputs, func(in *Input) bool { return in.Build.Release == nil || in.Part != 0 }) {
		// Nothing else needs its trees, so they go with the file.
		f.stream = sync.OnceValue(func() *Stream { return r.parse(path) })
		f.Builds = append(f.Builds, r.build(Unit{Steps: []Step{readStreams(Place{}, func(string) *Stream { return f.stream() }, path)}, Assumed: true}))
	}
	f.deliveries = sync.OnceValue(f.indexDeliveries)
	return f
}

// Tree is a document of the file, as the builds have parsed it. It is nil for a chart's file, which they do not parse.
func (f *File) Tree(span text.Span) *document.Document {
	if slices.ContainsFunc(f.Inputs, func(in *Input) bool { return (in.Part != 0 && in.Part != value.ChartRendering) || in.IsGenerated() }) {
		return nil
	}
	return f.stream().Trees[span]
}

// IsDeployed reports whether any deployer reads the file.
func (f *File) IsDeployed() bool {
	return slices.ContainsFunc(f.Inputs, func(in *Input) bool { return in.Build.Name != "" })
}

// Kustomized reports whether kustomize reads the file's objects and writes them anew, and what leads it there.
func (f *File) Kustomized() (via []Place, is bool) {
	for _, in := range f.Inputs {
		if in.Build.Kustomized && !in.IsGenerated() && !value.IsKustomization(path.Base(in.Path)) {
			via, is = append(via, in.Via()...), true
		}
	}
	return via, is
}

// Delivery is an object of a build.
type Delivery struct {
	Build  *Build
	Object *Object
	// Dropped says that a patch deletes it, or that it is only for kustomize itself.
	Dropped bool
}

// Via lists the documents that went into the object, the last first, and then what leads the build to each.
func (d Delivery) Via() []Place {
	var documents, entries []Place
	for _, part := range slices.Backward(d.Object.Parts) {
		at := At(part.Root)
		documents, entries = append(documents, at), slices.Concat(entries, []Place{At(part.Entry)}, d.Build.Via(at.Path))
	}
	return append(documents, entries...)
}

// placedPart is a delivery, with the place of one of its parts in a file.
type placedPart struct {
	Delivery
	partKey
}

// partKey finds a part in its file, which may be read both as YAML and as a generator's source.
type partKey struct {
	offset   int
	isSource bool
}

func isSource(doc *document.Document) bool {
	return doc.Format == document.Raw || doc.Format == document.Env
}

func (b *Build) indexParts() map[string][]placedPart {
	byFile := map[string][]placedPart{}
	out := b.Output()
	for i, o := range slices.Concat(out.Objects, out.Dropped) {
		for _, part := range o.Parts {
			if at := At(part.Root); at.Path != "" {
				key := partKey{at.Span.Start, isSource(part.Root.Origin.Doc)}
				byFile[at.Path] = append(byFile[at.Path], placedPart{Delivery{b, o, i >= len(out.Objects)}, key})
			}
		}
	}
	return byFile
}

func (f *File) indexDeliveries() map[partKey][]Delivery {
	byOffset := map[partKey][]Delivery{}
	for _, b := range f.Builds {
		if b.Release != nil {
			continue
		}
		for _, part := range Derived(b, (*Build).indexParts)[f.Path] {
			if known := byOffset[part.partKey]; len(known) == 0 || known[len(known)-1] != part.Delivery {
				byOffset[part.partKey] = append(known, part.Delivery)
			}
		}
	}
	return byOffset
}

// Offset is where the file has a node of a field's document.
func Offset(f *value.Field, n *document.Node) int {
	span, _ := f.Doc.Outer.Locate(f.Doc.InOuter(text.Span{Start: n.Span.Start, End: n.Span.Start + 1}))
	return span.Start
}

// Deliveries are the objects that a field goes into as a whole: as a manifest, a generator or a patch.
func (f *File) Deliveries(part *value.Field) []Delivery {
	mayBePart := part.Parent == nil || part.IsObject() || part.Type.Role == schema.Generator
	if !mayBePart || (part.Doc.Layer != "" && !part.Doc.IsPatch()) {
		return nil
	}
	return f.deliveries()[partKey{Offset(part, part.Node), isSource(part.Doc.Tree)}]
}

// Landing is a place that a scalar has in a built object.
type Landing struct {
	Delivery
	// Path leads from the object's root to the scalar.
	Path []*document.Node
}

// Node is the scalar as it is built.
func (l Landing) Node() *document.Node { return l.Path[len(l.Path)-1] }

// Landings finds a scalar in what is built. isBuilt is false where no build has made anything of its document.
func (f *File) Landings(field *value.Field) (landings []Landing, isBuilt bool) {
	var deliveries []Delivery
	for above := field; above != nil && above.Doc != nil && deliveries == nil; above = above.Parent {
		deliveries = f.Deliveries(above)
	}
	if deliveries == nil {
		return nil, false
	}
	offset := Offset(field, field.Node)
	var search func(Delivery, []*document.Node)
	search = func(d Delivery, path []*document.Node) {
		n := path[len(path)-1]
		if f.Has(n, field.Node, offset) {
			landings = append(landings, Landing{d, slices.Clone(path)})
		}
		for i, child := range n.Children {
			if isKey := n.Kind == document.Mapping && i%2 == 0; !isKey {
				search(d, append(path, child))
			}
		}
	}
	for _, d := range deliveries {
		if !d.Dropped {
			search(d, append(make([]*document.Node, 0, usualDepth), d.Object.Root))
		}
	}
	return landings, true
}

const usualDepth = 16

// Has reports whether a built node is made of one of the file, which stands at an offset.
func (f *File) Has(built, source *document.Node, offset int) bool {
	if built.Span != source.Span || built.Kind != source.Kind {
		return false
	}
	at := At(built)
	return at.Path == f.Path && at.Span.Start == offset
}

// IsImmutable reports whether some build puts a scalar in an immutable Secret or ConfigMap, under a name that stays when its entries change.
func (f *File) IsImmutable(field *value.Field) bool {
	landings, _ := f.Landings(field)
	return slices.ContainsFunc(landings, func(l Landing) bool {
		root := l.Object.Root
		return root.Get("immutable").IsTrue() && l.Object.Unhashed == "" && l.Path[1] != root.Get("metadata")
	})
}

// In is the file as only some builds have it.
func (f *File) In(builds []*Build) *File {
	narrowed := *f
	narrowed.Builds = builds
	narrowed.deliveries = sync.OnceValue(narrowed.indexDeliveries)
	return &narrowed
}

package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Output is what the steps of a build have made.
type Output struct {
	Objects []*Object
	// Dropped are those that a patch deletes, or that are only for the deployer itself.
	Dropped []*Object
	// Faults fail the deployer's own build.
	Faults []Fault
	// Ignored are the fields that the deployer drops before it builds, and that were meant to do something.
	Ignored []Fault
	Gaps    []Gap
	// Selectors are the entries that pick objects to change.
	Selectors []Selector
	// Unapplied leads from the start of a document to a failure that hides what the build makes of it.
	Unapplied map[Place]Place
	// Partial says that there may be other objects, and Opaque that a plugin may have changed any field.
	Partial, Opaque bool
	// Basis is what the objects were made of. That stays at hand for other builds while this one is in memory.
	Basis *Output
	// Variables are nil unless they are substituted in the objects.
	Variables *Variables
	// Ciphertext are the objects that SOPS has encrypted and that the deployer applies as they are.
	Ciphertext []*Object
}

// Fault is what fails a deployer's own build. Its words quote no value that may be secret.
type Fault struct {
	At  Place
	Via []Place
	// Problem says what is wrong, as a sentence with no capital or full stop. Remedy is an imperative.
	Problem, Remedy string
	// Typo is the part of the text at its place that is wrong, if that is known. It is not printed.
	Typo string
	// Excuse says why the deployer may not fail after all. The fault is then a gap.
	Excuse string
	// IfDeployed says that it counts only in a unit that some deployer is known to build.
	IfDeployed bool
	// IsFallback says that a rule on fields may report the same line, and then says more.
	IsFallback bool
}

// Selector is an entry that picks the objects to change, such as a patch's target.
type Selector struct {
	At Place
	// What names the entry in a message, and Nearest is what it may have been meant to pick.
	What, Nearest string
	// IsUsed says that it picks something, or may pick what a gap hides.
	IsUsed bool
	// IsOffer says that it is for whichever objects have some label, and Fails that the deployer refuses it if it is not used.
	IsOffer, Fails bool
}

// Fail adds a fault. What a failed step would have made is not known.
func (out *Output) Fail(fault Fault) {
	if fault.Excuse != "" {
		out.Skip(Gap{Path: fault.At.Path, Reason: fault.Excuse})
		return
	}
	out.Faults, out.Partial = append(out.Faults, fault), true
}

// Skip adds a gap that may hide objects.
func (out *Output) Skip(gap Gap) {
	out.Gaps, out.Partial = append(out.Gaps, gap), true
}

// Include adds all of another output.
func (out *Output) Include(other *Output) {
	out.Objects = append(out.Objects, other.Objects...)
	out.Dropped = append(out.Dropped, other.Dropped...)
	out.Faults = append(out.Faults, other.Faults...)
	out.Ignored = append(out.Ignored, other.Ignored...)
	out.Gaps = append(out.Gaps, other.Gaps...)
	out.Selectors = append(out.Selectors, other.Selectors...)
	for start, failure := range other.Unapplied {
		out.leave(start, failure)
	}
	out.Partial, out.Opaque = out.Partial || other.Partial, out.Opaque || other.Opaque
}

// Object is one that is built. Builds share it, so it is copied before a change. Its tree has no aliases.
type Object struct {
	Root *document.Node
	// Parts are the documents that went into it: the manifest or the generator, and then each patch.
	Parts []Part
	// Unhashed is its name without the suffix that kustomize makes of its content, if it has one.
	Unhashed string
	// Generated says that a generator has made it, and Open that it may have more keys than are known.
	Generated, Open bool
}

// Part is a document that went into an object.
type Part struct {
	// Root is nil for a step that changes values in place, as substitution does.
	Root *document.Node
	// Entry is what lists a patch, or asks for that step.
	Entry *document.Node
}

// IsReplacement reports whether the part is a target of one of kustomize's replacements.
func (p Part) IsReplacement() bool { return p.Entry.Get("select") != nil }

// NewObject is the object that one document spells.
func NewObject(root *document.Node) *Object { return &Object{Root: root, Parts: []Part{{Root: root}}} }

// With is the object with another tree, and perhaps more parts.
func (o *Object) With(root *document.Node, parts ...Part) *Object {
	if root == o.Root && parts == nil {
		return o
	}
	changed := *o
	changed.Root, changed.Parts = root, append(slices.Clip(o.Parts), parts...)
	return &changed
}

// APIVersion is GROUP/VERSION, or v1.
func (o *Object) APIVersion() string { return o.Root.Get("apiVersion").Text() }

// Group is empty for the core's.
func (o *Object) Group() string {
	group, _, isGrouped := strings.Cut(o.APIVersion(), "/")
	if !isGrouped {
		return ""
	}
	return group
}

// Kind is that of the object.
func (o *Object) Kind() string { return o.Root.Get("kind").Text() }

// Name is the one that it is applied with.
func (o *Object) Name() string { return o.Root.At("metadata", "name").Text() }

// Namespace is empty if the deployer decides.
func (o *Object) Namespace() string { return o.Root.At("metadata", "namespace").Text() }

// Is reports whether the object is of a kind.
func (o *Object) Is(group, kind string) bool { return o.Kind() == kind && o.Group() == group }

// String names the object as its source does.
func (o *Object) String() string {
	return o.Kind() + "/" + cmp.Or(Spelt(o.Root.At("metadata", "name")), "?")
}

// Place is that of the object's name.
func (o *Object) Place() Place {
	return At(cmp.Or(o.Parts[0].Root.At("metadata", "name"), o.Parts[0].Root))
}

// At is where a file has a node. That of a collection is its first character.
func At(n *document.Node) Place {
	if n == nil || n.Origin == nil {
		return Place{}
	}
	span := n.Span
	span.End = max(span.End, span.Start+1)
	path, span := n.Origin.Locate(span)
	return Place{path, span}
}

// History lists the places that had a part in a node's value, the latest first.
func History(n *document.Node) (places []Place) {
	for n != nil && n.Origin != nil {
		places = append(places, At(n))
		for _, via := range n.Origin.Via {
			places = append(places, At(via))
		}
		n = n.Origin.Replaces
	}
	return places
}

// Spelt is a name as its file has it, before any affix, hash or variable.
func Spelt(n *document.Node) string {
	for n != nil && n.IsRewritten() {
		n = n.Origin.Replaces
	}
	return n.Text()
}

// Files lists those that have a part in the object.
func (o *Object) Files() (files []string) {
	for _, part := range o.Parts {
		files = append(files, At(cmp.Or(part.Root, part.Entry)).Path)
	}
	return files
}

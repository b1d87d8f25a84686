package value

import (
	"cmp"
	"errors"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Change is a new text for a value. Rewrite gives it an Edit or a Refusal, or neither if it has to wait
// for another change, to the same value or to one around it.
type Change struct {
	Value *Value
	Text  string
	// Spelling gives a scalar another type.
	Spelling document.Spelling
	// Move is set in place of Text, for a change to the layout of a document in the value.
	Move *Move

	// Edit is to the file. Changes under the same base64 share one.
	Edit    *text.Edit
	Refusal error
}

var (
	errTemplate  = errors.New("templates are not rewritten")
	errEncrypted = errors.New("an edit would break the SOPS MAC; use sops edit")
	errSigned    = errors.New("an edit would break the signature in this JSON")
	errShared    = errors.New("another field shares this value and would change too")
)

// Rewrite carries changes to the values in a document of the file outward. Each document on the way is read
// again with all its edits made: the targets hold their new texts, and all else is as it was.
func (d *Document) Rewrite(changes []*Change) {
	r := rewriter{own: map[*Value]*Change{}, changed: map[*Document][]*Value{}, moves: map[*Document][]*Change{}, reached: map[*Value]bool{}}
	for _, change := range changes {
		r.add(change)
	}
	for _, c := range r.inDocument(d) {
		edit := c.Narrow(d.Outer.Text)
		for _, change := range c.changes {
			change.Edit = &edit
		}
	}
}

type rewriter struct {
	own     map[*Value]*Change
	changed map[*Document][]*Value // the scalars with a change in them
	moves   map[*Document][]*Change
	reached map[*Value]bool
}

func (r *rewriter) add(change *Change) {
	if change.Move != nil {
		r.moves[change.Move.Doc] = append(r.moves[change.Move.Doc], change)
	} else {
		r.own[change.Value] = cmp.Or(r.own[change.Value], change)
	}
	for v := change.Value; v.Outer != nil && !r.reached[v]; v = v.Outer {
		r.reached[v] = true
		if v.IsScalar() {
			r.changed[v.Doc] = append(r.changed[v.Doc], v)
		}
	}
}

// carried is an edit on its way out, with the changes that it makes.
type carried struct {
	text.Edit
	changes []*Change
}

// proposal is a value's new text, and the edits to the outer text that give it.
type proposal struct {
	node  *document.Node
	to    document.Intent
	edits []carried
}

func editsOf(all []carried) []text.Edit {
	edits := make([]text.Edit, len(all))
	for i, c := range all {
		edits[i] = c.Edit
	}
	return edits
}

func changesOf(all []carried) []*Change {
	var changes []*Change
	for _, c := range all {
		changes = append(changes, c.changes...)
	}
	return changes
}

func refuse(changes []*Change, reason error) {
	for _, change := range changes {
		change.Refusal = reason
	}
}

// propose carries the changes in a value through its link. It has no edits if none of them can be made.
func (r *rewriter) propose(v *Value) proposal {
	if change := r.own[v]; change != nil {
		return rewriteWhole(v, document.Intent{Value: change.Text, Spelling: change.Spelling, IsKey: v.Node == v.Key}, []*Change{change})
	}
	var inner []carried
	if r.reached[v.Inner] {
		inner = r.propose(v.Inner).edits
	}
	for _, d := range v.Documents {
		inner = append(inner, r.inDocument(d)...)
	}
	p := proposal{node: v.Node, to: document.Intent{Value: text.Apply(v.Text, editsOf(inner))}}
	for _, c := range inner {
		edit, ok := v.Link.Splice(c.Edit)
		if !ok {
			return rewriteWhole(v, p.to, changesOf(inner))
		}
		p.edits = append(p.edits, carried{edit, c.changes})
	}
	return p
}

func rewriteWhole(v *Value, to document.Intent, changes []*Change) proposal {
	edit, err := editFor(v, to)
	if err != nil {
		refuse(changes, err)
		return proposal{node: v.Node, to: document.Intent{Value: v.Text}}
	}
	return proposal{v.Node, to, []carried{{edit, changes}}}
}

func editFor(v *Value, to document.Intent) (text.Edit, error) {
	if to.Spelling == document.AsBefore {
		return v.Link.Rewrite(to.Value)
	}
	edit := document.Respell(v.Node, to)
	return text.Edit{Span: v.Doc.InOuter(edit.Span), Text: edit.Text}, nil
}

// inDocument gives the verified edits for the changes in a document, in order.
func (r *rewriter) inDocument(d *Document) []carried {
	scalars := r.changed[d]
	slices.SortStableFunc(scalars, func(a, b *Value) int { return cmp.Compare(a.Node.Span.Start, b.Node.Span.Start) })
	var proposals []proposal
	for _, v := range slices.CompactFunc(scalars, func(a, b *Value) bool { return a.Node == b.Node }) {
		if p := r.agreed(d.Uses(v.Node)); len(p.edits) > 0 {
			proposals = append(proposals, p)
		}
	}
	// The lines that move may hold a scalar that changes, so moves wait for a round with no other edit.
	if len(proposals) == 0 {
		return d.move(r.moves[d])
	}
	if err := d.lock(); err != nil {
		refuse(changesOf(flatten(proposals)), err)
		return nil
	}
	v := verifier{doc: d, tries: maxTries}
	v.accept(proposals)
	return flatten(v.accepted)
}

// agreed is the proposal for a scalar, if all its uses want the same text: an edit to an anchor changes each alias.
func (r *rewriter) agreed(uses []*Field) proposal {
	first := r.propose(uses[0].Value)
	changes, same := changesOf(first.edits), true
	for _, use := range uses[1:] {
		other := r.propose(use.Value)
		changes = append(changes, changesOf(other.edits)...)
		same = same && other.to == first.to
	}
	switch {
	case len(uses) == 1 || len(changes) == 0:
		return first
	case !same:
		refuse(changes, errShared)
		return proposal{}
	}
	return rewriteWhole(uses[0].Value, first.to, changes)
}

func (d *Document) lock() error {
	switch {
	case d.Template != nil:
		return errTemplate
	case d.Encrypted:
		return errEncrypted
	case d.Tree.Format == document.JSON && slices.ContainsFunc(d.Tree.Roots, isSigned):
		return errSigned
	}
	return d.Tree.Verifiable()
}

func isSigned(root *document.Node) bool {
	return root.Get("kind") == nil && cmp.Or(root.Get("signatures"), root.Get("signature")) != nil
}

func flatten(proposals []proposal) []carried {
	var all []carried
	for _, p := range proposals {
		all = append(all, p.edits...)
	}
	return all
}

// maxTries bounds the search for the edits that fail among many, each step of which reads the whole document.
const maxTries = 32

// verifier finds the proposals that a document can take together.
type verifier struct {
	doc      *Document
	accepted []proposal
	tries    int
}

func (v *verifier) accept(proposals []proposal) {
	all := slices.Concat(v.accepted, proposals)
	edits := editsOf(flatten(all))
	intended := map[*document.Node]document.Intent{}
	for i := range edits {
		edits[i].Span = edits[i].Shift(-v.doc.Span.Start)
	}
	for _, p := range all {
		intended[p.node] = p.to
	}
	err := v.doc.Tree.Verify(text.Apply(v.doc.Tree.Source, edits), intended)
	v.tries--
	switch half := len(proposals) / 2; {
	case err == nil:
		v.accepted = all
	case half == 0 || v.tries < 0:
		refuse(changesOf(flatten(proposals)), err)
	default:
		v.accept(proposals[:half])
		v.accept(proposals[half:])
	}
}

package value

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Move takes some entries of a document to another of its mappings.
type Move struct {
	Doc *Document
	document.Move
}

// move gives the verified edits for some moves, in order. One that touches the lines of another has to wait.
func (d *Document) move(changes []*Change) []carried {
	if len(changes) == 0 {
		return nil
	}
	if err := d.lock(); err != nil {
		refuse(changes, err)
		return nil
	}
	var all []carried
	var moves []document.Move
	for _, change := range changes {
		edit, err := d.Tree.Move(change.Move.Move)
		touches := func(other carried) bool { return other.Start <= edit.End && edit.Start <= other.End }
		if err != nil {
			change.Refusal = err
		} else if !slices.ContainsFunc(all, touches) {
			all, moves = append(all, carried{edit, []*Change{change}}), append(moves, change.Move.Move)
		}
	}
	if len(all) == 0 {
		return nil
	}
	first := all[0].changes
	slices.SortFunc(all, func(a, b carried) int { return a.Start - b.Start })
	switch err := d.Tree.VerifyMoves(text.Apply(d.Tree.Source, editsOf(all)), moves); {
	case err != nil && len(all) > 1:
		return d.move(first)
	case err != nil:
		refuse(first, err)
		return nil
	}
	for i := range all {
		all[i].Span = d.InOuter(all[i].Span)
	}
	return all
}

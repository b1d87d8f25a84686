package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var errMendedOnce = errors.New("it was already fixed once, and the rest may be intended; add an ignore comment to keep it")

// maxMoves bounds the work on one document, which may have to be read again for each move.
const maxMoves = 32

var errManyMoves = errors.New("the document has many keys to move; --fix gets to this one after the others")

// ErrImmutable is why an entry of an immutable object is not fixed.
var ErrImmutable = errors.New("the object is immutable, so the next apply would fail; give it a new name too")

// changesStoredBytes is false where only the spelling changes, or the API server refuses the object today.
func (c *cause) changesStoredBytes() bool {
	isEncoding := c.In.Decoder == schema.APIServer && (c.Case.Severity == rules.Error || c.Case.Fix == rules.Safe)
	isRefusedType := c.In.IsScalar() && (c.In.Node.Type != document.String || (c.Spelling == document.Quoted && c.Case.Severity == rules.Error))
	return !isEncoding && !isRefusedType && (c.Repaired != c.In.Text || c.Spelling != document.AsBefore)
}

// isImmutable asks the field's own object, and the builds that have it.
func (p *pass) isImmutable(f *value.Field) bool {
	return f.IsImmutable() || p.options.Deployed.IsImmutable(anchorOf(f))
}

// repair gives each cause its verified edit or the reason that it has none, and notes the edits that the run asks for.
// It returns the causes less those that the proof of a fix has shown to be meant.
func (p *pass) repair(d *value.Document, causes []*cause, judge *redact.Judge) []*cause {
	fixable := slices.DeleteFunc(slices.Clone(causes), func(c *cause) bool { return c.Case.Fix == rules.NoFix })
	moves := 0
	for _, c := range fixable {
		c.refusal = cmp.Or(p.options.Lock, c.Refusal)
		if c.Move != nil {
			moves++
		}
		if c.Move != nil && moves > maxMoves {
			c.refusal = cmp.Or(c.refusal, errManyMoves)
		}
		if c.Case.Once && p.options.Repair.hasMended(keyOf(c.Finding, judge)) {
			c.refusal = errMendedOnce
		}
		if c.changesStoredBytes() && p.isImmutable(c.Field) {
			c.refusal = ErrImmutable
		}
	}
	fixable = slices.DeleteFunc(fixable, func(c *cause) bool { return c.refusal != nil })
	batches := 0
	for pending := slices.Clone(fixable); len(pending) > 0; batches++ {
		rewrite(d, nextBatch(pending))
		pending = slices.DeleteFunc(pending, func(c *cause) bool { return c.edit != nil || c.refusal != nil })
	}
	for _, c := range fixable {
		p.prove(c)
	}
	causes = slices.DeleteFunc(causes, func(c *cause) bool { return errors.Is(c.refusal, ErrMeant) })
	chosen := slices.DeleteFunc(slices.Clone(fixable), func(c *cause) bool { return c.edit == nil || !p.options.Fix.Makes(c.Case.Fix, c.severity) })
	// Two readings of the same bytes take turns, a round each.
	if len(chosen) == 0 || d.Span.Overlaps(p.edited) {
		return causes
	}
	if batches > 1 || len(chosen) < len(fixable) {
		rewrite(d, chosen) // they have yet to be verified as this very set
	}
	p.take(chosen, judge)
	p.edited.End = d.Span.End
	return causes
}

// take adds the edits of the causes to those of the round.
func (p *pass) take(causes []*cause, judge *redact.Judge) {
	var edits []text.Edit
	for _, c := range causes {
		if c.edit == nil {
			continue
		}
		edits = append(edits, *c.edit)
		p.Fixed++
		if c.Case.Once {
			p.mended = append(p.mended, keyOf(c.Finding, judge))
		}
	}
	slices.SortFunc(edits, func(a, b text.Edit) int { return cmp.Compare(a.Start, b.Start) })
	p.Edits = append(p.Edits, slices.CompactFunc(edits, func(a, b text.Edit) bool { return a.Span == b.Span })...)
}

// maxAlone is how many findings in one scalar are each verified by themselves. An edit under base64 is as long
// as the scalar, so any more go together case by case, and share an edit where they cannot have one each.
const maxAlone = 8

// nextBatch picks the causes to verify together: for each scalar of the file, the first.
func nextBatch(pending []*cause) []*cause {
	count, first := map[*document.Node]int{}, map[*document.Node]*cause{}
	for _, c := range pending {
		scalar := c.Field.Host().Node
		count[scalar]++
		first[scalar] = cmp.Or(first[scalar], c)
	}
	return slices.DeleteFunc(slices.Clone(pending), func(c *cause) bool {
		scalar := c.Field.Host().Node
		return c != first[scalar] && (count[scalar] <= maxAlone || c.Case != first[scalar].Case)
	})
}

// rewrite gives the causes edits that can be made together. One that has to wait for another gets nothing.
func rewrite(d *value.Document, causes []*cause) {
	var changes []*value.Change
	own := make([]*value.Change, len(causes))
	for i, c := range causes {
		own[i] = &value.Change{Value: c.In, Text: c.Repaired, Spelling: c.Spelling, Move: c.Move}
		changes = append(changes, own[i])
		for _, echo := range c.echoes {
			if echo.Case.Fix != rules.NoFix && echo.Move == nil {
				changes = append(changes, &value.Change{Value: echo.In, Text: echo.Repaired, Spelling: echo.Spelling})
			}
		}
	}
	d.Rewrite(changes)
	for i, c := range causes {
		c.edit, c.refusal = own[i].Edit, own[i].Refusal
	}
}

package engine

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// takeWhole gives the findings whose place is a field of a document. others are those of the rules on fields.
func (p *pass) takeWhole(top *value.Document, others []rules.Finding, judge *redact.Judge) (found []rules.Finding) {
	isHere := func(w rules.Built) bool { return w.At.Span.Start >= top.Span.Start && w.At.Span.Start < top.Span.End }
	if !slices.ContainsFunc(p.whole, isHere) {
		return nil
	}
	type spot struct {
		field *value.Field
		isKey bool
	}
	byOffset := map[int]spot{}
	for d := range top.All() {
		for _, f := range d.Fields {
			if f.Node == nil || (d.Layer != "" && d.Layer != value.YAML) {
				continue
			}
			byOffset[deploy.Offset(f, f.Node)] = spot{f, f.Value == nil}
			if f.Key != nil {
				byOffset[deploy.Offset(f, f.Key)] = spot{f, true}
			}
		}
	}
	p.whole = slices.DeleteFunc(p.whole, func(w rules.Built) bool {
		at, isField := byOffset[w.At.Span.Start]
		if !isField {
			return false
		}
		f, d := at.field, at.field.Doc
		if w.IsFallback && slices.ContainsFunc(others, func(other rules.Finding) bool { return other.Field == f && other.Case.Severity > rules.Note }) {
			return true
		}
		next := rules.Finding{Rule: w.Rule, Case: w.Case, Via: w.Via, Basis: w.Basis, Units: w.Units, Field: f, In: f.Value, Layers: d.Layers()}
		next.Words = wordsOf(w, f.Value != nil && judge.Shows(f.Value))
		if at.isKey {
			next.In, next.At = d.Outer, d.InOuter(cmp.Or(f.Key, f.Node).Span)
		}
		found = append(found, next)
		return true
	})
	return found
}

func wordsOf(w rules.Built, showsValue bool) rules.Words {
	words := rules.Words{"unit": cmp.Or(rules.NameUnits(w.Units), "the file")}
	maps.Copy(words, w.Words)
	if !showsValue {
		maps.Copy(words, w.Discreet)
	}
	return words
}

// unplaced are the diagnostics of those whose place is no field, as in a template.
func (p *pass) unplaced() (all []Diagnostic) {
	for _, w := range p.whole {
		if w.At.Span.End > len(p.file.Text) {
			continue
		}
		words := wordsOf(w, false)
		d := Diagnostic{Case: w.Case, Via: w.Via, Headline: words.Fill(w.Case.Headline), Consequence: words.Fill(w.Case.Consequence), Remedy: words.Fill(w.Case.Remedy)}
		d.Span, d.Identity = w.At.Span, Identity{Key{Rule: w.Rule.Name}, w.Case.Severity, sha256.Sum256([]byte(d.Headline))}
		all = append(all, d)
	}
	return all
}

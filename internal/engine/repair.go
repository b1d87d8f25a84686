package engine

import (
	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// repair plans one round of fixes for a document, and marks the issues whose fix cannot be made.
func (p *pass) repair(r *reading, scalars []*scalar) {
	if reason := p.lockOn(r); reason != "" {
		for _, s := range scalars {
			s.refuse(reason)
		}
		return
	}
	var edits []text.Edit
	var repaired []*scalar
	intended, fixed := map[*document.Node]string{}, 0
	for _, s := range scalars {
		// A finding claims a fix only if that fix could be written, whether or not it is asked for.
		if _, _, _, reason := s.plan(r.doc, func(*issue) bool { return true }); reason != "" {
			s.refuse(reason)
			continue
		}
		edit, value, count, reason := s.plan(r.doc, func(i *issue) bool { return p.options.Fix.Makes(i.Fix, i.Severity) })
		if reason != "" {
			s.refuse(reason)
		} else if count > 0 {
			edits, repaired = append(edits, edit), append(repaired, s)
			intended[s.node], fixed = value, fixed+count
		}
	}
	if len(edits) == 0 {
		return
	}
	if err := r.doc.Verify(text.Apply(r.doc.Source, edits), intended); err != nil {
		for _, s := range repaired {
			s.refuse(err.Error())
		}
		return
	}
	for _, edit := range edits {
		p.edits = append(p.edits, text.Edit{Span: edit.Shift(r.Start), Text: edit.Text})
	}
	p.fixed += fixed
}

func (p *pass) lockOn(r *reading) string {
	switch {
	case r.template != nil:
		return "templates are not rewritten"
	case r.Encrypted:
		return "an edit would break the SOPS MAC; use sops edit"
	}
	return p.locked
}

func (s *scalar) refuse(reason string) {
	for _, u := range s.uses {
		for _, found := range u.issues {
			if found.Fix != rules.NoFix {
				found.unfixable = reason
			}
		}
	}
}

// plan works out the edit for the chosen fixes, the scalar's new value, and how many findings that mends.
// Every use has to want the same value: an edit to an anchor also changes each alias.
func (s *scalar) plan(doc *document.Document, chosen func(*issue) bool) (edit text.Edit, value string, count int, refusal string) {
	for i, u := range s.uses {
		changes := map[*layer.Value]string{}
		for _, found := range u.issues {
			if _, taken := changes[found.value]; !taken && found.Fix != rules.NoFix && chosen(found) {
				changes[found.value] = found.Repaired
			}
		}
		wanted, made := s.node.Value, []*layer.Value(nil)
		if len(changes) > 0 {
			if wanted, made = u.value.Rewrap(changes); len(made) == 0 {
				return edit, "", 0, "the repaired value cannot be written in JSON"
			}
		}
		if i > 0 && wanted != value {
			return edit, "", 0, "another field shares this value and would change too"
		}
		value, count = wanted, max(count, len(made))
	}
	if count == 0 {
		return edit, value, 0, ""
	}
	edit, ok := doc.Rewrite(s.node, value)
	if !ok || edit.Text == edit.Of(doc.Source) {
		return edit, "", 0, "the repaired value cannot be written in this place"
	}
	return edit, value, count, ""
}

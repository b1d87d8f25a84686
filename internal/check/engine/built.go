package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// The rules run on a document as it is written, which is where fixes and masks come from,
// and again on each object that a build makes of it and of others. This file brings the two together.

var (
	errOnlyBuilt  = errors.New("the problem appears only in the build output")
	errSoundBuilt = errors.New("the same value works in another build")
)

// builtVerdicts are what the built objects say of the fields of one document.
type builtVerdicts struct {
	// seen counts the objects that have a field as it is written, and faulty those of them that have a finding there.
	seen   map[*value.Field]int
	faulty map[fault]int
	// untouched has the parts that some unit deploys as they are.
	untouched map[*value.Field]bool
	found     []rules.Finding
	// isAwaited says that the document as it is written has findings, without which nothing asks what was seen.
	isAwaited bool
}

type fault struct {
	field *value.Field
	c     *rules.Case
}

// asBuilt drops the findings that no unit deploys, and adds those that only a built object has.
func (p *pass) asBuilt(found []rules.Finding, top *value.Document) []rules.Finding {
	if !p.options.Deployed.IsDeployed() || top.Template != nil {
		return found
	}
	v := &builtVerdicts{seen: map[*value.Field]int{}, faulty: map[fault]int{}, untouched: map[*value.Field]bool{}, isAwaited: len(found) > 0}
	for d := range top.All() {
		if d.Layer == "" || d.IsPatch() {
			p.judgeParts(d, v)
		}
	}
	var kept []rules.Finding
	for _, f := range found {
		if p.isDeployed(&f, v) {
			kept = append(kept, f)
		}
	}
	type site struct {
		rule  *rules.Rule
		field *value.Field
	}
	written := map[site]bool{}
	for _, f := range kept {
		written[site{f.Rule, anchorOf(f.Field)}] = true
	}
	for _, f := range v.found {
		if !written[site{f.Rule, f.Field}] {
			kept = append(kept, f)
		}
	}
	return kept
}

// anchorOf is the field that a build takes a field from: itself in a manifest or a patch, or else the string that has it.
func anchorOf(f *value.Field) *value.Field {
	for f.Doc != nil && f.Doc.Layer != "" && !f.Doc.IsPatch() {
		f = f.Doc.Outer.Field
	}
	return f
}

// isDeployed reports whether some unit deploys a fault. It takes the fix away where another needs the value as it is.
func (p *pass) isDeployed(f *rules.Finding, v *builtVerdicts) bool {
	anchor := anchorOf(f.Field)
	if anchor.Doc == nil || f.Rule.AsWritten {
		return true
	}
	if anchor.Value != nil {
		if landings, isBuilt := p.options.Deployed.Landings(anchor); isBuilt && landings == nil {
			return false
		}
	}
	seen, faulty := v.seen[anchor], v.faulty[fault{anchor, f.Case}]
	if faulty >= seen || f.Case.AsWritten {
		return true
	}
	f.Refusal = errSoundBuilt
	for above := anchor; above != nil && faulty == 0; above = above.Parent {
		if v.untouched[above] {
			return true
		}
	}
	return faulty > 0
}

// judgeParts checks each distinct object that a part of the document goes into with others.
func (p *pass) judgeParts(d *value.Document, v *builtVerdicts) {
	var sources *sourceFields
	for _, part := range d.Fields {
		var changed []deploy.Delivery
		for _, delivery := range p.options.Deployed.Deliveries(part) {
			switch {
			case delivery.Dropped:
			case len(delivery.Object.Parts) == 1 || (delivery.Object.Generated && !d.IsPatch()):
				v.untouched[part] = true
			default:
				changed = append(changed, delivery)
			}
		}
		if changed != nil && sources == nil {
			sources = indexSources(d, p.options.Deployed)
		}
		for _, alike := range byVersion(changed) {
			d.LendAsBuilt(alike[0].Object.Root, p.options.Schema, sources.has, func(built *value.Document) {
				p.judgeObject(built, alike, sources, v)
			})
		}
	}
}

// byVersion groups the objects that read alike. Many overlays differ only in their namespace.
func byVersion(deliveries []deploy.Delivery) (groups [][]deploy.Delivery) {
	if len(deliveries) == 1 {
		return [][]deploy.Delivery{deliveries}
	}
	indexes := map[uint64]int{}
	for _, delivery := range deliveries {
		root := delivery.Object.Root
		digest := root.Digest(root.At("metadata", "namespace"))
		if i, isKnown := indexes[digest]; isKnown {
			groups[i] = append(groups[i], delivery)
		} else {
			indexes[digest], groups = len(groups), append(groups, []deploy.Delivery{delivery})
		}
	}
	return groups
}

// sourceFields leads from a built node to the field of the document that it is made of.
type sourceFields struct {
	deployed      *deploy.File
	byNode, byKey map[text.Span][]*value.Field
}

func indexSources(d *value.Document, deployed *deploy.File) *sourceFields {
	s := &sourceFields{deployed, map[text.Span][]*value.Field{}, map[text.Span][]*value.Field{}}
	for _, f := range d.Fields {
		s.byNode[f.Node.Span] = append(s.byNode[f.Node.Span], f)
		if f.Key != nil {
			s.byKey[f.Key.Span] = append(s.byKey[f.Key.Span], f)
		}
	}
	return s
}

// ofNode has several fields for a node that aliases repeat.
func (s *sourceFields) ofNode(n *document.Node) []*value.Field {
	if fields := s.byNode[n.Span]; fields != nil && s.deployed.Has(n, fields[0].Node, deploy.Offset(fields[0], fields[0].Node)) {
		return fields
	}
	return nil
}

func (s *sourceFields) has(n *document.Node) bool { return s.ofNode(n) != nil }

// of finds a collection by its key too, since a merge keeps the patch's key and the base's mapping.
func (s *sourceFields) of(built *value.Field) []*value.Field {
	if built.Key == nil || built.Value != nil {
		return s.ofNode(built.Node)
	}
	if fields := s.byKey[built.Key.Span]; fields != nil && s.deployed.Has(built.Key, fields[0].Key, deploy.Offset(fields[0], fields[0].Key)) {
		return fields
	}
	return nil
}

func (p *pass) judgeObject(built *value.Document, deliveries []deploy.Delivery, sources *sourceFields, v *builtVerdicts) {
	own := func(f *value.Field) []*value.Field {
		if f.Doc != built {
			return nil
		}
		return sources.of(f)
	}
	if v.isAwaited {
		for _, f := range built.Fields {
			for _, source := range own(f) {
				if source.Node.Value == f.Node.Value && !f.Unread {
					v.seen[source]++
				}
			}
		}
	}
	run := p.newRun(muteJudge{})
	run.Built, run.Source = &deliveries[0], func(f *value.Field) *value.Field { return cmp.Or(own(f)...) }
	confirmed := map[fault]bool{}
	for _, f := range run.Run(allRules, built) {
		anchor := anchorOf(f.Field)
		origins := own(anchor)
		for _, source := range origins {
			if at := (fault{source, f.Case}); source.Node.Value == anchor.Node.Value && !confirmed[at] {
				confirmed[at] = true
				v.faulty[at]++
			}
		}
		if len(origins) > 0 && f.Case.Severity > rules.Note {
			v.found = append(v.found, atSource(f, anchor, origins[0], deliveries))
		}
	}
}

// atSource moves a finding from a built field to the field that it is made of.
func atSource(f rules.Finding, built, source *value.Field, deliveries []deploy.Delivery) rules.Finding {
	moved := rules.Finding{Rule: f.Rule, Case: f.Case, Words: f.Words, Layers: f.Layers, Basis: f.Basis, Field: source, In: source.Value}
	switch {
	case source.Value == nil || f.In == built.Doc.Outer:
		moved.In, moved.At = source.Doc.Outer, source.Doc.InOuter(cmp.Or(source.Key, source.Node).Span)
	case f.In == built.Value && source.Node.Value == built.Node.Value:
		moved.At = f.At
	}
	moved.Refusal, moved.Via = errOnlyBuilt, slices.Concat(f.Via, deploy.History(built.Node))
	for _, delivery := range deliveries {
		moved.Via, moved.Units = append(moved.Via, delivery.Via()...), append(moved.Units, delivery.Build.Name)
	}
	return moved
}

// muteJudge lets no message quote a built value, which may have come from anywhere.
type muteJudge struct{}

func (muteJudge) Secret(f *value.Field) bool           { return new(redact.Judge).Secret(f) }
func (muteJudge) Shows(*value.Value) bool              { return false }
func (muteJudge) ShowsFault(*value.Field, string) bool { return false }

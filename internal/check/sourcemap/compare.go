package sourcemap

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/probe"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// compare lists the templates whose output an edit changes, or says how it has harmed one.
func (m *mapper) compare(before, after []*helm.Rendered, rule *rules.Rule) (changed []string, harm error) {
	if len(before) != len(after) {
		return nil, errBreaksChart
	}
	for i, old := range before {
		now := after[i]
		if old.Err != nil || (now.Err == nil && old.Text == now.Text) {
			continue
		}
		had, has := m.runRules(before[i:i+1]), m.runRules(after[i:i+1])
		isNew := func(s sighting) bool {
			return s.Severity > rules.Note && !slices.ContainsFunc(had, func(known sighting) bool { return known.Key == s.Key })
		}
		// A fix may bring to light the next fault of a value that was faulty.
		harmsSoundOutput := len(had) == 0 && slices.ContainsFunc(has, isNew)
		switch sameShape, changesImmutable := m.compareFields(old, now); {
		case now.Err == nil && sameShape && !harmsSoundOutput && changesImmutable:
			return nil, engine.ErrImmutable
		case now.Err == nil && sameShape && !harmsSoundOutput:
			changed = append(changed, old.Template)
		case len(had) == 0 && rule.IsOnLayoutOfPEM():
			return nil, engine.ErrMeant
		default:
			return nil, errBreaksChart
		}
	}
	return changed, nil
}

// compareFields reports whether two renderings have the same keys and items, and differ in an entry of an object that is immutable.
func (m *mapper) compareFields(before, after *helm.Rendered) (sameShape, changesImmutable bool) {
	old, now := probe.DocumentsOf(before.Text, m.Schema), probe.DocumentsOf(after.Text, m.Schema)
	if slices.ContainsFunc(old, func(d *value.Document) bool { return d.Err != nil }) {
		return true, false
	}
	hasSwitch := helm.MayBeImmutable(m.chart.Source(before.Template))
	var same func(a, b *value.Document) bool
	same = func(a, b *value.Document) bool {
		sameFields := slices.EqualFunc(a.Fields, b.Fields, func(x, y *value.Field) bool {
			isChanged := x.Node.Value != y.Node.Value && x.Node.Type == document.String
			isImmutable := x.IsImmutable() || (hasSwitch && x.Type.Role.IsEntry())
			changesImmutable = changesImmutable || (isChanged && isImmutable && x.Object.String() == y.Object.String())
			return x.Node.Kind == y.Node.Kind && len(x.Children) == len(y.Children)
		})
		return a.Err != nil || (b.Err == nil && sameFields && (len(a.Embedded) == 0 || slices.EqualFunc(a.Embedded, b.Embedded, same)))
	}
	sameShape = slices.EqualFunc(old, now, same)
	return sameShape, changesImmutable
}

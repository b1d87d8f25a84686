package rules

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueRetyped = &Rule{
	Name:    "value-retyped",
	Summary: "An unquoted value that YAML changes, such as `2.20` to `2.2`",
	Why: "Helm reads `2.20` as 2.2, `015` as 13 and `1e3` as 1000 before any template can quote it. kubectl stores the key `on` " +
		"as `true`, and kustomize rewrites a date as a timestamp. None of these causes an error on apply.",
	Cases: []*Case{changedByHelm, longInteger, changedKey, changedDate, dateInLabel},
	Silent: "Values that print as they were typed, such as `2.19`. Other numbers in Helm values, such as `0.50`, and quantities. " +
		"Defaults are only known for a chart in the repository, or one that has been pulled.",
	Example: Example{Bad: sampleRelease("image:\n      tag: 2.20"), Good: sampleRelease("image:\n      tag: \"2.20\"")},
	Field:   checkValueRetyped,
}

var (
	changedByHelm = &Case{
		Severity: Warning, Fix: Unsafe, When: "in Helm values, a tag, a version or an account ID that changes when parsed, or any such value whose default is a string",
		Headline:    "is not read as a string",
		Consequence: "Helm reads this as {reading}",
		Remedy:      "quote it",
	}
	longInteger = &Case{
		Severity: Note, Fix: Unsafe, When: "the same for an integer of seven digits or more",
		Headline:    "is a long integer",
		Consequence: "Helm prints it with an exponent, unless the chart uses int or toYaml",
		Remedy:      "quote it",
	}
	changedKey = &Case{
		Severity: Warning, Fix: Unsafe, When: "a key of a Secret or a ConfigMap, such as `on` or `010`",
		Headline:    "has a key that is not read as a string",
		Consequence: "kubectl stores it as {reading}",
		Remedy:      "quote the key",
	}
	changedDate = &Case{
		Severity: Warning, Fix: Unsafe, When: "a date in a file that kustomize builds",
		Headline:    "is read as a date, not a string",
		Consequence: "kustomize writes it as {reading}",
		Remedy:      "quote it",
	}
	dateInLabel = &Case{
		Severity: Error, Fix: Unsafe, When: "the same in a label or a selector",
		Headline:    "is read as a date, not a string",
		Consequence: "kustomize writes it as {reading}, and the API server rejects that as a label",
		Remedy:      "quote it",
	}
)

func checkValueRetyped(p *Pass, f *value.Field) {
	quote := func(c *Case, v *value.Value, reading string, via ...deploy.Place) {
		p.Report(Finding{Case: c, Words: Words{"reading": reading}, In: v, Repaired: v.Text, Spelling: document.Quoted, Via: via})
	}
	keeps := func(n *document.Node) bool { return n.IsOldBoolean() && isRespelt(p, f) }
	if key := f.Key.Resolved(); f.Type.Role.IsEntry() && key != nil && key.AsKey() != key.Value && !keeps(key) {
		reading := key.AsKey()
		if names.HasToken(key.Value) {
			reading = "another number"
		}
		quote(changedKey, f.KeyValue(), reading)
	}
	switch n := f.Node; {
	case f.Value == nil:
	case f.Type.InValues && n.Printed() != n.Value && !keeps(n):
		via, isText := meantAsText(p, f)
		if !isText {
			return
		}
		c := changedByHelm
		if isLongInteger(n.Value) {
			c = longInteger
		}
		quote(c, f.Value, p.shown(f.Value, n.Printed(), "another "+typeName(n)), via...)
	case isTextDate(f) && isRespelt(p, f):
		c := changedDate
		if f.Type.Role == schema.Label {
			c = dateInLabel
		}
		via, _ := p.Deployed.Kustomized()
		quote(c, f.Value, p.shown(f.Value, n.Kustomized(), "a timestamp ending in T00:00:00Z"), via...)
	}
}

func isTextDate(f *value.Field) bool {
	if strings.Contains(f.Node.Value, ":") || f.Node.Kustomized() == f.Node.Value {
		return false
	}
	return (needsString(f) && !isOwnAnnotation(f)) || (f.Type.InValues && (namesIdentifier(f.Name) || f.Type.Role == schema.EnvValue))
}

// meantAsText goes by the name of a field of Helm values, or by the default that it overrides.
func meantAsText(p *Pass, f *value.Field) (via []deploy.Place, is bool) {
	if namesIdentifier(f.Name) {
		return nil, f.Node.Type == document.Number
	}
	keys, found := f.ValuesPath()
	if !found || p.Rendered || slices.ContainsFunc(keys, namesQuantity) {
		return nil, false
	}
	span, _ := f.Value.Locate(text.Span{})
	at, is := p.StringDefault(span, keys)
	return []deploy.Place{at}, is
}

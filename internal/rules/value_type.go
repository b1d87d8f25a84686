package rules

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueType = &Rule{
	Name:    "value-type",
	Summary: "A value of the wrong type for its field",
	Why: "YAML reads `8080`, `1.10` and `yes` as numbers and booleans, and Kubernetes does not convert types: not a number to a " +
		"string, `\"80\"` to a number, or a mapping to a list. Every field of a [known kind](kinds.md) is checked. In other " +
		"kinds, the rule checks env values, `args`, `command`, labels, annotations and selectors. In a kustomization, it checks " +
		"the string fields.",
	Cases: []*Case{notAString, stringByKustomize, changedByFlux, stringByFlux, notAScalar, quotedLiteral, booleanByKubectl, otherType},
	Silent: "Helm values, which the chart may quote. A null, a `status` and a `description`. Placeholders, encrypted values, " +
		"templates that only look like a mapping, and patch and policy directives. A value of the right type that is out of " +
		"range.",
	Example: Example{Bad: sampleConfigMap("PORT: 8080"), Good: sampleConfigMap(`PORT: "8080"`)},
	Field:   checkValueType,
}

var (
	notAString = &Case{
		Severity: Error, Fix: Safe, When: "a number or a boolean where a string is needed",
		Headline:    "is read as {reading}, where a string is needed",
		Consequence: "{reader} rejects it",
		Remedy:      "quote it",
	}
	stringByKustomize = &Case{
		Severity: Note, Fix: Safe, AsWritten: true, When: "`yes` or a similar word, or an object's own annotation, in a file that kustomize builds",
		Headline:    "is read as {reading} by kubectl; only kustomize reads it as a string",
		Consequence: "it is rejected if the file is ever applied without kustomize",
		Remedy:      "quote it",
	}
	notAScalar = &Case{
		Severity: Error, When: "a mapping or a list where a string is needed",
		Headline:    "is {reading}, where a string is needed",
		Consequence: "{reader} rejects it",
		Remedy:      "{advice}",
	}
	quotedLiteral = &Case{
		Severity: Error, Fix: Safe, When: "an integer, `true` or `false` in quotes",
		Headline:    "is a string, where {needed} is needed",
		Consequence: "the API server rejects it",
		Remedy:      "remove the quotes",
	}
	booleanByKubectl = &Case{
		Severity: Error, Fix: Safe, AsWritten: true, When: "`yes` or a similar word in a boolean field, in a file that kustomize builds",
		Headline:    "is read as a string by kustomize, where a boolean is needed",
		Consequence: "the API server rejects it",
		Remedy:      "write true or false",
	}
	otherType = &Case{
		Severity: Error, When: "any other wrong type, such as a mapping where a list is needed",
		Headline:    "is {reading}, where {needed} is needed",
		Consequence: "the API server rejects it",
		Remedy:      "{advice}",
	}
)

func checkValueType(p *Pass, f *value.Field) {
	switch {
	case needsString(f):
		checkString(p, f)
	case f.Type.Shape.Known() && !isNull(f):
		checkOtherType(p, f)
	}
}

func checkString(p *Pass, f *value.Field) {
	// The rules on base64 have the scalars of their fields.
	if f.Node.Kind == document.Scalar && (f.Node.Type == document.String || f.Type.Decoder.IsBase64()) {
		return
	}
	words := Words{"reader": "the API server"}
	if !f.Doc.IsPatch() && f.Object.IsKustomization() {
		words["reader"] = "kustomize"
	}
	switch n := f.Node; {
	case n.Kind != document.Scalar:
		reportCollection(p, f, words)
	case n.Type == document.Number || n.Type == document.Boolean:
		found := Finding{Case: notAString, Words: words, In: f.Value, Repaired: n.Value, Spelling: document.Quoted}
		words["reading"] = p.shown(f.Value, "the "+typeName(n)+" "+n.Printed(), "a "+typeName(n))
		if (n.IsOldBoolean() && isRespelt(p, f)) || (isOwnAnnotation(f) && (f.Doc.IsPatch() || isRespelt(p, f))) {
			found.Case = stringByKustomize
		}
		p.Report(asRewritten(p, f, found))
	}
}

func typeName(n *document.Node) string {
	if n.Type == document.Boolean {
		return "boolean"
	}
	return "number"
}

// isOthersSyntax reports whether a collection is what YAML makes of a template, or has an instruction to another tool.
func isOthersSyntax(f *value.Field) bool {
	// {{ x }} and [[ x ]] parse as a collection in a collection, and a key such as $patch is left unread.
	return f.Node.Templated || slices.ContainsFunc(f.Children, func(child *value.Field) bool {
		if child.Key == nil {
			isBracketed := len(f.Children) == 1 && child.Value != nil && child.Value.IsStandIn() // as in [PROJECT]
			return child.Unread || child.Node.Kind == document.Sequence || isDelimited(child.Node.Value) || isBracketed || isLaidOutByAction(child)
		}
		return child.Unread || child.Key.Resolved().Kind != document.Scalar || isDelimited(child.Name) || isLaidOutByAction(child)
	})
}

func reportCollection(p *Pass, f *value.Field, words Words) {
	if (f.Type.Scalar == schema.LooseString && !f.Type.Shape.Known()) || isOthersSyntax(f) || isLaidOutByAction(f) {
		return
	}
	words["reading"], words["advice"] = readingOf(f.Node), "quote it, or put | after the key"
	if f.Key == nil {
		words["advice"] = "quote the whole item"
	}
	p.Report(Finding{Case: notAScalar, Words: words})
}

var plainInteger = text.Pattern(`^(0|-?[1-9][0-9]{0,14})$`)

func checkOtherType(p *Pass, f *value.Field) {
	n, types := f.Node, f.Type.Shape.Types()
	if types == schema.Booleans && n.IsOldBoolean() && isRespelt(p, f) && !f.Doc.IsPatch() {
		via, _ := p.Deployed.Kustomized()
		p.Report(Finding{Case: booleanByKubectl, In: f.Value, Repaired: n.Printed(), Spelling: document.Bare, Via: via})
	}
	if takes(f.Type.Shape, n) || isOthersSyntax(f) || isLaidOutByAction(f) || (f.Value != nil && f.Value.IsStandIn()) {
		return
	}
	found := Finding{Case: otherType, In: f.Value, Words: Words{"reading": readingOf(n), "needed": neededOf(types), "advice": adviceForType(f)}}
	isLiteral := (types == schema.Booleans && (n.Value == "true" || n.Value == "false")) || (types&schema.Integers != 0 && plainInteger().MatchString(n.Value))
	switch {
	case isLiteral && (n.Style == document.SingleQuoted || n.Style == document.DoubleQuoted) && f.Type.Scalar != schema.FileMode:
		found.Case, found.Repaired, found.Spelling = quotedLiteral, n.Value, document.Bare
	case n.Type == document.Number && types&schema.Strings != 0:
		found.Words["advice"] = "quote it, or write a whole number"
	}
	p.Report(found)
}

func readingOf(n *document.Node) string {
	switch {
	case n.Kind == document.Mapping:
		return "a mapping"
	case n.Kind == document.Sequence:
		return "a list"
	case n.Type == document.String:
		return "a string"
	case n.Type == document.Number && !n.IsWhole():
		return "a fraction"
	}
	return "a " + typeName(n)
}

func neededOf(types schema.Types) string {
	return map[schema.Types]string{
		schema.Mappings: "a mapping", schema.Lists: "a list", schema.Booleans: "a boolean", schema.Integers: "an integer",
		schema.Integers | schema.Fractions:                  "a number",
		schema.Integers | schema.Strings:                    "an integer or a string",
		schema.Integers | schema.Fractions | schema.Strings: "a quantity",
	}[types]
}

func adviceForType(f *value.Field) string {
	switch shape := f.Type.Shape; {
	case shape.Types() == schema.Lists && shape.Item().Has("name") && !fits(f, shape.Item()):
		return "write each as an item that starts with - name:"
	case shape.Types() == schema.Lists:
		return "put a - before each item"
	case shape.Types() == schema.Mappings && f.Node.Kind == document.Sequence:
		return "remove the - before its keys"
	case shape.Types() == schema.Mappings:
		return "write it as key: value, with a space after the colon"
	case shape.Types() == schema.Booleans:
		return "write true or false"
	}
	return "write " + neededOf(f.Type.Shape.Types())
}

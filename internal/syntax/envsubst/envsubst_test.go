package envsubst

import (
	"slices"
	"testing"
)

func TestExpressionsAreThoseThatFluxActsOn(t *testing.T) {
	const s = "$A $${B} ${C} ${D:-${E}} ${1} ${a.b}"
	var names []string
	found := Expressions(s)
	for _, e := range found {
		names = append(names, e.Name)
	}
	if !slices.Equal(names, []string{"C", "D", "1", ""}) {
		t.Fatalf("%q", names)
	}
	if found[1].Span.Of(s) != "${D:-${E}}" || found[1].Unset != Default || found[0].Foreign || !found[2].Foreign {
		t.Errorf("%+v", found)
	}
}

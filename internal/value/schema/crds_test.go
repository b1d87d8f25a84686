package schema

import (
	"slices"
	"strings"
	"testing"
)

func crd(group, kind, spec string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: " + group + "\n  names: {kind: " + kind + "}\n" +
		"  versions:\n  - name: v1\n    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, " + spec + "}}}}\n"
}

func defining(documents ...string) CRDs {
	return func(string, string) *Definitions { return Define(documents) }
}

func glazeSpec(documents ...string) Shape {
	return defining(documents...).Shape("kiln.test", "v1", "Glaze").Key("spec")
}

func TestACRDGivesItsFields(t *testing.T) {
	spec := glazeSpec(crd("kiln.test", "Glaze", `required: [cone, coats], properties: {
      cone: {x-kubernetes-int-or-string: true}, coats: {type: integer, default: 2}, oxides: {type: object, additionalProperties: {type: number}},
      notes: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}},
      extras: {type: object, additionalProperties: true}, odd: {type: object, properties: {"a b": {type: string}}}}`))
	for name, holds := range map[string]bool{
		"an unknown key is dropped":          spec.Drops("colour") && !spec.Drops("cone"),
		"a field with a default is optional": slices.Equal(spec.Required(), []string{"cone"}),
		"a field takes two types":            spec.Key("cone").Types() == Integers|Strings,
		"a map's values have a type":         spec.Key("oxides").Key("iron").Types() == Integers|Fractions,
		"unknown keys are kept":              !spec.Key("notes").Drops("b") && spec.Key("notes").Key("a").Types() == Strings,
		"a schema may be true":               spec.Key("extras").IsMap() && !spec.Key("extras").Key("a").Known(),
		"an odd name is not dropped":         !spec.Key("odd").Drops("a b"),
	} {
		if !holds {
			t.Error(name)
		}
	}
}

func TestTwoCRDsTakeWhatEitherTakes(t *testing.T) {
	spec := glazeSpec(
		crd("kiln.test", "Glaze", "required: [cone], properties: {cone: {type: integer}, old: {type: string}}"),
		crd("kiln.test", "Glaze", "properties: {cone: {type: string}, new: {type: string}}"),
		"{{ if .crds }}: [")
	if got := strings.Join(spec.Fields(), " "); got != "cone new old" || spec.Required() != nil || spec.Key("cone").Types() != Integers|Strings {
		t.Errorf("the fields are %s, of which %s are required", got, spec.Required())
	}
}

func TestAnOldCRDPrunesNothing(t *testing.T) {
	old := strings.Replace(crd("kiln.test", "Glaze", "properties: {cone: {type: integer}}"), "io/v1", "io/v1beta1", 1)
	if spec := glazeSpec(old); spec.Drops("colour") || spec.Key("cone").Types() != Integers {
		t.Error("it has to keep unknown keys, and the types of the others")
	}
}

func TestARepositorysCRDWins(t *testing.T) {
	own := defining(crd("cert-manager.io", "Issuer", "properties: {glaze: {type: string}}"), crd("networking.k8s.io", "Ingress", "properties: {}"))
	if spec := own.Shape("cert-manager.io", "v1", "Issuer").Key("spec"); !spec.Has("glaze") || spec.Has("acme") {
		t.Errorf("an Issuer has %s", spec.Fields())
	}
	if !own.Shape("cert-manager.io", "v1", "Certificate").Known() || !own.Shape("networking.k8s.io", "v1", "Ingress").Key("spec").Has("rules") {
		t.Error("other kinds, and Kubernetes' own, have to stay as they are")
	}
}

func TestATargetHasAShapeWhereOneFits(t *testing.T) {
	var none CRDs
	for target, want := range map[[3]string]Shape{
		{AnyGroup, "", "Deployment"}:                  Builtin("apps/v1", "Deployment"),
		{"batch", "v1beta1", "CronJob"}:               Builtin("batch/v1beta1", "CronJob"),
		{"helm.toolkit.fluxcd.io", "", "HelmRelease"}: none.Shape("helm.toolkit.fluxcd.io", "v2", "HelmRelease"),
		{AnyGroup, "", "HorizontalPodAutoscaler"}:     {},
		{AnyGroup, "", "Cluster"}:                     {},
	} {
		if none.TargetShape(target[0], target[1], target[2]) != want {
			t.Errorf("%q has another shape", target)
		}
	}
}

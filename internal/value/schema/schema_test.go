package schema

import (
	"strings"
	"testing"
)

// at follows keys from an object with no labels. A * stands for an item.
func at(s *Schema, group, kind, keys string) Type {
	t, _ := s.Object(group, kind, func(string, string) bool { return false })
	for key := range strings.FieldsSeq(keys) {
		if key == "*" {
			t = t.Item(0)
		} else {
			t = t.Key(key)
		}
	}
	return t
}

func TestBuiltinPlaces(t *testing.T) {
	s := &Schema{}
	for name, holds := range map[string]bool{
		"a Secret's data is base64":      at(s, "", "Secret", "data a").Decoder == APIServer,
		"its stringData is secret text":  at(s, "", "Secret", "stringData a").Decoder == NoDecoder && at(s, "", "Secret", "stringData a").Privacy == Secret,
		"a key's name gives its format":  at(s, "", "ConfigMap", "data app.json").Holds == JSONFile,
		"env is found in any workload":   at(s, "apps", "Deployment", "spec template spec containers * env * value").Role == EnvValue,
		"any object has annotations":     at(s, "example.test", "Kiln", "metadata annotations a").Role == Annotation,
		"another group's Secret is none": at(s, "example.test", "Secret", "data a").Decoder == NoDecoder,
		"a release has Helm values":      at(s, "helm.toolkit.fluxcd.io", "HelmRelease", "spec values a b").InValues,
	} {
		if !holds {
			t.Error(name)
		}
	}
}

func TestSettingsDescribeAField(t *testing.T) {
	s := &Schema{}
	if err := s.Add("Kiln", "spec.endpoints[*].ca", "base64"); err != nil {
		t.Fatal(err)
	}
	if !at(s, "example.test", "Kiln", "spec endpoints * ca").Decoder.IsBase64() || at(s, "example.test", "Kiln", "spec ca").Decoder.IsBase64() {
		t.Error("the field is not where its path says")
	}
	for _, bad := range [][3]string{{"", "spec.a", "base64"}, {"Kiln", "spec[", "base64"}, {"Kiln", "spec.a", "glaze"}} {
		if s.Add(bad[0], bad[1], bad[2]) == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

package helm

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

const plainValues = "a: b\nc:\n  - 1.50\n  - {d: true, e: ~}\n  - []\nf: |\n  g\n'h': \"1\"\ni:\nj: {}\na: no\n"

func decodesAsHelm(t interface{ Fatalf(string, ...any) }, source string) (isTaken bool) {
	plain := decodePlain(source)
	var want Values
	if err := yaml.Unmarshal([]byte(source), &want); plain != nil && (err != nil || !reflect.DeepEqual(plain, want)) {
		t.Fatalf("%q gives %#v, and Helm %#v (%v)", source, plain, want, err)
	}
	return plain != nil
}

func TestPlainYAMLIsDecodedAsByHelm(t *testing.T) {
	if !decodesAsHelm(t, plainValues) || !decodesAsHelm(t, "# a\n---\n"+plainValues) {
		t.Error("usual values are left to the library")
	}
	for _, source := range []string{"a: b\n---\nc: d\n", "---\n---\na: b\n", "---\na: b\n---\n", "%YAML 1.1\n---\na: b\n"} {
		decodesAsHelm(t, source)
	}
	words := strings.Fields(`0 1 7 9 - + . _ e E x o b : y N On off TRUE null Null ~ .inf .NaN << = 2026-01-02 T 12:30:00 Z 99999999999999999 é '' "a" &x *x !!str`)
	word := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 1, 4), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			decodesAsHelm(t, "b: &x c\na: "+word.Draw(t, "value")+"\n")
			decodesAsHelm(t, word.Draw(t, "key")+": {a: b}\n")
		}
	})
}

func FuzzPlainYAML(f *testing.F) {
	f.Add(plainValues)
	f.Add("# a\n---\nb: c\n")
	f.Fuzz(func(t *testing.T, source string) { decodesAsHelm(t, source) })
}

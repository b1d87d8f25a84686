package action

import (
	"reflect"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
)

func TestSurviving(t *testing.T) {
	in := func(objects ...string) []engine.Diagnostic {
		findings := make([]engine.Diagnostic, len(objects))
		for i, object := range objects {
			findings[i].Key = engine.Key{Rule: "some-rule", Object: object, Path: "data.key"}
		}
		return findings
	}
	if got := Surviving(in("mended", "kept"), in("kept")); !reflect.DeepEqual(got, in("kept")) {
		t.Errorf("after the base mended one: %+v", got)
	}
	if got := Surviving(in("old-name"), in("new-name")); !reflect.DeepEqual(got, in("old-name")) {
		t.Errorf("after the base renamed the object: %+v", got)
	}
}

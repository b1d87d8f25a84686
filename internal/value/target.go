package value

import (
	"cmp"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Target is the object that a patch's target selects. Its kind is empty if that is left open.
func Target(target *document.Node) Object {
	return Object{
		Group: cmp.Or(target.Get("group").Text(), schema.AnyGroup), Version: target.Get("version").Text(),
		Kind: target.Get("kind").Text(), Name: target.Get("name").Text(),
	}
}

package probe

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// comparison says whether two renderings mean the same to their consumers.
type comparison struct {
	schema *schema.Schema
	// mended reports whether a field is one that the edit is meant to change. It may be nil.
	mended func(before, after *value.Field) bool
}

func (c comparison) same(before, after string) bool {
	if before == after {
		return true
	}
	return slices.EqualFunc(document.SplitRendering(before), document.SplitRendering(after), func(a, b text.Span) bool {
		return a.Of(before) == b.Of(after) ||
			slices.EqualFunc(DocumentsOf(a.Of(before), c.schema), DocumentsOf(b.Of(after), c.schema), c.sameDocument)
	})
}

func (c comparison) sameDocument(before, after *value.Document) bool {
	if before.Err != nil || after.Err != nil {
		return false
	}
	return slices.EqualFunc(before.Fields, after.Fields, c.sameField)
}

var checksum = text.Pattern(`^[0-9a-f]{40,128}$`)

func (c comparison) sameField(before, after *value.Field) bool {
	a, b := before.Node, after.Node
	switch {
	case before.Key.Text() != after.Key.Text() || a.Kind != b.Kind || len(a.Children) != len(b.Children):
		return false
	case a.Kind != document.Scalar, sameScalar(a, b, before.Type.Scalar.IsString() || before.Type.Role == schema.EnvValue):
		return true
	case checksum().MatchString(a.Value) && checksum().MatchString(b.Value):
		return true // of a file that is compared in its own place
	case c.mended != nil && !before.IsImmutable() && c.mended(before, after):
		return true
	case before.Type.Decoder.IsBase64():
		old, wasEncoded := decode(a.Value)
		now, isEncoded := decode(b.Value)
		return wasEncoded && isEncoded && sameEmbedded(old, now, before.Name, maxLayers)
	}
	return sameEmbedded(a.Value, b.Value, before.Name, maxLayers)
}

// sameScalar takes nothing and the empty string for the same where a string is needed. Elsewhere it lets only the first become the second.
// It lets a number become a string where one is needed or a password was sent.
func sameScalar(before, after *document.Node, needsString bool) bool {
	mayBeQuoted := needsString || before.Type == document.Null || before.Value == digitsMarker
	isEmptied := needsString && after.Type == document.Null
	return before.Text() == after.Text() && (before.Type == after.Type || isEmptied || (mayBeQuoted && after.Type == document.String))
}

func sameEmbedded(before, after, name string, layers int) bool {
	if before == after {
		return true
	}
	a, b := embedded(before, name), embedded(after, name)
	return a != nil && b != nil && layers > 0 && sameNodes(a.Roots, b.Roots, layers-1)
}

func sameNodes(before, after []*document.Node, layers int) bool {
	if len(before) != len(after) {
		return false
	}
	for i, a := range before {
		b, name := after[i], before[max(i-1, 0)].Text()
		same := a.Kind == b.Kind && sameNodes(a.Children, b.Children, layers)
		if same && a.Kind == document.Scalar && !sameScalar(a, b, false) {
			same = a.Value != b.Value && sameEmbedded(a.Value, b.Value, name, layers)
		}
		if !same {
			return false
		}
	}
	return true
}

var (
	exponent  = text.Pattern(exponentForm)
	urlEscape = text.Pattern(`%[0-9A-F]{2}`)
)

// sameButForExponents takes 1.2e+06 and 1200000 for the same.
func sameButForExponents(before, after *value.Field) bool {
	return sameOnceSpelt(before, after, exponent(), func(s string) string {
		number, _ := strconv.ParseFloat(s, 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	})
}

// sameButForURLEscapes takes a,b and a%2Cb for the same, and not a default that was escaped by hand and now is twice.
// Nor may a reference such as $(PASSWORD) be escaped, which is expanded later.
func sameButForURLEscapes(before, after *value.Field) bool {
	references := func(f *value.Field) int { return strings.Count(cmp.Or(f.Value.Received(), f.Value).Text, "$") }
	return references(before) == references(after) && sameOnceSpelt(before, after, urlEscape(), func(s string) string {
		unescaped, _ := url.PathUnescape(s)
		return unescaped
	})
}

func sameOnceSpelt(before, after *value.Field, pattern *regexp.Regexp, spell func(string) string) bool {
	a, b := before.Value.Received(), after.Value.Received()
	return a != nil && b != nil && pattern.ReplaceAllStringFunc(a.Text, spell) == pattern.ReplaceAllStringFunc(b.Text, spell)
}

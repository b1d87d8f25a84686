package value

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// signs are what a text shows if it has an object, PEM, a Docker config, a generator or an encrypted value. An escape or a tag could spell any of them.
var signs = slices.Concat([]string{"kind", "apiVersion", "BEGIN", "auths", "Generator", "JCasC", "#cloud-config", "binary", sopsValue, "ANSIBLE_VAULT"},
	[]string{`\x`, `\u`, `\U`, "\\\n", "\\\r"}, pem.EncodedMarkers[:])

func showsSign(source string) bool { return text.ContainsAny(source, signs...) }

// Prefilter reports whether a document of the file can hold anything to check. It only saves time:
// one that it lets through needlessly gives no finding and no skip.
func (root *Root) Prefilter(source string) bool {
	return root.file.Named || root.isKnown() || showsSign(source)
}

// isKnown reports whether the file's name or its uses say what it holds.
func (root *Root) isKnown() bool {
	name := root.file.Name
	return len(root.file.Uses) > 0 || IsKustomization(path.Base(name)) || root.file.isValues() || root.file.IsPEM()
}

// Matters reports whether a document of the file that does not parse would have had something to check.
func (root *Root) Matters(d *Document) bool {
	return d.Manifest || root.isKnown() || (root.file.Named && Selects(root.file.Name)) || pem.HasMarker(d.Source())
}

// isManifest judges a document that does not parse. JSON with comments is some other program's settings.
func (root *Root) isManifest(d *Document) bool {
	name, source := path.Base(root.file.Name), d.Source()
	hasComments := extension(name) == ".json" && text.Is(source, d.Err.Offset, "/")
	if strings.HasPrefix(root.Text, "#!") && !isYAMLName(name) {
		return false // a script, such as get-kubeconfig
	}
	return looksLikeObject(source) || IsKustomization(name) || root.Holds == schema.Patch || (Selects(name) && pem.HasMarker(source) && !hasComments)
}

// looksLikeObject wants two of an object's keys, since many other files have a kind.
func looksLikeObject(source string) bool {
	if hasKey(source, "kind") {
		return hasKey(source, "apiVersion") || hasKey(source, "metadata") || hasKey(source, "data") || hasKey(source, "stringData")
	}
	return hasKey(source, "apiVersion") && hasKey(source, "metadata")
}

// hasKey finds a key in text that does not parse, and not the same word in a comment or at the start of a string.
func hasKey(source, key string) bool {
	for line := range text.Lines(source) {
		code, _, _ := strings.Cut(" "+line, " #")
		for at := range text.Occurrences(code, key) {
			end := at + len(key)
			if text.Is(code, at-1, `"'`) && text.Is(code, end, `"'`) {
				at, end = at-1, end+1
			}
			if text.Is(code, end, ":") && text.Is(code, at-1, text.Blanks+"{,") {
				return true
			}
		}
	}
	return false
}

// EscapesLetters reports whether a text spells some letter as an escape, so that a search for a word may miss it.
func EscapesLetters(source string) bool {
	for at := range text.Occurrences(source, `\`) {
		for _, escape := range [...]string{`\x`, `\u00`, `\U000000`} {
			if strings.HasPrefix(source[at:], escape) && text.Is(source, at+len(escape), "4567") {
				return true
			}
		}
	}
	return false
}

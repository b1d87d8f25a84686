package deploy

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

const (
	crdKind = "CustomResourceDefinition"
	// maxCRD is more than any that the API server takes.
	maxCRD = 8 << 20
)

// groupKind is what a CRD may define.
type groupKind struct{ group, kind string }

// crdsIn gives the documents of a file that may define each kind. CRDs are large, so none is parsed until an object needs it.
func (r *Repository) crdsIn(file string) map[groupKind][]string {
	source := r.Text(file)
	if !strings.Contains(source, crdKind) {
		return nil
	}
	return Parsed(r, "", source, func() map[groupKind][]string { return crdsOf(source) })
}

func crdsOf(source string) map[groupKind][]string {
	found := map[groupKind][]string{}
	for _, span := range document.Split(source) {
		crd := span.Of(source)
		if len(crd) > maxCRD || !strings.Contains(crd, "openAPIV3Schema") {
			continue
		}
		if kinds := wordsUnder(crd, "kind"); slices.Contains(kinds, crdKind) {
			for _, group := range wordsUnder(crd, "group") {
				for _, kind := range kinds {
					found[groupKind{group, kind}] = append(found[groupKind{group, kind}], crd)
				}
			}
		}
	}
	return found
}

// maxWords is far more than a CRD has. Its own kind and group are among the few that a description or a default adds.
const maxWords = 32

var leadingName = text.Pattern(`^[\w.-]+`)

// wordsUnder lists the words that a key has anywhere in a text.
func wordsUnder(source, key string) (words []string) {
	const quotes = `"'`
	for at := range text.Occurrences(source, key) {
		colon := text.Skip(source, at+len(key), quotes)
		if !text.Is(source, colon, ":") {
			continue
		}
		start := text.Skip(source, colon+1, text.Blanks+quotes)
		word := leadingName().FindString(source[start:])
		if word != "" && len(words) < maxWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func (r *Repository) definitionsOf(group, kind string) *schema.Definitions {
	all := Once(r, "CRDs", func() map[groupKind][]string {
		all := map[groupKind][]string{}
		for _, file := range r.Search(crdKind) {
			for defined, documents := range r.crdsIn(file) {
				all[defined] = append(all[defined], documents...)
			}
		}
		return all
	})
	documents := all[groupKind{group, kind}]
	if documents == nil {
		return nil
	}
	return Once(r, group+" "+kind, func() *schema.Definitions {
		distinct := slices.Compact(slices.Sorted(slices.Values(documents)))
		return Parsed(r, "", strings.Join(distinct, "\x00"), func() *schema.Definitions { return schema.Define(distinct) })
	})
}

// GroupsDefinedIn lists the API groups that the CRDs in some files may add kinds to.
func (r *Repository) GroupsDefinedIn(files repo.Paths) (groups []string) {
	for _, file := range repo.Filter(files.Sorted(), value.IsYAMLFile) {
		for defined := range r.crdsIn(file) {
			groups = append(groups, defined.group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

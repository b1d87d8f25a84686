package kustomize

import (
	"cmp"

	"github.com/manifest-guard/manifest-guard/internal/repo"

	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// fieldSpec is a field that a transformer changes.
type fieldSpec struct {
	// transformer is the section of a configuration. For nameReference, referred is the kind that the field names.
	transformer string
	referred    gvk
	gvk
	path    string
	creates bool
}

const nameReference = "nameReference"

// config has the fields that configurations add to the default ones.
type config []fieldSpec

func (c config) merged(other config) config {
	for _, spec := range other {
		if !slices.Contains(c, spec) {
			c = append(slices.Clip(c), spec)
		}
	}
	return c
}

// fieldsOf lists those of some transformers.
func (c config) fieldsOf(transformers ...string) (specs []fieldSpec) {
	for _, transformer := range transformers {
		specs = append(specs, defaults()[transformer]...)
		for _, spec := range c {
			if spec.transformer == transformer && !slices.ContainsFunc(specs, spec.isCoveredBy) {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// defaultReferences are by the kind that has them. They are hundreds, and most kinds have none.
var defaultReferences repo.Memo[gvk, []fieldSpec]

// referencesIn lists the fields of a kind that name other objects.
func (c config) referencesIn(kind gvk) []fieldSpec {
	specs := defaultReferences.Get(kind, func() []fieldSpec {
		return where(defaults()[nameReference], func(spec fieldSpec) bool { return spec.takes(kind) })
	})
	for _, spec := range c {
		if spec.transformer == nameReference && spec.takes(kind) && !slices.ContainsFunc(specs, spec.isCoveredBy) {
			specs = append(slices.Clip(specs), spec)
		}
	}
	return specs
}

func (spec fieldSpec) isCoveredBy(other fieldSpec) bool {
	return other.path == spec.path && other.referred == spec.referred && other.takes(spec.gvk)
}

func (a *accumulation) addConfiguration(n *node, item *document.Node) {
	file := a.file(n, item)
	if file == "" {
		return
	}
	for _, root := range n.graph.repository.Stream(file).Roots {
		for key, list := range root.Pairs() {
			if key.Text() != nameReference {
				a.config = a.config.merged(fieldSpecsOf(list, fieldSpec{transformer: key.Text()}))
				continue
			}
			for _, referred := range list.Items() {
				a.config = a.config.merged(fieldSpecsOf(referred.Get("fieldSpecs"), fieldSpec{transformer: nameReference, referred: gvkOf(referred)}))
			}
		}
	}
}

func fieldSpecsOf(list *document.Node, like fieldSpec) (specs []fieldSpec) {
	for _, item := range list.Items() {
		like.gvk, like.path, like.creates = gvkOf(item), item.Get("path").Text(), item.Get("create").IsTrue()
		specs = append(specs, like)
	}
	return specs
}

//go:embed fieldspecs.txt
var defaultFields string

// defaults are by transformer.
var defaults = sync.OnceValue(func() map[string][]fieldSpec {
	all := map[string][]fieldSpec{}
	var heading []string
	for line := range strings.Lines(defaultFields) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || line[0] == '#':
		case line[0] != ' ':
			heading = words
		default:
			all[heading[0]] = append(all[heading[0]], parseRow(heading, words)...)
		}
	}
	all["nameSuffix"] = all["namePrefix"]
	return all
})

var podSpecs = map[string]string{"Pod": "spec", "PodTemplate": "template/spec", "CronJob": "spec/jobTemplate/spec/template/spec"}

func parseRow(heading, row []string) (specs []fieldSpec) {
	path, creates := strings.CutPrefix(row[0], "+")
	for _, referred := range parseKinds(heading[1:]) {
		for _, owner := range parseKinds(row[1:]) {
			path := strings.Replace(path, "POD", cmp.Or(podSpecs[owner.kind], "spec/template/spec"), 1)
			specs = append(specs, fieldSpec{heading[0], referred, owner, path, creates})
		}
	}
	return specs
}

func parseKinds(words []string) (kinds []gvk) {
	for _, word := range words {
		word, version, _ := strings.Cut(word, "@")
		slash := strings.IndexByte(word, '/')
		kinds = append(kinds, gvk{word[:max(slash, 0)], version, word[slash+1:]})
	}
	if kinds == nil {
		return []gvk{{}}
	}
	return kinds
}

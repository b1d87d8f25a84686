package deploy

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// summary is what a file means for the Secrets and ConfigMaps of a build. It holds no value.
type summary struct {
	keys []Keys
	// patched are the names of the variables and volumes that its patches change. Any may stand for all.
	patched []string
}

// mayHaveKeys is the prefilter for a summary. An alias or the next line could spell a kind.
func mayHaveKeys(source string) bool {
	const longestKind = 64
	for at := range text.Occurrences(source, "kind") {
		rest := source[at:min(at+longestKind, len(source))]
		if line := rest[:text.LineEnd(rest, 0)]; text.ContainsAny(line, "Secret", "ConfigMap", "*", "|", ">") || strings.HasSuffix(line, ":") {
			return true
		}
	}
	return text.ContainsAny(source, "Generator", "patch:", "patches")
}

// BearsOnOthers reports whether a change to an input can change a finding in another.
func (in *Input) BearsOnOthers() bool {
	if in.Use != nil || in.Part != 0 || value.IsKustomization(path.Base(in.Path)) {
		return true
	}
	source := in.Build.repository.Text(in.Path)
	return mayHaveKeys(source) || hasReferences(source) || value.EscapesLetters(source)
}

func (r *Repository) summary(path string) *summary {
	return r.summaries.Get(path, func() *summary {
		s := Summarise(r, path, mayHaveKeys, func(s *summary, f *value.Field) {
			s.addKeysOf(f)
			s.addPatched(f)
		})
		if len(s.keys) == 0 && r.IsUnknown(path) {
			return &summary{keys: []Keys{{Adds: true, Open: true}}}
		}
		return s
	})
}

// KeysIn lists what a file gives to Secrets and ConfigMaps.
func (r *Repository) KeysIn(path string) []Keys { return r.summary(path).keys }

// objectIndex is the Secrets and ConfigMaps of a build.
type objectIndex struct {
	byID    map[ID][]placedKeys
	patched map[string]bool
}

type placedKeys struct {
	Keys
	input *Input
}

func (b *Build) indexObjects() *objectIndex {
	index := &objectIndex{byID: map[ID][]placedKeys{}, patched: map[string]bool{}}
	for _, in := range b.Inputs {
		if in.Use != nil && in.Use.As == value.Entry {
			continue // the generator has its key
		}
		s := b.repository.summary(in.Path)
		for _, keys := range s.keys {
			if in.delivers(keys.Name) {
				index.byID[keys.ID] = append(index.byID[keys.ID], placedKeys{keys, in})
			}
		}
		for _, name := range s.patched {
			index.patched[name] = true
		}
	}
	return index
}

// keysOf lists what the inputs give to an object, in any namespace.
func (b *Build) keysOf(object ID) (all []placedKeys) {
	for _, pattern := range object.Patterns() {
		all = append(all, b.objects().byID[pattern]...)
	}
	return all
}

// delivers reports whether this reading of a file is the one that gives an object. Each generator has a reading of its own.
func (in *Input) delivers(object Name) bool {
	if in.IsGenerated() {
		return NameOf(&in.Use.Object) == object
	}
	return object.Kustomization == ""
}

// Resolved is a Secret or a ConfigMap as it is built.
type Resolved struct {
	Keys []string
	// Complete says that it is made in the build, and has no other keys.
	Complete bool
	// Via are the places that give it keys, and those that lead to them.
	Via []Place
}

// Resolve is the object that a reference in the input means.
func (in *Input) Resolve(r Reference) (o Resolved) {
	var all []Keys
	isOpaque := in.Opaque
	for _, found := range in.Build.keysOf(r.ID) {
		if found.input.in(found.Namespace).meets(in.in(r.Namespace)) {
			all = append(all, found.Keys)
			o.Via = slices.Concat(o.Via, []Place{found.At}, found.input.Via())
			isOpaque = isOpaque || found.input.Opaque
		}
	}
	o.Keys, o.Complete = AllKeys(all)
	o.Complete = o.Complete && !isOpaque
	return o
}

// Patches reports whether a patch of the build may change a variable or a volume.
func (b *Build) Patches(name string) bool {
	return b.objects().patched[Any] || b.objects().patched[name]
}

// Readers yields the references to an object of the input, with the inputs that have them.
func (in *Input) Readers(object Name) iter.Seq2[Reference, *Input] {
	return func(yield func(Reference, *Input) bool) {
		for _, other := range in.Build.Inputs {
			for _, r := range in.Build.repository.references(other.Path) {
				isMeant := r.ID == object.ID && !in.Opaque && other.in(r.Namespace).meets(in.in(object.Namespace))
				if isMeant && !yield(r, other) {
					return
				}
			}
		}
	}
}

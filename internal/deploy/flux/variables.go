package flux

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// entry is a value of a Secret or a ConfigMap, as a controller reads it.
type entry struct {
	// source is nil where only the key is known.
	source *document.Node
	text   string
	// isKnown is false for one that is encrypted, that a controller makes, or that differs between the objects that may be meant.
	isKnown, isSecret bool
}

// lookedUp is a Secret or a ConfigMap that a unit reads from the cluster.
type lookedUp struct {
	entries map[string]entry
	// isComplete says that it has no other keys.
	isComplete bool
	from       []deploy.Place
}

// definers lists the files that may define the objects that some references name.
func definers(r *deploy.Repository, references []*document.Node) (files []string) {
	for _, reference := range references {
		if name := reference.Get("name"); deploy.IsKnown(name) && name.Value != "" {
			files = append(files, r.Definers(name.Value)...)
		}
	}
	return files
}

// lookUp finds an object among those that are deployed beside a build. It is nil if there is none.
func lookUp(b *deploy.Build, reference *document.Node, namespace string) *lookedUp {
	id := deploy.ID{Kind: reference.Get("kind").Text(), Name: reference.Get("name").Text()}
	together, others := b.Readers(definers(b.Repository(), []*document.Node{reference}))
	for _, builds := range [][]*deploy.Build{together, others} {
		var found *lookedUp
		for _, reader := range builds {
			for _, provided := range deploy.Derived(reader, draftCatalogue).Find(id, namespace) {
				found = found.join(read(provided, reader))
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

type draft struct{ deploy.Catalogue }

func draftCatalogue(b *deploy.Build) draft { return draft{b.Draft().Catalogue()} }

func read(provided deploy.Provided, in *deploy.Build) *lookedUp {
	o := provided.By
	found := &lookedUp{entries: map[string]entry{}, isComplete: !provided.Open && !in.Draft().Opaque, from: deploy.Delivery{Build: in, Object: o}.Via()}
	for _, key := range provided.Keys {
		e := entry{isSecret: provided.Kind == "Secret"}
		if o.Kind() == provided.Kind {
			e.read(o.Root, key)
		}
		found.entries[key] = e
	}
	return found
}

func (e *entry) read(object *document.Node, key string) {
	if e.source = object.At("stringData", key); e.source == nil {
		e.source = object.At("data", key)
	}
	if e.source == nil {
		return
	}
	e.text, e.isKnown = e.source.Value, deploy.IsKnown(e.source)
	if e.isSecret && e.source == object.At("data", key) {
		decoded, err := base64.StdEncoding.DecodeString(e.text)
		e.text, e.isKnown = string(decoded), e.isKnown && err == nil && !strings.Contains(string(decoded), "ENC[")
	}
}

// join has the keys of either of two objects that may be meant.
func (l *lookedUp) join(other *lookedUp) *lookedUp {
	if l == nil {
		return other
	}
	for key, e := range other.entries {
		if known, has := l.entries[key]; has {
			e.isKnown = e.isKnown && known.isKnown && e.text == known.text
		}
		l.entries[key] = e
	}
	l.isComplete, l.from = l.isComplete && other.isComplete, append(l.from, other.from...)
	return l
}

// variables are those of one postBuild.
type variables struct {
	deploy.Variables
	*finder
	entries map[string]entry
}

var variableName = text.Pattern(`^[_a-zA-Z]\w*$`)

// variablesOf reads the sources in order, and then the sync's own variables.
func (s syncBuilder) variablesOf(b *deploy.Build, postBuild *document.Node, out *deploy.Output) *variables {
	v := &variables{finder: s.finder, entries: map[string]entry{}}
	v.Sources, v.Before, v.Complete = map[string]*document.Node{}, map[*document.Node]string{}, true
	v.WithSecrets = map[*document.Node]string{}
	v.Via = slices.Concat([]deploy.Place{deploy.At(s.spec.Key("postBuild"))}, deploy.Delivery{Build: b.Parent, Object: s.sync}.Via())
	for _, reference := range postBuild.Get("substituteFrom").Items() {
		v.From = append(v.From, deploy.At(reference.Get("name")))
		found := lookUp(b, reference, s.sync.Namespace())
		if (found == nil && !reference.Get("optional").IsTrue()) || (found != nil && !found.isComplete) {
			// It may be made by hand, and have a later value for any variable.
			v.Complete = false
			for name, e := range v.entries {
				e.isKnown = false
				v.entries[name] = e
			}
		}
		if found != nil {
			v.From = append(v.From, found.from...)
			for name, e := range found.entries {
				v.define(name, e, reference, out)
			}
		}
	}
	for key, content := range postBuild.Get("substitute").Pairs() {
		v.From = append(v.From, deploy.At(key))
		v.define(key.Value, entry{source: content, text: content.Text(), isKnown: deploy.IsKnown(content)}, key, out)
	}
	// A plugin may have given the sync more, and so may the parent of one that is parked.
	v.Complete = v.Complete && !b.Parent.Draft().Opaque && b.IsLive()
	return v
}

func (v *variables) define(name string, e entry, at *document.Node, out *deploy.Output) {
	if !variableName().MatchString(name) && text.Alphanumeric(name, "-_.") {
		fault := deploy.Fault{At: deploy.At(at), Via: []deploy.Place{deploy.At(e.source)}, Problem: "a variable name is invalid: it may only contain letters, digits and _, and may not start with a digit", Remedy: "rename it"}
		if !slices.ContainsFunc(out.Faults, func(known deploy.Fault) bool { return known.At == fault.At }) {
			out.Faults = append(out.Faults, fault)
		}
	}
	e.text = strings.ReplaceAll(e.text, "\n", "")
	v.entries[name], v.Sources[name] = e, cmp.Or(e.source, at)
}

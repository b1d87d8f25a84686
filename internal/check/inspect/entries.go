package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// provider is an object as some unit deploys it.
type provider struct {
	*unit
	deploy.Provided
}

// providers finds what a reference may mean. isSure says that there is just one, and that it is deployed beside this unit.
func (u *unit) providers(id deploy.ID, namespace string) (found []provider, isSure bool) {
	in := func(builds ...*deploy.Build) (found []provider) {
		for _, b := range builds {
			if b.Release != nil && !u.namesIn(b)[id.Name] {
				continue
			}
			other := u.unit(b)
			for _, provided := range other.Catalogue().Find(id, namespace) {
				provided.Namespace = other.namespaceOf(provided.By)
				isSame := func(known provider) bool {
					isPlain := b.Release == nil && len(known.By.Parts) == 1 && len(provided.By.Parts) == 1
					return known.By == provided.By || (isPlain && known.By.Place() == provided.By.Place())
				}
				if (other == u || provided.IsIn(namespace)) && !slices.ContainsFunc(found, isSame) {
					found = append(found, provider{other, provided})
				}
			}
		}
		return found
	}
	found = in(u.Build)
	if found == nil && u.Release != nil && u.Parent != nil {
		found = in(u.Parent)
	}
	if found != nil {
		return found, len(found) == 1
	}
	together, others := u.Readers(u.session.Repository.Definers(id.Name))
	found = in(append(together, u.releasesWith(id.Name)...)...)
	if found != nil {
		return found, len(found) == 1
	}
	// Another unit may be for another cluster. A lone file is for any.
	found = in(others...)
	return found, len(found) == 1 && (u.Name == "" || found[0].unit.Name == "")
}

// namesIn has those of the objects that a release provides.
func (s *session) namesIn(b *deploy.Build) map[string]bool {
	return s.provided.Get(b, func() map[string]bool {
		provided := map[string]bool{}
		for _, o := range s.unit(b).Output().Objects {
			for _, p := range o.Provides() {
				provided[strings.Clone(p.Name)] = true
			}
		}
		return provided
	})
}

// releasesWith lists those of the same cluster whose templates or values mention a name.
func (u *unit) releasesWith(name string) (builds []*deploy.Build) {
	if u.Cluster == nil {
		return nil
	}
	mentions := repo.PathsOf(u.session.Repository.Search(name))
	for _, b := range u.Cluster.Builds {
		isRendered := b != u.Build && b.Release != nil && u.Renders(b.Release)
		if isRendered && len(builds) < maxReleases && slices.ContainsFunc(b.Paths(), func(file string) bool { return mentions[file] }) {
			builds = append(builds, b)
		}
	}
	return builds
}

// maxReleases bounds those that are rendered in search of one object.
const maxReleases = 16

// source is a Secret or a ConfigMap that a pod names.
type source struct {
	*session
	// provider is nil if the object is not known, and absent then says why.
	provider   *provider
	absent     trace
	name       string
	at         *document.Node
	isOptional bool
}

// sourceOf reads the secret or the config map under one of two keys. It is nil if there is neither.
func (u *unit) sourceOf(holder *document.Node, secretKey, configMapKey, namespace string) (s *source, given *document.Node) {
	kind, given := "Secret", holder.Get(secretKey)
	if given == nil {
		kind, given = "ConfigMap", holder.Get(configMapKey)
	}
	name := cmp.Or(given.Get("secretName"), given.Get("name"))
	if name == nil {
		return nil, nil
	}
	found, isSure := u.providers(deploy.ID{Kind: kind, Name: name.Value}, namespace)
	s = &source{session: u.session, name: kind + "/" + name.Value, at: name, isOptional: given.Get("optional").IsTrue()}
	if found != nil && found[0].By.Kind() == kind {
		s.name = nameOf(found[0].By)
	}
	s.absent = trace{verdict: verdict{isSecret: kind == "Secret"}, unknown: "nothing in this repository is known to deploy " + s.name}
	switch {
	case isSure:
		s.provider = &found[0]
	case found != nil:
		s.absent.unknown = "it is not clear which " + s.name + " is deployed with it"
		for _, other := range found {
			s.absent.add([]link{{Step: Step{at: other.By.Place(), Role: Candidate, Detail: other.Build.Name}}}, 0, false)
		}
	}
	return s, given
}

// keys lists those that are known. Variables leave out binaryData.
func (s *source) keys(asEnv bool) []string {
	if s.provider == nil {
		return nil
	}
	keys := map[string]bool{}
	for _, key := range s.provider.Keys {
		if !asEnv || s.provider.By.Root.At("binaryData", key) == nil {
			keys[key] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// isOpen reports whether it may have other keys.
func (s *source) isOpen() bool { return s.provider == nil || s.provider.Open }

// lacks reports whether it is known not to have a key.
func (s *source) lacks(key string, asEnv bool) bool {
	return !s.isOpen() && !slices.Contains(s.keys(asEnv), key)
}

// nodeOf spells the value of a key, or its ciphertext. It is nil if only a controller knows that.
func nodeOf(o *deploy.Object, key string) *document.Node {
	root := o.Root
	return cmp.Or(root.At("stringData", key), root.At("data", key), root.At("binaryData", key), root.At("spec", "encryptedData", key))
}

// shownKey is a key as it may be printed.
func (s *source) shownKey(key string) string {
	if s.provider == nil || nodeOf(s.provider.By, key) == nil {
		return s.shownName(key)
	}
	return s.session.shownKey(key, nodeOf(s.provider.By, key))
}

// entry is the value of a key, after the step that reads it.
func (s *source) entry(key string, asEnv bool) trace {
	t := s.absent
	switch {
	case s.provider == nil:
	case s.lacks(key, asEnv):
		t.unknown = s.name + " has no such key, so the container does not start"
	default:
		t = s.provider.entry(key)
	}
	return t.after(linkAt(s.at, Reference, s.name+" "+s.shownKey(key)))
}

// others stands for the keys that are not known.
func (s *source) others() trace {
	t := s.absent
	if s.provider != nil {
		t = s.provider.made()
	}
	return t.after(linkAt(s.at, Reference, s.name))
}

// made is the value of a key that the object does not spell.
func (p *provider) made() trace {
	t := trace{verdict: verdict{isSecret: p.Kind == "Secret"}, unknown: "a controller creates it"}
	t.add([]link{{Step: Step{at: p.By.Place(), Role: Controller, Detail: nameOf(p.By)}}}, 0, false)
	if p.By.Kind() == p.Kind {
		t.unknown, t.links[0].Role = nameOf(p.By)+" gets keys that are not known here", Manifest
	}
	return t
}

func (p *provider) entry(key string) trace {
	n, root := nodeOf(p.By, key), p.By.Root
	if n == nil || p.By.Kind() != p.Kind {
		t := p.made()
		t.links[0].at = cmp.Or(deploy.At(keyNode(p.By, key)), t.links[0].at)
		if n != nil {
			t.unknown = engine.Encrypted
		}
		return t
	}
	isSecret, data := p.Kind == "Secret", root.At("data", key)
	t := p.trace(n, (isSecret && n == data) || n == root.At("binaryData", key))
	t.isTyped = t.unknown == "" && isTyped(n)
	if isSecret && data != nil && n != data {
		t = t.over(p.trace(data, true))
	}
	if isSecret {
		return t.judged(inSecret)
	}
	return p.endsUnder(t, key)
}

// isTyped reports whether the API server refuses a node where it needs a string.
func isTyped(n *document.Node) bool {
	return n.Kind != document.Scalar || n.Type == document.Number || n.Type == document.Boolean
}

// keyNode is where an object, or the one that a controller reads, names a key. It is nil if it does not.
func keyNode(o *deploy.Object, key string) *document.Node {
	spec := o.Root.Get("spec")
	for _, section := range []*document.Node{
		o.Root.Get("stringData"), o.Root.Get("data"), o.Root.Get("binaryData"),
		spec.Get("encryptedData"), spec.At("template", "data"), spec.At("target", "template", "data"),
	} {
		if n := section.Key(key); n != nil {
			return n
		}
	}
	for _, item := range spec.Get("data").Items() {
		if item.Get("secretKey").Text() == key {
			return item.Get("secretKey")
		}
	}
	return nil
}

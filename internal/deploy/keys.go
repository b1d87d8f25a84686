package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Keys are those that one place gives a Secret or a ConfigMap.
type Keys struct {
	Name
	At    Place
	Names []string
	// Adds says that the object is made elsewhere, and Open that it may get keys that cannot be told.
	Adds, Open bool
	// Awaited counts the env files of a generator. Each that is read counts -1.
	Awaited int
	// Immutable says that this place makes the object so, and KeepsName that it gives the name no hash.
	Immutable, KeepsName bool
}

// AllKeys puts together the keys of one object. complete says that it is made here, and has no other keys.
func AllKeys(all []Keys) (names []string, complete bool) {
	made, open, awaited := false, false, 0
	for _, keys := range all {
		names = append(names, keys.Names...)
		made, open, awaited = made || !keys.Adds, open || keys.Open, awaited+keys.Awaited
	}
	slices.Sort(names)
	names = slices.Compact(names)
	// An object with no keys is there for something else to fill.
	return names, made && !open && awaited <= 0 && len(names) > 0 && !slices.ContainsFunc(names, isUnknownKey)
}

func isUnknownKey(key string) bool { return !text.Alphanumeric(key, "-_.") || key == "" }

func objectKeys(f *value.Field) (keys Keys, has bool) {
	o, spec := f.Object, f.Node.Get("spec")
	keys.Name = NameOf(o)
	switch {
	case o.IsSecret() || o.IsConfigMap():
		keys.Names = entryNames(f)
		keys.Immutable, keys.KeepsName = f.Node.Get("immutable").IsTrue(), true
		keys.Open = o.Type == "kubernetes.io/service-account-token"
	case o.Kind == "SealedSecret":
		keys.Kind = "Secret"
		keys.Names = slices.Concat(keysOf(f.Get("spec").Get("encryptedData")), keysOf(f.Get("spec").Get("template").Get("data")))
		keys.Open = isFilledIn(spec.Get("template"))
	case o.Kind == "ExternalSecret" && o.Group == "external-secrets.io":
		keys.ID = ID{"Secret", cmp.Or(spec.Get("target").Get("name").Text(), o.Name)}
		keys.Names, keys.Open = externalKeys(f.Get("spec"))
	default:
		return keys, false
	}
	return keys, true
}

func entryNames(object *value.Field) []string {
	return slices.Concat(keysOf(object.Get("data")), keysOf(object.Get("stringData")), keysOf(object.Get("binaryData")))
}

func keysOf(mapping *value.Field) []string {
	if mapping == nil {
		return nil
	}
	names := make([]string, len(mapping.Children))
	for i, entry := range mapping.Children {
		names[i] = entry.Name
	}
	return names
}

// externalKeys follows External Secrets, where a template's entries replace the fetched ones unless it merges.
func externalKeys(spec *value.Field) (names []string, open bool) {
	if spec == nil {
		return nil, true
	}
	target := spec.Node.Get("target")
	template := target.Get("template")
	policy := target.Get("creationPolicy").Text()
	names = keysOf(spec.Get("target").Get("template").Get("data"))
	open = template.Get("templateFrom") != nil || target.Get("manifest") != nil || policy == "Merge" || policy == "None" || isFilledIn(template)
	if len(names) > 0 && template.Get("mergePolicy").Text() != "Merge" {
		return names, open
	}
	for _, item := range spec.Node.Get("data").Items() {
		names = append(names, item.Get("secretKey").Text())
	}
	return names, open || spec.Node.Get("dataFrom") != nil
}

// filler matches the labels and annotations that have a controller add keys, or that keep the keys that one added.
var filler = text.Pattern(`(?i)inject|reflects|replicate-from|generat|sealedsecrets.*/patch|/ssa$|cert-manager|service-account|sync-from|origin`)

func isFilledIn(object *document.Node) bool { return hasFiller(object.Get("metadata")) }

func hasFiller(metadata *document.Node) bool {
	for _, section := range []string{"labels", "annotations"} {
		for key := range metadata.Get(section).Pairs() {
			if filler().MatchString(key.Value) {
				return true
			}
		}
	}
	return false
}

// addPatchedKeys takes the keys of a strategic patch. Any other patch that may reach keys leaves them open.
func (s *summary) addPatchedKeys(patch *value.Field) {
	for _, id := range Patched(patch) {
		keys := Keys{Name: Name{ID: id}, Adds: true}
		switch id.Kind {
		case "Secret", "ConfigMap", Any:
			keys.Names = entryNames(patch)
			keys.Immutable = patch.Node.Get("immutable").IsTrue() || slices.ContainsFunc(patch.Children, makesImmutable)
			keys.Open = isFilledIn(patch.Node) || slices.ContainsFunc(patch.Children, changesKeys)
		case "SealedSecret", "ExternalSecret":
			// The Secret may have another name than the object.
			keys.ID = ID{Kind: "Secret"}
			keys.Open = patch.Doc.IsJSONPatch() || patch.Node.Get("spec") != nil
		}
		if keys.Open || keys.Immutable || len(keys.Names) > 0 {
			s.addKeys(patch, keys)
		}
	}
}

func makesImmutable(operation *value.Field) bool { return Pointer(operation) == "/immutable" }

func changesKeys(operation *value.Field) bool {
	section, _, _ := strings.Cut(strings.TrimPrefix(Pointer(operation), "/"), "/")
	return strings.HasSuffix(strings.ToLower(section), "data")
}

func generatedKeys(generator *value.Field) Keys {
	n := generator.Node
	keys := Keys{Name: GeneratedBy(generator), Adds: n.Get("behavior").Text() == "merge", Awaited: len(n.Get("envs").Items())}
	keys.Open = generator.Doc.Template != nil || hasFiller(n.Get("options"))
	isOn := func(option string) bool {
		return n.Get("options").Get(option).IsTrue() || generator.Doc.Tree.Roots[0].Get("generatorOptions").Get(option).IsTrue()
	}
	keys.Immutable, keys.KeepsName = isOn("immutable"), isOn("disableNameSuffixHash")
	if n.Get("env") != nil {
		keys.Awaited++
	}
	for _, literal := range n.Get("literals").Texts() {
		key, _, assigned := strings.Cut(literal, "=")
		keys.Names = append(keys.Names, key)
		keys.Open = keys.Open || !assigned
	}
	for _, file := range n.Get("files").Texts() {
		key, _, _ := strings.Cut(file, "=")
		keys.Names = append(keys.Names, path.Base(key))
	}
	return keys
}

func (s *summary) addKeys(f *value.Field, keys Keys) {
	keys.At = PlaceOf(f)
	s.keys = append(s.keys, keys)
}

func (s *summary) addKeysOf(f *value.Field) {
	switch {
	case f.Parent == nil && f.Doc.IsPatch():
		s.addPatchedKeys(f)
	case f.Type.Role == schema.Generator:
		s.addKeys(f, generatedKeys(f))
	case f.Doc.Tree.Format == document.Env && f.Node.Kind == document.Mapping:
		s.addKeys(f, Keys{Name: NameOf(f.Object), Names: keysOf(f), Adds: true, Awaited: -1})
	case f.IsObject():
		if keys, has := objectKeys(f); has {
			keys.Open = keys.Open || f.Doc.Template != nil || isFilledIn(f.Node)
			s.addKeys(f, keys)
		}
	}
}

package redact

import (
	"cmp"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// isPublic reports whether a value's place or name is known to be public. A boolean tells nothing wherever it is no secret.
func (j *Judge) isPublic(v *value.Value) bool {
	switch {
	case j.inSecretPlace(v.Field):
		return false
	case v.Type.Privacy == schema.Public:
		return names.IsKey(v.Text)
	case isReference(v.Field):
		// A generator's file may have its key before it.
		key, file, _ := strings.Cut(v.Text, "=")
		return names.IsReference(key) && (key == v.Text || (v.Key == nil && strings.ContainsAny(file, "./") && names.IsSetting(file)))
	case j.Secret(v.Field):
		return false
	}
	word := strings.TrimSpace(v.Text)
	if v.Node.Type == document.Boolean || names.IsSwitch(word) || names.IsPublic(nameOf(v.Field), word) {
		return true
	}
	name := settingName(v.Field)
	return j.ShowsSettings && (names.IsPublic(name, word) || names.IsPlainSetting(name, word))
}

// settingName is nameOf, or the name beside a value, as a chart's list of variables has it.
func settingName(f *value.Field) string {
	if f.Name == "value" && f.Parent != nil {
		return cmp.Or(f.Parent.Node.Get("name").Text(), f.Parent.Name)
	}
	return nameOf(f)
}

// inSecretPlace is Secret without the guesses from names, which a reference to a Secret would meet too.
func (j *Judge) inSecretPlace(f *value.Field) bool {
	for at := f; at != nil; at = at.Parent {
		if at.Type.Privacy == schema.Secret {
			return true
		}
	}
	return f.Doc.Abridged || j.Secret(f.Doc.Outer.Field)
}

// nameOf is the name of a field, or for an item that of its list.
func nameOf(f *value.Field) string {
	if f.Name == "" && f.Key == nil && f.Parent != nil {
		return f.Parent.Name
	}
	return f.Name
}

// isReference reports whether a field names another object, a key of one, or a generator's file.
func isReference(f *value.Field) bool {
	if f.Parent == nil {
		return false
	}
	if f.Type.Refers != schema.NoReference || f.Type.Scalar == schema.FileMode {
		return true
	}
	holder := nameOf(f.Parent)
	switch nameOf(f) {
	case "secretName", "existingSecret":
		return true
	case "name", "namespace", "kind":
		return text.EndsInAny(holder, "Ref Refs From Generator imagePullSecrets")
	case "key", "property":
		return strings.HasSuffix(holder, "Ref")
	case "path":
		return holder == "items"
	case "files", "envs":
		return f.Key == nil && f.Parent.Parent != nil && f.Parent.Parent.Type.Role == schema.Generator
	}
	return false
}

var flag = text.Pattern(`^--[a-z][a-z.-]*(=|$)`)

// afterFlag is all of an argument but the name of the long flag that it starts with.
func afterFlag(argument string) []text.Span {
	shown := len(flag().FindString(argument))
	if shown == len(argument) {
		return nil
	}
	return []text.Span{{Start: shown, End: len(argument)}}
}

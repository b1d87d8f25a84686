package redact

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Path writes the way to a field, as in data["ca.crt"] or webhooks[0].clientConfig.
func (j *Judge) Path(f *value.Field) string {
	return j.writePath(f, func(item *value.Field) string { return strconv.Itoa(item.Index) })
}

// StablePath is Path with the names of list items for their numbers, so that it survives a new item.
func (j *Judge) StablePath(f *value.Field) string {
	return j.writePath(f, func(item *value.Field) string {
		if j.Secret(item.Doc.Outer.Field) {
			return ""
		}
		return cmp.Or(item.Name, item.Node.Get("name").Text())
	})
}

func (j *Judge) writePath(f *value.Field, nameItem func(*value.Field) string) string {
	var path strings.Builder
	for _, step := range f.Path() {
		if step.Key == nil {
			path.WriteString("[" + nameItem(step) + "]")
		} else if key := j.key(step); key != "" && text.Alphanumeric(key, "_-") {
			path.WriteString("." + key)
		} else {
			path.WriteString("[" + strconv.Quote(key) + "]")
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func (j *Judge) key(f *value.Field) string {
	switch {
	case f.Key.Templated:
		return "{{…}}"
	case j.HidesKey(f):
		return "…"
	}
	return f.Key.Resolved().Value
}

// Object is the object that reports name for a field: the one in the file's own document, or else an embedded one.
func (j *Judge) Object(f *value.Field) *value.Object {
	host := f.Host()
	if host.Object != nil || host == f || j.Secret(f.Doc.Outer.Field) {
		return host.Object
	}
	return f.Object
}

// Package redact decides what may be printed, for excerpts, diffs, inspect and every report.
// It shows a value only where its place or its name is known to be public: a masked value costs little, and a printed one cannot be taken back.
package redact

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Judge remembers its decisions about the fields of one document. The zero value is ready for use.
type Judge struct {
	// ShowsSettings is for inspect, whose reader has asked for the values. A report may end up in a public log.
	ShowsSettings bool

	secret map[*value.Field]bool
	kinds  map[*value.Field]bool
}

// Secret reports whether a field is secret by its place, or by a name on its path.
func (j *Judge) Secret(f *value.Field) bool {
	if f == nil {
		return false
	}
	secret, known := j.secret[f]
	if !known {
		secret = f.Type.Privacy == schema.Secret
		if !secret && f.Doc != nil {
			secret = f.Doc.Abridged || j.Secret(f.Up()) || j.isNamedSecret(f)
		}
		if j.secret == nil {
			j.secret, j.kinds = map[*value.Field]bool{}, map[*value.Field]bool{}
		}
		j.secret[f] = secret
	}
	return secret
}

// isNamedSecret looks at all that names a field: its key, the kind or the name beside it, and the flag before it.
func (j *Judge) isNamedSecret(f *value.Field) bool {
	if f.Parent == nil {
		return false
	}
	beside := f.Parent.Node
	switch key := f.Key.Text(); {
	case f.Key == nil:
		return names.MayBeSecret(f.Name) || (f.Index > 0 && f.Index <= len(beside.Items()) && takesValue(beside.Items()[f.Index-1].Text()))
	case key == "value" || key == "default":
		pointer := beside.Get("path").Text()
		if names.MayBeSecret(beside.Get("name").Text()) || names.MayBeSecret(beside.Get("key").Text()) || names.MayBeSecret(pointer) ||
			(strings.HasPrefix(pointer, "/data") && f.Type.Role != schema.ConfigEntry) {
			return true
		}
	case key == "data" && f.Object == nil && f.Parent.Parent == nil && !f.Type.Known():
		return true // a Secret that a stray --- has cut in two
	}
	return names.MayBeSecret(f.Key.Resolved().Value) || j.hasSecretKind(f.Parent)
}

// takesValue reports whether the next word of a command belongs to a flag that may be for a password, as -p and -a are.
func takesValue(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && (len(word) == len("-p") || names.MayBeSecret(word))
}

// hasSecretKind also knows a Secret that is too broken to be an object, or whose kind a template decides.
func (j *Judge) hasSecretKind(mapping *value.Field) bool {
	secret, known := j.kinds[mapping]
	if known {
		return secret
	}
	for key, kind := range mapping.Node.Pairs() {
		if strings.EqualFold(key.Value, "kind") && (kind.Templated || names.MayBeSecret(kind.Text())) {
			secret = true
		}
	}
	j.kinds[mapping] = secret
	return secret
}

// HoldsSecret reports whether a value is secret, or has a private key or a secret field in it.
func (j *Judge) HoldsSecret(v *value.Value) bool {
	if j.Secret(v.Field) {
		return true
	}
	for ; v != nil; v = v.Inner {
		if strings.Contains(v.Text, "PRIVATE KEY") || pem.OpensPrivateKey(v.Text) || slices.ContainsFunc(v.Documents, j.hasSecret) {
			return true
		}
	}
	return false
}

func (j *Judge) hasSecret(d *value.Document) bool {
	return slices.ContainsFunc(d.Fields, func(f *value.Field) bool { return f.Value != nil && j.HoldsSecret(f.Value) })
}

// Shows reports whether all of a value may be printed.
func (j *Judge) Shows(v *value.Value) bool { return len(j.hidden(v)) == 0 }

// hidden are the spans of a value's text that may not be printed.
func (j *Judge) hidden(v *value.Value) []text.Span {
	switch {
	case v.Text == "", j.isPublic(v):
		return nil
	case v.Inner != nil && v.Inner.Layer == value.Literal && names.ReadsAsName(v.Name) && !value.IsPadding(v.Inner.Text):
		return outward(v.Inner, j.hidden(v.Inner))
	case j.Secret(v.Field):
	case v.PEM != nil:
		return aroundPublicBlocks(v)
	case v.Documents != nil:
		return j.hiddenInDocuments(v.Documents)
	case v.Inner != nil && v.Inner.Layer == value.Base64:
		return outward(v.Inner, j.hidden(v.Inner))
	case sshPublicKey().MatchString(v.Text):
		return nil
	case v.Type.Role == schema.Argument && v.IsScalar():
		return afterFlag(v.Text)
	}
	return []text.Span{text.Whole(v.Text)}
}

var sshPublicKey = text.Pattern(`^(ssh-(rsa|ed25519)|ecdsa-sha2-nistp\d+) AAAA[A-Za-z0-9+/]+=*\s*$`)

// outward carries hidden spans to the outer text, all of which is hidden where it does not show them.
func outward(v *value.Value, spans []text.Span) []text.Span {
	for i, span := range spans {
		var shown bool
		spans[i], shown = v.Link.Locate(span)
		if !shown {
			return []text.Span{text.Whole(v.Outer.Text)}
		}
	}
	return spans
}

// aroundPublicBlocks is all but the whole certificates, requests and public keys of a text, and the white space between them.
func aroundPublicBlocks(v *value.Value) []text.Span {
	var spans []text.Span
	done := 0
	hideUpTo := func(end int) {
		if strings.TrimFunc(v.Text[done:end], text.IsSpace) != "" {
			spans = append(spans, text.Span{Start: done, End: end})
		}
	}
	for _, block := range v.PEM.Blocks {
		if block.IsPublic() {
			hideUpTo(block.Span.Start)
			done = block.Span.End
		}
	}
	hideUpTo(len(v.Text))
	return spans
}

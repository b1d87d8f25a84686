package engine

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// findMasks decides which bytes of a document may not be shown.
func findMasks(file *File, r *reading) *masks {
	doc, m := r.doc, &masks{}
	secretSource, anySecret := file.isSecretSource(), false
	done := map[*document.Node]bool{}
	for i := range r.Fields {
		field := &r.Fields[i]
		node, content := field.Node, doc.Content(field.Node)
		if field.Secret || secretSource || !done[node] && hidesSecret(field) || doc.Format == document.Raw && extension(file.Name) == ".key" {
			m.hide(doc, node)
			anySecret = true
			// A stray comma or line break can turn a part of a value into a key.
			if field.Key != nil && (node.Type == document.Null || field.Unread && doc.Format == document.Env) {
				m.hide(doc, field.Key)
			}
		} else if !done[node] && (node.Style == document.Literal || node.Style == document.Verbatim) {
			m.hidden = append(m.hidden, credentialSpans(doc.Source, content)...)
		}
		done[node] = true
	}
	comments := doc.Comments()
	if anySecret || secretSource || slices.ContainsFunc(comments, func(c text.Span) bool { return mentionsSecret(c.Of(doc.Source)) }) {
		for _, comment := range comments {
			m.hidden = append(m.hidden, text.Span{Start: comment.Start + 1, End: comment.End})
		}
	}
	m.hidden = append(m.hidden, privateKeySpans(doc.Source)...)
	m.shift(r.Start)
	if r.template != nil {
		for _, action := range text.From(r.template.Actions, r.Start) {
			if action.Start >= r.End {
				break
			}
			m.hidden = append(m.hidden, text.Span{Start: action.Start + len("{{"), End: action.End - len("}}")})
		}
	}
	m.hidden, m.escaped = text.Merge(m.hidden), text.Merge(m.escaped)
	m.markers = layer.Markers(doc.Source)
	for i := range m.markers {
		m.markers[i] = m.markers[i].Shift(r.Start)
	}
	return m
}

// encodedKeyLabels are how "PRIVATE KEY" reads in base64 at each of the three alignments.
var encodedKeyLabels = [...]string{"UFJJVkFURSBLRV", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW"}

// hidesSecret reports whether a field that is not secret by its place or name has a secret in some layer.
// Credentials on single lines of a literal block are left to credentialSpans.
func hidesSecret(field *kube.Field) bool {
	node := field.Node
	if len(node.Value) < len("a:b") {
		return false
	}
	compact := strings.Join(strings.Fields(node.Value), "")
	if slices.ContainsFunc(encodedKeyLabels[:], func(label string) bool { return strings.Contains(compact, label) }) {
		return true
	}
	root, err := layer.Unwrap(node.Value, field.Expect)
	hides := err != nil
	root.Walk(func(v *layer.Value) {
		byLine := v == root && (node.Style == document.Literal || node.Style == document.Verbatim)
		hides = hides || holdsWholeSecret(v.Text) || !byLine && nextCredential(v.Text, 0) >= 0
	})
	if b := root.Base64; b != nil && !b.Certain() {
		hides = hides || mentionsSecret(b.Decoded)
	}
	return hides
}

// holdsWholeSecret reports whether text has a private key, a Secret or a patch for one in it.
func holdsWholeSecret(s string) bool {
	for at := range text.Occurrences(s, "Secret") {
		if strings.HasSuffix(strings.TrimRight(s[max(at-16, 0):at], `\"': `), "kind") {
			return true
		}
	}
	return slices.ContainsFunc([]string{"PRIVATE KEY", "SECRET-KEY-", "stringData", "path: /data/", `path": "/data/`}, func(sign string) bool {
		return strings.Contains(s, sign)
	})
}

func mentionsSecret(s string) bool { return holdsWholeSecret(s) || nextCredential(s, 0) >= 0 }

// nextCredential finds where a credential starts: after "password:", "TOKEN=", "--token ",
// "Bearer ", or the user in a URL. It is -1 if there is none from offset at on.
func nextCredential(s string, at int) int {
	const longestName = 24
	for word := at; at < len(s); at++ {
		c := s[at]
		if c != ':' && c != '=' && c != '>' && c != ' ' {
			if c == '\n' {
				word = at + 1
			}
			continue
		}
		name := strings.TrimRight(s[max(word, at-longestName):at], `\"'`)
		switch {
		case strings.HasPrefix(s[at:], "://"):
			authority := s[at+len("://") : min(at+512, len(s))]
			if end := strings.IndexAny(authority, "@/"+text.Spaces); end > 0 && authority[end] == '@' {
				return at + len("://")
			}
		case c == ' ' && strings.HasSuffix(name, "Bearer"):
			return at + 1
		case (c != ' ' || text.Is(s, word, "-") || text.Is(s, text.Skip(s, at, " "), ":=")) && kube.NamesCredential(name):
			return text.Skip(s, at, " :=>")
		}
		at = text.Skip(s, at+1, " ") - 1
		word = at + 1
	}
	return -1
}

// credentialSpans finds what follows a name such as "password:" in a nested file:
// the rest of its line, and the lines indented under it.
func credentialSpans(source string, within text.Span) []text.Span {
	var spans []text.Span
	source = source[:within.End]
	for at := within.Start; at < len(source); {
		start := nextCredential(source, at)
		if start < 0 {
			break
		}
		line := text.LineStart(source, start)
		indent := text.Skip(source, line, text.Blanks) - line
		at = text.LineEnd(source, start)
		for next := text.Skip(source, at, text.Spaces); next < len(source) && next-text.LineStart(source, next) > indent; {
			at = text.LineEnd(source, next)
			next = text.Skip(source, at, text.Spaces)
		}
		spans = append(spans, text.Span{Start: start, End: at})
	}
	return spans
}

// privateKeySpans finds keys by their markers alone, since a pasted key can spread over many nodes and comments.
func privateKeySpans(source string) []text.Span {
	var spans []text.Span
	done := 0
	for at := range text.Occurrences(source, "PRIVATE KEY") {
		lead := source[max(at-len("BEGIN ENCRYPTED SIGSTORE "), 0):at]
		if at < done || strings.LastIndex(lead, "BEGIN") <= strings.LastIndex(lead, "END") {
			continue
		}
		done = len(source)
		if n := strings.Index(source[at:], "--END"); n >= 0 {
			done = at + n
		}
		spans = append(spans, text.Span{Start: at, End: done})
	}
	return spans
}

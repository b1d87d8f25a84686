package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// environment is as the kubelet makes it: each envFrom in order, and then each item of env over those.
func (p pod) environment(container *document.Node) *bindings {
	var env bindings
	for _, item := range container.Get("envFrom").Items() {
		from, _ := p.sourceOf(item, "secretRef", "configMapRef", p.namespace)
		if from == nil {
			continue
		}
		prefix := item.Get("prefix").Text()
		if from.isOpen() {
			env.mayReplace(prefix, from)
			env.set(binding{name: prefix + anyKey, shown: p.shownName(prefix) + anyKey, at: item, trace: from.others})
		}
		for _, key := range from.keys(true) {
			read := func() trace { return p.endsUnder(from.entry(key, true), prefix+key) }
			env.set(binding{name: prefix + key, shown: p.shownName(prefix) + from.shownKey(key), key: key, at: item, trace: read})
		}
	}
	for _, item := range container.Get("env").Items() {
		name := item.Get("name").Text()
		if read := p.variable(item, &env); read != nil {
			env.set(binding{name: name, shown: p.shownName(name), at: item, trace: func() trace { return p.endsUnder(read(), name) }})
		}
	}
	return &env
}

// mayReplace notes on each earlier variable that a source with unknown keys comes after it.
func (bs *bindings) mayReplace(prefix string, from *source) {
	for i, b := range bs.all {
		if strings.HasPrefix(b.name, prefix) && !strings.HasSuffix(b.name, anyKey) {
			bs.all[i].trace = func() trace {
				t := b.trace()
				t.add([]link{linkAt(from.at, Candidate, from.name+" comes later, and overrides this if it has the same key")}, 0, false)
				return t
			}
		}
	}
}

// variable reads an item of env. It is nil for an optional key that is not there, which sets nothing.
func (p pod) variable(item *document.Node, above *bindings) func() trace {
	valueFrom, content := item.Get("valueFrom"), item.Get("value")
	from, given := p.sourceOf(valueFrom, "secretKeyRef", "configMapKeyRef", p.namespace)
	switch key := given.Get("key").Text(); {
	case content.Text() != "" || (!content.IsAbsent() && valueFrom.IsAbsent()):
		defined := above.definitions(content.Value)
		return func() trace { return p.expand(content, defined) }
	case from != nil && from.isOptional && from.lacks(key, true):
		return nil
	case from != nil:
		return func() trace { return from.entry(key, true) }
	case valueFrom.IsAbsent():
		return func() trace { return trace{verdict: verdict{isPublic: true}}.after(linkAt(item, Manifest, "")) }
	}
	return func() trace {
		return p.ofPod(cmp.Or(valueFrom.Get("fieldRef"), valueFrom.Get("resourceFieldRef"), valueFrom))
	}
}

// ofPod is a value of the downward API.
func (p pod) ofPod(selector *document.Node) trace {
	field := cmp.Or(selector.Get("fieldPath"), selector.Get("resource")).Text()
	t := trace{unknown: "the kubelet takes it from the running pod"}
	if field == "metadata.namespace" && p.namespace != "" && !strings.Contains(p.namespace, "${") {
		t = trace{text: p.namespace, verdict: verdict{isPublic: true}}
	}
	return t.after(linkAt(selector, Reference, strings.TrimSpace("the pod's "+p.shownName(cmp.Or(field, "files")))))
}

// kubeletReference matches an escaped $, or a reference with its name.
var kubeletReference = text.Pattern(`\$\$|\$\(([^)]*)\)`)

// definitions are the bindings that a text refers to, as they stand now. That of a name which only an unknown source may have is that source's.
func (bs *bindings) definitions(content string) map[string]binding {
	defined := map[string]binding{}
	for _, match := range kubeletReference().FindAllStringSubmatch(content, -1) {
		name := match[1]
		i, isKnown := bs.index[name]
		if !isKnown {
			i = slices.IndexFunc(bs.all, func(b binding) bool {
				prefix, isOpen := strings.CutSuffix(b.name, anyKey)
				return isOpen && strings.HasPrefix(name, prefix) && text.Alphanumeric(name, "_.-")
			})
		}
		if name != "" && i >= 0 {
			defined[name] = bs.all[i]
		}
	}
	return defined
}

// maxExpanded bounds a text in which variables repeat each other. Linux lets no variable be an eighth as long.
const maxExpanded = 1 << 20

// expand puts in the variables above. The kubelet leaves any other reference as it is.
func (p pod) expand(content *document.Node, defined map[string]binding) trace {
	t := p.trace(content, false)
	t.isTyped = t.unknown == "" && isTyped(content)
	size, seen := len(t.text), map[string]bool{}
	t.text = kubeletReference().ReplaceAllStringFunc(t.text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		name := reference[len("$(") : len(reference)-len(")")]
		b, isDefined := defined[name]
		if !isDefined {
			return reference
		}
		part := b.trace()
		if !seen[name] {
			seen[name] = true
			if part.unknown != "" {
				part.unknown = "it has $(" + b.shown + "), which is not known"
			}
			t.takeIn(part.after(linkAt(b.at, Expansion, "$("+b.shown+")")))
		}
		size += len(part.text)
		if size > maxExpanded {
			t.unknown = "it expands to over 1 MiB"
			return ""
		}
		return part.text
	})
	return t
}

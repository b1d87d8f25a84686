package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// files lists those that the container's mounts of Secrets and ConfigMaps give it.
func (p pod) files(container *document.Node) []binding {
	var files bindings
	mounts := slices.Clone(container.Get("volumeMounts").Items())
	// A deeper mount lies over the one around it, whatever their order.
	slices.SortStableFunc(mounts, func(a, b *document.Node) int {
		return cmp.Compare(strings.Count(path.Clean(a.Get("mountPath").Text()), "/"), strings.Count(path.Clean(b.Get("mountPath").Text()), "/"))
	})
	for _, mount := range mounts {
		for _, volume := range p.spec.Get("volumes").Items() {
			if volume.Get("name").Text() != mount.Get("name").Text() {
				continue
			}
			for _, holder := range append([]*document.Node{volume}, volume.At("projected", "sources").Items()...) {
				p.mount(&files, mount, holder)
			}
		}
	}
	return files.all
}

// mount adds the files of one volume, or of one source of a projected volume.
func (p pod) mount(files *bindings, mount, holder *document.Node) {
	dir, subPath := mount.Get("mountPath").Text(), mount.Get("subPath").Text()
	add := func(name, shown, key string, read func() trace) {
		if subPath != "" {
			rest, isUnder := strings.CutPrefix(path.Clean(name)+"/", path.Clean(subPath)+"/")
			if !isUnder {
				return
			}
			name, shown = rest, p.shownName(rest)
		}
		file := path.Join(dir, name)
		files.set(binding{name: file, shown: path.Join(p.shownName(dir), shown), key: key, at: mount, trace: func() trace {
			return p.endsUnder(read(), path.Base(file))
		}})
	}
	for _, item := range holder.At("downwardAPI", "items").Items() {
		name := item.Get("path").Text()
		add(name, p.shownName(name), "", func() trace { return p.ofPod(cmp.Or(item.Get("fieldRef"), item.Get("resourceFieldRef"), item)) })
	}
	from, given := p.sourceOf(holder, "secret", "configMap", p.namespace)
	if from == nil {
		return
	}
	if expression := mount.Get("subPathExpr"); expression.Text() != "" {
		add(anyKey, anyKey, "", func() trace {
			return trace{unknown: "subPathExpr picks the file"}.after(linkAt(expression, Reference, from.name))
		})
		return
	}
	items := given.Get("items").Items()
	for _, item := range items {
		name, key := item.Get("path").Text(), item.Get("key").Text()
		if !from.isOptional || !from.lacks(key, false) {
			add(name, p.shownName(name), key, func() trace { return from.entry(key, false) })
		}
	}
	if len(items) > 0 {
		return
	}
	for _, key := range from.keys(false) {
		add(key, from.shownKey(key), key, func() trace { return from.entry(key, false) })
	}
	switch {
	case subPath == "" && from.isOpen():
		add(anyKey, anyKey, "", from.others)
	case subPath != "" && from.isOpen() && !slices.Contains(from.keys(false), subPath):
		add(subPath, "", subPath, from.others)
	}
}

package schema

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const anyItem = -1

// reach follows a path from n, and makes the nodes that are not there yet. It is nil for what is no path.
// A path has keys joined by dots, ["a.b"] for a key with a dot, * in a key, [*] or [0] for items, and ** for any depth.
func (n *node) reach(path string) *node {
	for path = strings.TrimPrefix(path, "."); path != "" && n != nil; path = strings.TrimPrefix(path, ".") {
		end := strings.IndexAny(path+".", ".[")
		if end == 0 && path[0] == '[' {
			end = strings.IndexByte(path, ']') + 1
		}
		n, path = n.step(path[:end]), path[end:]
	}
	return n
}

func (n *node) step(step string) *node {
	inside := strings.Trim(step, "[]")
	switch {
	case step == "":
		return nil
	case step == "**":
		n.anywhere = cmp.Or(n.anywhere, &node{})
		return n.anywhere
	case step[0] != '[':
		return n.key(step)
	case text.Quoted(inside) && len(inside) > len(`""`):
		return n.key(inside[1 : len(inside)-1])
	case inside == "*":
		return child(&n.items, anyItem)
	}
	index, err := strconv.ParseUint(inside, 10, 31)
	if err != nil {
		return nil
	}
	return child(&n.items, int(index))
}

func (n *node) key(key string) *node {
	prefix, suffix, isGlob := strings.Cut(key, "*")
	if !isGlob {
		return child(&n.keys, key)
	}
	for _, g := range n.globs {
		if g.prefix == prefix && g.suffix == suffix {
			return g.node
		}
	}
	n.globs = append(n.globs, glob{prefix, suffix, &node{}})
	return n.globs[len(n.globs)-1].node
}

func child[K comparable](children *map[K]*node, key K) *node {
	if *children == nil {
		*children = map[K]*node{}
	}
	if (*children)[key] == nil {
		(*children)[key] = &node{}
	}
	return (*children)[key]
}

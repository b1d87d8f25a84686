package deploy

import (
	"reflect"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// Cache remembers what was parsed by its content, so that the snapshots of one run share it. The zero value is ready.
type Cache struct {
	parsed repo.Memo[cacheKey, any]
	first  *Repository
}

// Open opens a snapshot beside the first one that the cache has opened, from which it differs only at some paths.
func (c *Cache) Open(s repo.Snapshot, differences repo.Paths) *Repository {
	if c.first != nil {
		return c.first.OpenBeside(s, differences)
	}
	c.first = Open(s, c)
	return c.first
}

type cacheKey struct {
	as      reflect.Type
	reading string
	content string
}

// Parsed is what parse makes of a text. reading is all else that the result depends on.
func Parsed[T any](r *Repository, reading, content string, parse func() T) T {
	return r.cache.parsed.Get(cacheKey{reflect.TypeFor[T](), reading, content}, func() any { return parse() }).(T)
}

// Once is what work makes of this snapshot, under a name.
func Once[T any](r *Repository, name string, work func() T) T {
	return r.derived.Get(cacheKey{as: reflect.TypeFor[T](), reading: name}, func() any { return work() }).(T)
}
